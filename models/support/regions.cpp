#include "models/support/regions.hpp"

#include <utility>

namespace heddle {

Regions::Regions(tlm::tlm_initiator_socket<>& socket, std::function<void()> withdrawn)
    : socket_(socket), withdrawn_(std::move(withdrawn)) {
  socket.bind(*this);
}

const Region* Regions::find(std::uint64_t address) {
  const auto known = by_last_address_.lower_bound(address);
  if (known != by_last_address_.end() && known->second.base <= address) {
    return latest_ = &known->second;
  }

  tlm::tlm_generic_payload payload;
  MappingExtension answer;
  tlm::tlm_dmi dmi;
  payload.set_read();
  payload.set_address(address);
  payload.set_extension(&answer);
  const bool granted = socket_->get_direct_mem_ptr(payload, dmi);
  payload.clear_extension(&answer);
  const Mapping& mapping = answer.mapping;
  const std::uint64_t first = dmi.get_start_address();
  const std::uint64_t last = dmi.get_end_address();
  const Region region{reinterpret_cast<std::byte*>(dmi.get_dmi_ptr()), first, last - first + 1,
                      mapping.page_is_writable && mapping.in_buffer, mapping};
  if (!granted && !mapping.on_bus) {
    hole_ = region;
    return nullptr;
  }
  // A run grows when its neighbours are mapped.
  invalidate_direct_mem_ptr(first, last);
  return latest_ = &(by_last_address_[last] = region);
}

tlm::tlm_sync_enum Regions::nb_transport_bw(tlm::tlm_generic_payload& /*payload*/,
                                            tlm::tlm_phase& /*phase*/,
                                            sc_core::sc_time& /*delay*/) {
  return tlm::TLM_COMPLETED;
}

void Regions::invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) {
  const auto begin = by_last_address_.lower_bound(first);
  auto end = begin;
  while (end != by_last_address_.end() && end->second.base <= last) ++end;
  if (begin == end) return;
  by_last_address_.erase(begin, end);
  latest_ = nullptr;
  withdrawn_();
}

}  // namespace heddle
