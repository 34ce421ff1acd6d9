#include "models/sm/address_space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace heddle {
namespace {

using isa::Addresses;
using isa::Each;
using isa::Instruction;
using isa::Kind;

constexpr std::uint64_t stack_window = HEDDLE_STACK_TOP - HEDDLE_WINDOW_BYTES;

bool in_window(std::uint64_t address, std::uint64_t base) {
  return address - base < HEDDLE_WINDOW_BYTES;
}

std::uint64_t stack_bytes_of(const Warp& warp) { return warp.launch->descriptor.stack_bytes; }

bool has_no_gaps(isa::LaneMask lanes) {
  const isa::LaneMask shifted = lanes >> isa::lowest_lane(lanes);
  return (shifted & (shifted + 1)) == 0;
}

}  // namespace

AddressSpace::AddressSpace(unsigned warp_size, unsigned warps_per_sm, HangWatch& watch,
                           FindVram find_vram, Report report_stray_load)
    : warp_size_(warp_size),
      warps_per_sm_(warps_per_sm),
      watch_(watch),
      find_vram_(std::move(find_vram)),
      report_stray_load_(std::move(report_stray_load)) {}

void AddressSpace::forget_vram() {
  recent_.fill({});
  known_.clear();
  constants_ = {};
}

std::uint64_t AddressSpace::read(const Warp& warp, const isa::Constant& constant) {
  const bool is_argument = constant.bank == isa::Bank::arguments;
  const std::uint64_t address = constant.value + (is_argument ? HEDDLE_ARGUMENT_BASE : 0);
  const Region* region = is_argument ? arguments_of(warp) : &constants_;
  if (!region->holds(address, address, constant.bytes())) [[unlikely]] {
    region = is_argument ? nullptr : vram_around(address);
    if (region == nullptr || !region->holds(address, address, constant.bytes())) {
      refuse(warp, isa::lowest_lane(warp.paths.active()), address, false);
    }
    constants_ = *region;
  }
  const auto read_as = [bytes = region->bytes + (address - region->base)](auto value) {
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<std::uint64_t>(value);
  };
  using enum isa::Constant::Type;
  if (constant.type == double_word) return read_as(std::uint64_t{});
  return constant.type == word ? read_as(std::int32_t{}) : read_as(std::uint32_t{});
}

const Reach& AddressSpace::access(Warp& warp, const Instruction& instruction) {
  const isa::Lanes lanes = warp.lanes();
  reach_.vram = reach_.shared = reach_.arguments = reach_.host = 0;
  const bool is_constant =
      instruction.hint == isa::CacheHint::constant && instruction.kind == Kind::load;
  reach_.in_vram = is_constant ? Space::constant : Space::global;
  reach_.spun = false;
  isa::compute_addresses(instruction, lanes, reach_.addresses);
  if (instruction.elements != 1) check_alignment(warp, instruction);

  // While a hang is suspected, each store has to show whether it changed anything.
  const bool loads = instruction.kind == Kind::load;
  const bool stores = instruction.kind == Kind::store && !watch_.watching();
  if (const Region* region = loads || stores ? whole_warp_region(warp, instruction) : nullptr) {
    (loads ? isa::load : isa::store)(instruction, lanes, reach_.addresses,
                                     {region->bytes, region->base});
  } else {
    access_each_lane(warp, instruction);
  }
  return reach_;
}

void AddressSpace::check_alignment(const Warp& warp, const Instruction& instruction) const {
  const Addresses& addresses = reach_.addresses;
  const isa::LaneMask active = warp.paths.active();
  const bool one_tells = addresses.pattern != Addresses::Pattern::scattered;
  for (const unsigned lane : Each{one_tells ? isa::lane_bit(isa::lowest_lane(active)) : active}) {
    if ((addresses.of_lane[lane] & (instruction.bytes - 1U)) == 0) continue;
    throw GuestFault(lane_fault(
        HEDDLE_FAULT_MISALIGNED_VECTOR, warp, lane, addresses.of_lane[lane],
        fmt::format("an access of {0} bytes needs a multiple of {0}", instruction.bytes)));
  }
}

