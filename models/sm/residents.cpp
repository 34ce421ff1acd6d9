#include "models/sm/residents.hpp"

#include <algorithm>
#include <limits>

namespace heddle {
namespace {

constexpr unsigned stack_pointer = 2;
constexpr unsigned first_argument = 10;

std::uint64_t threads_of(const heddle_launch& descriptor) {
  // Clamped, so that no product of sizes wraps round to one that fits.
  constexpr std::uint64_t too_many = 1U << 20;
  std::uint64_t threads = 1;
  for (const std::uint32_t size : descriptor.group_size) {
    threads = std::min(threads * size, too_many);
  }
  return threads;
}

}  // namespace

Residents::Residents(const Setup& setup, const SmShape& shape, unsigned sm)
    : shape_(shape),
      registers_(shape.warps),
      shared_(std::size_t{shape.shared_kb} * 1024 / sizeof(Block)),
      groups_run_(setup.counters, "sm.groups_run", "groups", "Work-groups started"),
      warp_cycles_(setup.counters, "sm.warp_cycles", "cycles",
                   "Warp slots held by work-groups, summed over cycles") {
  warps_.reserve(shape.warps);
  for (unsigned slot = 0; slot < shape.warps; ++slot) {
    warps_.push_back({.paths = Paths(setup.make_policy<Divergence>(), shape.warp_size),
                      .row_length = isa::row_length(shape.warp_size),
                      .sm = sm,
                      .slot = slot});
  }
}

Occupancy Residents::occupancy(const heddle_launch& descriptor) const {
  const std::uint64_t warps = divide_up<std::uint64_t>(threads_of(descriptor), shape_.warp_size);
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

ResidentLaunch& Residents::begin_launch(Launch& launch) {
  const std::span shared = std::as_writable_bytes(std::span(shared_));
  shared_stride_ = shape_.shared_grant(launch.descriptor.shared_bytes);
  groups_.resize(launch.occupancy.groups);
  for (unsigned slot = 0; slot < groups_.size(); ++slot) {
    const unsigned warps = launch.occupancy.warps / launch.occupancy.groups;
    groups_[slot] = {
        .slot = slot,
        .warps = std::span(warps_).subspan(slot * warps, warps),
        .shared = shared.subspan(slot * shared_stride_, launch.descriptor.shared_bytes),
        .shared_offset = slot * shared_stride_};
  }
  return launch_.emplace(launch, shape_.warp_size);
}

WorkGroup& Residents::admit(const GroupId& id, Cycle cycle) {
  WorkGroup& group = *std::ranges::find(groups_, false, &WorkGroup::resident);
  group.resident = true;
  group.id = id;
  group.started = cycle;
  group.running_warps = group.warps.size();
  std::ranges::fill(group.shared, std::byte{0});

  const unsigned threads = threads_of(launch_->descriptor);
  for (unsigned index = 0; index < group.warps.size(); ++index) {
    Warp& warp = group.warps[index];
    warp.group = &group;
    warp.index = index;
    start(warp, isa::first_lanes(std::min(shape_.warp_size, threads - index * shape_.warp_size)));
  }
  ++groups_run_;
  return group;
}

void Residents::make_room_for_registers(Warp& warp) {
  std::vector<Block>& blocks = registers_[warp.slot];
  const unsigned blocks_a_row = warp.row_length / isa::block_lanes;
  warp.rows = launch_->code.register_rows();
  const std::size_t needed = (warp.rows - isa::constant_row) * blocks_a_row;
  if (blocks.size() >= needed) return;
  blocks.resize(needed);
  warp.registers = blocks[-isa::constant_row * blocks_a_row].lanes.data();
}

void Residents::start(Warp& warp, isa::LaneMask lanes) {
  warp.launch = &*launch_;
  make_room_for_registers(warp);
  const unsigned upper = std::min(warp.rows - isa::base_registers, launch_->descriptor.registers);
  std::fill_n(warp.row(isa::base_registers), upper * warp.row_length, 0);
  for (const unsigned number : isa::Each{warp.stale_registers}) {
    std::fill_n(warp.row(number), warp.row_length, 0);
  }
  warp.stale_registers =
      launch_->code.written_registers() & ~(1U | 1U << stack_pointer | 1U << first_argument);
  std::fill_n(warp.row(stack_pointer), warp.row_length, HEDDLE_STACK_TOP);
  std::fill_n(warp.row(first_argument), warp.row_length, HEDDLE_ARGUMENT_BASE);
  warp.at_barrier = 0;
  warp.frm.clear();
  warp.reservations.clear();
  warp.paths.start(launch_->descriptor.entry, lanes);
}

void Residents::release(WorkGroup& group, Cycle cycle) {
  warp_cycles_ += (std::max(cycle, group.started) - group.started) * group.warps.size();
  group.resident = false;
}

void Residents::end_launch(Cycle cycle) {
  for (WorkGroup& group : groups_) {
    if (group.resident) release(group, cycle);
  }
}

}  // namespace heddle
