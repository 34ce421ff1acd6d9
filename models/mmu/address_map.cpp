#include "models/mmu/address_map.hpp"

#include <algorithm>
#include <iterator>

#include "heddle/abi/abi.h"
#include "models/support/plain_payload.hpp"

namespace heddle {
namespace {

constexpr std::uint64_t last_address = ~std::uint64_t{0};

void narrow(PageTables::Run& run, std::uint64_t first, std::uint64_t bytes) {
  run = {std::max(run.first, first), std::min(run.last, first + bytes - 1)};
}

}  // namespace

AddressMap::AddressMap(const sc_core::sc_module_name& name) : sc_module(name) {
  regions.register_get_direct_mem_ptr(this, &AddressMap::get_direct_mem_ptr);
}

void AddressMap::set_root(std::uint64_t offset) {
  PlainPayload request(tlm::TLM_WRITE_COMMAND, 0, nullptr, 0);
  tlm::tlm_dmi grant;
  if (vram->get_direct_mem_ptr(request, grant)) {
    vram_ = {reinterpret_cast<std::byte*>(grant.get_dmi_ptr()), grant.get_end_address() + 1};
  } else {
    SC_REPORT_ERROR("heddle/mmu", "the `vram` socket's target refused DMI");
  }
  tables_.use(vram_);
  tables_.set_root(offset);
  withdraw(0, last_address);
}

void AddressMap::set_card(unsigned card) {
  card_ = card;
  withdraw(0, last_address);
}

bool AddressMap::add_buffer(std::uint64_t address, std::uint64_t bytes) {
  const auto [gap, is_buffer] = bounds_of(address);
  if (bytes == 0 || is_buffer || bytes - 1 > gap.last - address) return false;
  buffer_ends_.emplace(address, address + bytes);
  withdraw(address, address + bytes - 1);
  return true;
}

bool AddressMap::remove_buffer(std::uint64_t address) {
  const auto buffer = buffer_ends_.extract(address);
  if (!buffer.empty()) withdraw(address, buffer.mapped() - 1);
  return !buffer.empty();
}

void AddressMap::clear_buffers() {
  buffer_ends_.clear();
  withdraw(0, last_address);
}

void AddressMap::withdraw(std::uint64_t first, std::uint64_t last) {
  for (unsigned port = 0; port < regions.size(); ++port) {
    regions[static_cast<int>(port)]->invalidate_direct_mem_ptr(first, last);
  }
}

std::pair<AddressMap::Run, bool> AddressMap::bounds_of(std::uint64_t address) const {
  const auto next = buffer_ends_.upper_bound(address);
  Run gap{0, next == buffer_ends_.end() ? last_address : next->first - 1};
  if (next == buffer_ends_.begin()) return {gap, false};
  const auto [begin, end] = *std::prev(next);
  return address < end ? std::pair{Run{begin, end - 1}, true}
                       : std::pair{Run{end, gap.last}, false};
}

/// Gives the bytes at the start of `run`; null for a page on the bus, or none.
std::byte* AddressMap::describe(std::uint64_t address, Run& run, Mapping& mapping) {
  const Walk walk = tables_.walk(address);
  const auto [bounds, in_buffer] = bounds_of(address);
  run = tables_.run_around(address, walk, bounds);
  mapping = {.page_shift = static_cast<std::uint8_t>(walk.shift()),
             .page_is_writable = (walk.leaf & HEDDLE_PTE_WRITE) != 0,
             .is_module = (walk.leaf & HEDDLE_PTE_EXECUTE) != 0,
             .in_buffer = in_buffer};

  if (walk.leaf == 0) {
    const std::uint64_t offset = HEDDLE_VRAM_OFFSET(address);
    mapping.is_void = HEDDLE_IS_VRAM(address) && HEDDLE_CARD_OF(address) == card_ &&
                      offset < vram_.size() && !in_buffer;
    if (!mapping.is_void) return nullptr;
    narrow(run, address - offset, vram_.size());
    narrow(run, address & -HEDDLE_LARGE_PAGE_BYTES, HEDDLE_LARGE_PAGE_BYTES);
    mapping.page_shift = std::min<unsigned>(mapping.page_shift, HEDDLE_LEVEL_SHIFT(1));
    mapping.target = run.first % HEDDLE_LARGE_PAGE_BYTES;
    return static_cast<std::byte*>(zeros_.get());
  }

  const std::uint64_t target =
      HEDDLE_PTE_TARGET(walk.leaf) + address % (std::uint64_t{1} << walk.shift());
  mapping.target = target - (address - run.first);
  mapping.on_bus = (walk.leaf & HEDDLE_PTE_BUS) != 0;
  if (mapping.on_bus || target >= vram_.size()) return nullptr;
  narrow(run, run.first, vram_.size() - mapping.target);
  return &vram_[mapping.target];
}

bool AddressMap::get_direct_mem_ptr(int /*port*/, tlm::tlm_generic_payload& payload,
                                    tlm::tlm_dmi& dmi) {
  Run run{};
  Mapping mapping;
  std::byte* const bytes = describe(payload.get_address(), run, mapping);
  if (auto* const answer = payload.get_extension<MappingExtension>()) answer->mapping = mapping;
  dmi.init();
  dmi.set_dmi_ptr(reinterpret_cast<unsigned char*>(bytes));
  dmi.set_start_address(run.first);
  dmi.set_end_address(run.last);
  // A refusal names the accesses that it holds for.
  const bool all = bytes == nullptr || (mapping.page_is_writable && mapping.in_buffer);
  all ? dmi.allow_read_write() : dmi.allow_read();
  return bytes != nullptr;
}

}  // namespace heddle