/// The one region in which every lane's access is legal, if there is one.
const Region* AddressSpace::whole_warp_region(const Warp& warp, const Instruction& instruction) {
  const Addresses& addresses = reach_.addresses;
  const isa::LaneMask active = warp.paths.active();
  const auto fits = [&](const Region& region) {
    return region.holds(addresses.lowest, addresses.highest, instruction.bytes);
  };

  if (addresses.lowest >= HEDDLE_VRAM_BASE) {
    Region& recent = recent_[warp.paths.pc() / isa::word_bytes % recent_.size()];
    if (!fits(recent)) [[unlikely]] {
      const Region* const found = vram_around(addresses.lowest);
      if (found == nullptr || is_stray(*found, warp) || !fits(*found)) return nullptr;
      recent = *found;
    }
    if (!recent.writable && instruction.kind == Kind::store) return nullptr;
    reach_.vram = active;
    return &recent;
  }
  if (const Region* shared = shared_of(warp); fits(*shared)) {
    reach_.shared = active;
    return shared;
  }
  if (const Region* arguments = arguments_of(warp);
      fits(*arguments) && instruction.kind == Kind::load) {
    reach_.arguments = active;
    return arguments;
  }
  const std::uint64_t stack_bytes = stack_bytes_of(warp);
  if (!fits({.base = HEDDLE_STACK_TOP - stack_bytes, .size = stack_bytes})) return nullptr;
  const std::uint64_t first = stack_address(warp, 0, HEDDLE_STACK_TOP - stack_bytes);
  const Region* const stacks = vram_around(first);
  const bool backed = stacks != nullptr && stacks->writable &&
                      stacks->holds(first, first + stack_bytes * warp_size_ - 1, 1);
  return backed && interleave_stack(warp, instruction.bytes) ? stacks : nullptr;
}

/// Replaces private addresses by their places in VRAM, unless an access straddles two granules.
bool AddressSpace::interleave_stack(const Warp& warp, unsigned length) {
  Addresses& addresses = reach_.addresses;
  const isa::LaneMask active = warp.paths.active();
  const bool uniform = addresses.pattern == Addresses::Pattern::uniform;
  for (const unsigned lane : Each{uniform ? isa::lane_bit(isa::lowest_lane(active)) : active}) {
    if (addresses.of_lane[lane] % stack_granule + length > stack_granule) return false;
  }
  addresses.lowest = ~std::uint64_t{0};
  addresses.highest = 0;
  for (const unsigned lane : Each{active}) {
    const std::uint64_t address = stack_address(warp, lane, addresses.of_lane[lane]);
    addresses.of_lane[lane] = address;
    addresses.lowest = std::min(addresses.lowest, address);
    addresses.highest = std::max(addresses.highest, address);
  }
  addresses.in_blocks = Addresses::Pattern::scattered;
  addresses.pattern = uniform && length == stack_granule && has_no_gaps(active)
                          ? Addresses::Pattern::contiguous
                          : Addresses::Pattern::scattered;
  reach_.vram = active;
  reach_.in_vram = Space::stack;
  return true;
}

const Region* AddressSpace::shared_of(const Warp& warp) {
  const std::span<std::byte> bytes = warp.group->shared;
  return &(window_ = {bytes.data(), HEDDLE_SHARED_BASE, bytes.size(), true});
}

const Region* AddressSpace::arguments_of(const Warp& warp) {
  const std::span<std::byte> bytes = warp.launch->whole.arguments;
  return &(window_ = {bytes.data(), HEDDLE_ARGUMENT_BASE, bytes.size()});
}

/// Lanes' stacks alternate granule by granule, so that a warp's spills coalesce.
std::uint64_t AddressSpace::stack_address(const Warp& warp, unsigned lane,
                                          std::uint64_t address) const {
  const std::uint64_t stack_bytes = stack_bytes_of(warp);
  const std::uint64_t offset = address - (HEDDLE_STACK_TOP - stack_bytes);
  const std::uint64_t warp_start = (warp.sm * warps_per_sm_ + warp.slot) * stack_bytes;
  const std::uint64_t within = offset % stack_granule;
  return warp.launch->descriptor.stacks + (warp_start + offset - within) * warp_size_ +
         lane * stack_granule + within;
}

