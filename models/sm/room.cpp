#include "models/sm/room.hpp"

#include <algorithm>
#include <limits>

namespace heddle {
namespace {

unsigned warps_in_group(const Launch& launch) {
  return launch.occupancy.warps / launch.occupancy.groups;
}

}  // namespace

std::uint64_t threads_in_group(const heddle_launch& descriptor) {
  // Clamped, so that no product of sizes wraps round to one that fits.
  constexpr std::uint64_t too_many = 1U << 20;
  std::uint64_t threads = 1;
  for (const std::uint32_t size : descriptor.group_size) {
    threads = std::min(threads * size, too_many);
  }
  return threads;
}

Room::Room(const SmShape& shape)
    : shape_(shape),
      grants_(shape.groups),
      slot_is_taken_(shape.warps),
      shares_(shape.schedulers, {.registers = shape.registers / shape.schedulers}),
      gaps_{{0, shape.shared_kb * 1024}},
      free_groups_(shape.groups),
      free_warps_(shape.warps) {
  for (unsigned slot = 0; slot < shape.warps; ++slot) ++shares_[slot % shape.schedulers].slots;
}

Occupancy Room::occupancy(const heddle_launch& descriptor) const {
  const auto warps = divide_up<std::uint64_t>(threads_in_group(descriptor), shape_.warp_size);
  if (warps == 0) return {.warp_limit = shape_.warps, .limiter = "warps"};

  Occupancy fit{.groups = std::numeric_limits<unsigned>::max(), .warp_limit = shape_.warps};
  const auto limit = [&](const char* name, std::uint64_t capacity, std::uint64_t need) {
    if (need == 0 || capacity / need >= fit.groups) return;
    fit.groups = capacity / need;
    fit.limiter = name;
  };
  limit("warps", shape_.warps, warps);
  limit("groups", shape_.groups, 1);
  limit("registers", shape_.warps_in_registers(descriptor.registers), warps);
  limit("shared memory", std::uint64_t{shape_.shared_kb} * 1024,
        shape_.shared_grant(descriptor.shared_bytes));
  fit.warps = fit.groups * warps;
  return fit;
}

bool Room::fits(const Launch& launch) const {
  if (free_groups_ == 0 || free_warps_ == 0 || launch.occupancy.groups == 0) return false;
  const unsigned warps = warps_in_group(launch);
  if (warps > free_warps_) return false;

  const unsigned shared = shape_.shared_grant(launch.descriptor.shared_bytes);
  const auto is_enough = [&](const Gap& gap) { return gap.bytes >= shared; };
  if (shared != 0 && std::ranges::none_of(gaps_, is_enough)) return false;

  const unsigned registers = shape_.warp_registers(launch.descriptor.registers);
  unsigned room = 0;
  for (const Share& share : shares_) room += std::min(share.slots, share.registers / registers);
  return room >= warps;
}

unsigned Room::take(const Launch& launch) {
  const auto is_free = [](const Grant& grant) { return grant.warp_slots.empty(); };
  const auto grant = std::ranges::find_if(grants_, is_free);
  grant->warp_registers = shape_.warp_registers(launch.descriptor.registers);
  grant->shared_bytes = shape_.shared_grant(launch.descriptor.shared_bytes);
  grant->shared_offset = take_shared(grant->shared_bytes);

  const unsigned warps = warps_in_group(launch);
  for (unsigned slot = 0; grant->warp_slots.size() < warps; ++slot) {
    if (slot_is_taken_.at(slot)) continue;
    Share& share = shares_[slot % shape_.schedulers];
    if (share.registers < grant->warp_registers) continue;
    slot_is_taken_[slot] = true;
    --share.slots;
    share.registers -= grant->warp_registers;
    grant->warp_slots.push_back(slot);
  }
  --free_groups_;
  free_warps_ -= warps;
  return grant - grants_.begin();
}

void Room::give_back(unsigned group_slot) {
  Grant& grant = grants_[group_slot];
  for (const unsigned slot : grant.warp_slots) {
    Share& share = shares_[slot % shape_.schedulers];
    slot_is_taken_[slot] = false;
    ++share.slots;
    share.registers += grant.warp_registers;
  }
  ++free_groups_;
  free_warps_ += grant.warp_slots.size();
  grant.warp_slots.clear();
  give_back_shared({grant.shared_offset, grant.shared_bytes});
}

unsigned Room::take_shared(unsigned bytes) {
  if (bytes == 0) return 0;
  const auto gap = std::ranges::find_if(gaps_, [&](const Gap& one) { return one.bytes >= bytes; });
  const unsigned offset = gap->offset;
  *gap = {offset + bytes, gap->bytes - bytes};
  if (gap->bytes == 0) gaps_.erase(gap);
  return offset;
}

void Room::give_back_shared(Gap freed) {
  if (freed.bytes == 0) return;
  auto next = std::ranges::upper_bound(gaps_, freed.offset, {}, &Gap::offset);
  if (next != gaps_.end() && next->offset == freed.offset + freed.bytes) {
    freed.bytes += next->bytes;
    next = gaps_.erase(next);
  }
  if (next != gaps_.begin() && next[-1].offset + next[-1].bytes == freed.offset) {
    next[-1].bytes += freed.bytes;
  } else {
    gaps_.insert(next, freed);
  }
}

}  // namespace heddle
