#include "models/support/local_bus.hpp"

#include <cstring>
#include <utility>

#include "heddle/support/atomic_op.hpp"
#include "models/support/plain_payload.hpp"

namespace heddle {
namespace {

void exchange(tlm::tlm_generic_payload& payload, std::byte* memory) {
  if (!payload.is_read() && !payload.is_write()) return;
  auto* const data = reinterpret_cast<std::byte*>(payload.get_data_ptr());
  std::byte* const to = payload.is_read() ? data : memory;
  const std::byte* const from = payload.is_read() ? memory : data;
  if (payload.get_byte_enable_ptr() == nullptr) {
    std::memcpy(to, from, payload.get_data_length());
    return;
  }
  for (unsigned index = 0; index < payload.get_data_length(); ++index) {
    if (byte_enabled(payload, index)) to[index] = from[index];
  }
}

}  // namespace

LocalBus::LocalBus(const sc_core::sc_module_name& name) : sc_module(name) {
  socket.register_b_transport(this, &LocalBus::transport);
  socket.register_transport_dbg(this, &LocalBus::transport_debug);
  socket.register_get_direct_mem_ptr(this, &LocalBus::grant);
}

void LocalBus::add_memory(std::uint64_t base, std::span<std::byte> bytes, Protection protection,
                          const sc_core::sc_time& latency) {
  regions_.push_back({base, bytes.size(), bytes.data(), protection, latency});
}

void LocalBus::add_device(std::uint64_t base, std::uint64_t bytes, Transport transport,
                          DebugTransport debug) {
  regions_.push_back(
      {.base = base, .bytes = bytes, .transport = std::move(transport), .debug = std::move(debug)});
}

const LocalBus::Region* LocalBus::find(std::uint64_t address, std::uint64_t bytes) const {
  for (const Region& region : regions_) {
    const std::uint64_t offset = address - region.base;
    if (offset < region.bytes && bytes <= region.bytes - offset) return &region;
  }
  return nullptr;
}

void LocalBus::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const Region* const region = find(payload.get_address(), payload.get_data_length());
  if (region == nullptr) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return;
  }
  const std::uint64_t offset = payload.get_address() - region->base;
  if (region->transport) {
    payload.set_address(offset);
    region->transport(payload, delay);
    payload.set_dmi_allowed(false);
  } else if (payload.is_write() && region->protection == Protection::read_only) {
    payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
  } else if (payload.get_streaming_width() < payload.get_data_length()) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  } else if (AtomicOp* const atomic = AtomicOp::of(payload);
             atomic != nullptr && region->protection == Protection::writable) {
    atomic->carry_out(payload, region->memory + offset);
    delay += region->latency;
  } else {
    exchange(payload, region->memory + offset);
    delay += region->latency;
    payload.set_dmi_allowed(true);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
}

unsigned LocalBus::transport_debug(tlm::tlm_generic_payload& payload) {
  const Region* const region = find(payload.get_address(), payload.get_data_length());
  if (region == nullptr) return 0;
  const std::uint64_t offset = payload.get_address() - region->base;
  if (region->transport) {
    payload.set_address(offset);
    return region->debug ? region->debug(payload) : 0;
  }
  exchange(payload, region->memory + offset);
  return payload.get_data_length();
}

bool LocalBus::grant(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  const Region* const region = find(payload.get_address(), 1);
  dmi.allow_read_write();
  dmi.set_start_address(region != nullptr ? region->base : payload.get_address());
  dmi.set_end_address(dmi.get_start_address() + (region != nullptr ? region->bytes - 1 : 0));
  if (region == nullptr || region->transport) return false;
  if (region->protection == Protection::read_only) dmi.allow_read();
  dmi.set_dmi_ptr(reinterpret_cast<unsigned char*>(region->memory));
  dmi.set_read_latency(region->latency);
  dmi.set_write_latency(region->latency);
  return !payload.is_write() || dmi.is_write_allowed();
}

}  // namespace heddle