void AddressSpace::access_each_lane(Warp& warp, const Instruction& instruction) {
  const bool plain = instruction.kind == Kind::load || instruction.kind == Kind::store;
  bool changed = false;
  const bool on_stack = in_window(reach_.addresses.lowest, stack_window) &&
                        in_window(reach_.addresses.highest, stack_window);
  if (on_stack && plain) reach_.in_vram = Space::stack;
  reach_.addresses.pattern = reach_.addresses.in_blocks = Addresses::Pattern::scattered;
  for (const unsigned lane : Each{warp.paths.active()}) {
    const std::uint64_t address = reach_.addresses.of_lane[lane];
    if (!HEDDLE_IS_HOST(address)) {
      if (plain) {
        plain_access(warp, instruction, lane);
        // Two granules of each lane cost what one of twice the size would.
        if (on_stack && instruction.bytes > stack_granule) {
          reach_.addresses.of_lane[lane] += lane * stack_granule;
        }
      } else {
        changed |= atomic_access(warp, instruction, lane);
      }
    } else if (plain) {
      reach_.host |= isa::lane_bit(lane);
    } else {
      throw GuestFault(lane_fault(HEDDLE_FAULT_HOST_ATOMIC, warp, lane, address));
    }
  }
  // The host may write its memory at any time, so waiting for it is no hang.
  if (changed || reach_.host != 0) watch_.saw_progress();
  const bool swaps = instruction.atomic == isa::AtomicOperation::swap ||
                     instruction.atomic == isa::AtomicOperation::compare_and_swap;
  reach_.spun = instruction.kind == Kind::atomic && swaps && !changed;
}

void AddressSpace::plain_access(Warp& warp, const Instruction& instruction, unsigned lane) {
  const bool writes = instruction.kind == Kind::store;
  const std::uint64_t address = reach_.addresses.of_lane[lane];
  std::array<std::byte, isa::most_access_bytes> value{};
  if (writes) isa::store_lane(instruction, warp.lanes(), lane, value.data());

  for (unsigned done = 0; done < instruction.bytes;) {
    const Place place = checked_place(warp, lane, address + done, writes);
    const unsigned length = std::min<std::size_t>(place.bytes.size(), instruction.bytes - done);
    if (!writes) {
      std::memcpy(&value[done], place.bytes.data(), length);
    } else if (std::memcmp(place.bytes.data(), &value[done], length) != 0) {
      std::memcpy(place.bytes.data(), &value[done], length);
      watch_.saw_progress();
    }
    if (done == 0) reach_.addresses.of_lane[lane] = place.address;
    done += length;
  }
  if (!writes) isa::load_lane(instruction, warp.lanes(), lane, value.data());
}

/// Returns whether memory changed. A store-conditional succeeds if the reserved value is still
/// there.
bool AddressSpace::atomic_access(Warp& warp, const Instruction& instruction, unsigned lane) {
  const std::uint64_t address = reach_.addresses.of_lane[lane];
  if ((address & (instruction.bytes - 1U)) != 0) {
    throw GuestFault(lane_fault(HEDDLE_FAULT_MISALIGNED_ATOMIC, warp, lane, address));
  }
  const Place place = checked_place(warp, lane, address, true);
  if (place.bytes.size() < instruction.bytes) refuse(warp, lane, address, true);
  reach_.addresses.of_lane[lane] = place.address;

  std::byte* const bytes = place.bytes.data();
  const std::uint64_t operand = warp.row(instruction.row2)[lane];
  const std::uint64_t before = isa::load_value(instruction, bytes);
  std::uint64_t result = before;
  if (instruction.kind == Kind::atomic) {
    result = isa::apply_atomic(instruction, bytes, operand, warp.row(instruction.rd)[lane]);
  } else {
    warp.reservations.resize(warp_size_);
    const Warp::Reservation held = std::exchange(warp.reservations[lane], {});
    if (instruction.kind == Kind::load_reserved) {
      warp.reservations[lane] = {address, before};
    } else {
      result = held.address == address && held.value == before ? 0 : 1;
      if (result == 0) isa::store_value(instruction, bytes, operand);
    }
  }
  if (instruction.rd != 0) warp.row(instruction.rd)[lane] = result;
  return isa::load_value(instruction, bytes) != before;
}

