#include "models/memory/vram.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <iterator>

#include "heddle/abi/abi.h"

namespace heddle {

Vram::Vram(const sc_core::sc_module_name& name, const Setup& setup) : sc_module(name) {
  const std::uint64_t mebibytes =
      setup.config.integer("vram.mb", 1024, {16, 65536}, "MiB", "Memory on the card");
  const std::uint64_t size = mebibytes << 20;
  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  setup.config.require(memory != MAP_FAILED, {"vram.mb"},
                       "the host refuses to reserve that much address space");
  bytes_ = {static_cast<unsigned char*>(memory), size};
  serve<Door::buffers>(buffers);
  serve<Door::raw>(raw);
}

Vram::~Vram() { munmap(bytes_.data(), bytes_.size()); }

bool Vram::add_buffer(std::uint64_t offset, std::uint64_t bytes) {
  if (bytes == 0 || bytes_from(Door::buffers, offset).empty()) return false;
  const Region gap = region_around(Door::buffers, offset);
  if (gap.writable || bytes > gap.end - offset) return false;
  buffer_ends_.emplace(offset, offset + bytes);
  withdraw_pointers();
  return true;
}

bool Vram::remove_buffer(std::uint64_t offset) {
  if (buffer_ends_.erase(offset) == 0) return false;
  withdraw_pointers();
  return true;
}

void Vram::clear_buffers() {
  buffer_ends_.clear();
  withdraw_pointers();
}

void Vram::withdraw_pointers() {
  if (!pointers_given_) return;
  pointers_given_ = false;
  for (unsigned port = 0; port < buffers.size(); ++port) {
    buffers[port]->invalidate_direct_mem_ptr(0, HEDDLE_VIEWS * HEDDLE_VIEW_BYTES - 1);
  }
}

std::span<unsigned char> Vram::bytes_from(Door door, std::uint64_t address) const {
  const unsigned views = door == Door::buffers ? HEDDLE_VIEWS : 1;
  const std::uint64_t offset = door == Door::buffers ? address % HEDDLE_CARD_BYTES : address;
  if (address / HEDDLE_VIEW_BYTES >= views || offset >= size()) return {};
  return bytes_.subspan(offset);
}

Vram::Region Vram::region_around(Door door, std::uint64_t address) const {
  if (door == Door::raw) return {0, size(), true};
  const std::uint64_t view = address - address % HEDDLE_CARD_BYTES;
  Region gap{view, view + size(), false};
  const auto next = buffer_ends_.upper_bound(address);
  if (next != buffer_ends_.end()) gap.end = std::min(gap.end, next->first);
  if (next == buffer_ends_.begin()) return gap;
  const auto [begin, end] = *std::prev(next);
  gap.begin = std::max(gap.begin, end);
  return address < end ? Region{begin, end, true} : gap;
}

tlm::tlm_response_status Vram::access(Door door, tlm::tlm_generic_payload& payload) {
  const std::uint64_t address = payload.get_address();
  const std::span<unsigned char> rest = bytes_from(door, address);
  const unsigned length = payload.get_data_length();
  const unsigned streaming_width = payload.get_streaming_width();
  const unsigned width = streaming_width == 0 ? length : std::min(streaming_width, length);
  if (rest.empty() || width > rest.size()) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  payload.set_dmi_allowed(true);
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return tlm::TLM_OK_RESPONSE;
  if (payload.is_write()) {
    const Region region = region_around(door, address);
    if (!region.writable || width > region.end - address) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }

  unsigned char* const memory = rest.data();
  unsigned char* const data = payload.get_data_ptr();
  const unsigned char* const enables = payload.get_byte_enable_ptr();
  if (enables == nullptr && width == length) {
    std::memmove(payload.is_write() ? memory : data, payload.is_write() ? data : memory, length);
    return tlm::TLM_OK_RESPONSE;
  }
  const unsigned enable_count = payload.get_byte_enable_length();
  if (enables != nullptr && enable_count == 0) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  for (unsigned i = 0; i < length; ++i) {
    if (enables != nullptr && enables[i % enable_count] == TLM_BYTE_DISABLED) continue;
    if (payload.is_write()) {
      memory[i % width] = data[i];
    } else {
      data[i] = memory[i % width];
    }
  }
  return tlm::TLM_OK_RESPONSE;
}

template <Vram::Door door>
void Vram::serve(Socket& socket) {
  socket.register_b_transport(this, &Vram::b_transport<door>);
  socket.register_nb_transport_fw(this, &Vram::nb_transport<door>);
  socket.register_get_direct_mem_ptr(this, &Vram::get_direct_mem_ptr<door>);
  socket.register_transport_dbg(this, &Vram::transport_dbg<door>);
}

template <Vram::Door door>
void Vram::b_transport(int /*port*/, tlm::tlm_generic_payload& payload,
                       sc_core::sc_time& /*delay*/) {
  payload.set_response_status(access(door, payload));
}

template <Vram::Door door>
tlm::tlm_sync_enum Vram::nb_transport(int port, tlm::tlm_generic_payload& payload,
                                      tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase != tlm::BEGIN_REQ) return tlm::TLM_ACCEPTED;
  b_transport<door>(port, payload, delay);
  return tlm::TLM_COMPLETED;
}

template <Vram::Door door>
bool Vram::get_direct_mem_ptr(int /*port*/, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  dmi.init();
  if (bytes_from(door, payload.get_address()).empty()) {
    dmi.set_start_address(payload.get_address());
    dmi.set_end_address(payload.get_address());
    dmi.allow_read_write();
    return false;
  }
  const Region region = region_around(door, payload.get_address());
  dmi.set_dmi_ptr(bytes_from(door, region.begin).data());
  dmi.set_start_address(region.begin);
  dmi.set_end_address(region.end - 1);
  dmi.set_granted_access(region.writable ? tlm::tlm_dmi::DMI_ACCESS_READ_WRITE
                                         : tlm::tlm_dmi::DMI_ACCESS_READ);
  pointers_given_ |= door == Door::buffers;
  return true;
}

template <Vram::Door door>
unsigned Vram::transport_dbg(int /*port*/, tlm::tlm_generic_payload& payload) {
  const std::span<unsigned char> rest = bytes_from(door, payload.get_address());
  const unsigned length = std::min<std::uint64_t>(payload.get_data_length(), rest.size());
  if (length == 0) return 0;
  if (payload.is_read()) std::memmove(payload.get_data_ptr(), rest.data(), length);
  if (payload.is_write()) std::memmove(rest.data(), payload.get_data_ptr(), length);
  return length;
}

}  // namespace heddle