AddressSpace::Place AddressSpace::checked_place(const Warp& warp, unsigned lane,
                                                std::uint64_t address, bool writes) {
  const Place place = place_of(warp, lane, address);
  if (place.bytes.empty() || (writes && !place.writable)) refuse(warp, lane, address, writes);
  if (!place.writable && place.users == &reach_.vram &&
      is_stray(*vram_around(place.address), warp) &&
      !std::exchange(warp.launch->stray_load_reported, true)) {
    report_stray_load_(warp.launch->whole,
                       lane_fault(HEDDLE_FAULT_STRAY_LOAD, warp, lane, address));
  }
  *place.users |= isa::lane_bit(lane);
  return place;
}

AddressSpace::Place AddressSpace::place_of(const Warp& warp, unsigned lane, std::uint64_t address) {
  const auto within = [](const Region* region, std::uint64_t at, isa::LaneMask& users) -> Place {
    if (region == nullptr || !region->holds(at, at, 1)) return {};
    return {std::span(region->bytes, region->size).subspan(at - region->base), region->writable,
            &users, at};
  };
  if (address >= HEDDLE_VRAM_BASE) return within(vram_around(address), address, reach_.vram);
  if (in_window(address, HEDDLE_ARGUMENT_BASE)) {
    return within(arguments_of(warp), address, reach_.arguments);
  }
  if (HEDDLE_STACK_TOP - 1 - address < stack_bytes_of(warp)) {
    const std::uint64_t at = stack_address(warp, lane, address);
    Place place = within(vram_around(at), at, reach_.vram);
    const std::size_t rest = stack_granule - address % stack_granule;
    place.bytes = place.bytes.first(std::min(rest, place.bytes.size()));
    return place;
  }
  return within(shared_of(warp), address, reach_.shared);
}

std::span<std::byte> AddressSpace::peek(const Warp& warp, unsigned lane, std::uint64_t address) {
  return place_of(warp, lane, address).bytes;
}

void AddressSpace::refuse(const Warp& warp, unsigned lane, std::uint64_t address, bool writes) {
  heddle_fault_kind kind = writes ? HEDDLE_FAULT_STORE : HEDDLE_FAULT_LOAD;
  std::string detail;
  if (in_window(address, stack_window) && address < HEDDLE_STACK_TOP - stack_bytes_of(warp)) {
    kind = HEDDLE_FAULT_STACK_OVERFLOW;
    detail = fmt::format("a thread has {} bytes of stack", stack_bytes_of(warp));
  } else if (in_window(address, HEDDLE_SHARED_BASE)) {
    detail = fmt::format("the work-group has {} bytes of shared memory", warp.group->shared.size());
  } else if (in_window(address, HEDDLE_ARGUMENT_BASE)) {
    detail =
        fmt::format("the launch has {} bytes of read-only arguments", arguments_of(warp)->size);
  } else if (const Region* region = vram_around(address);
             region != nullptr && !region->writable && !is_stray(*region, warp)) {
    detail = "a module's code and constants are read-only";
  }
  throw GuestFault(lane_fault(kind, warp, lane, address, std::move(detail)));
}

const Region* AddressSpace::vram_around(std::uint64_t address) {
  auto next = std::ranges::upper_bound(known_, address, {}, &Region::base);
  if (next != known_.begin() && std::prev(next)->holds(address, address, 1)) return &*--next;
  const std::optional<Region> found = find_vram_(address);
  return found ? &*known_.insert(next, *found) : nullptr;
}

}  // namespace heddle
