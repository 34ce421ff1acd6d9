#include "models/sm/residents.hpp"

#include <algorithm>

namespace heddle {
namespace {

constexpr unsigned stack_pointer = 2;
constexpr unsigned first_argument = 10;

}  // namespace

Residents::Residents(const Setup& setup, const SmShape& shape, unsigned sm)
    : shape_(shape),
      room_(shape),
      groups_(shape.groups),
      members_(shape.groups),
      groups_run_(setup.counters, "sm.groups_run", "groups", "Work-groups started"),
      warp_cycles_(setup.counters, "sm.warp_cycles", "cycles",
                   "Warp slots held by work-groups, summed over cycles") {
  warps_.reserve(shape.warps);
  for (unsigned slot = 0; slot < shape.warps; ++slot) {
    warps_.push_back({.sm = sm,
                      .slot = slot,
                      .paths = Paths(setup.make_policy<Divergence>(), shape.warp_size),
                      .registers = isa::Registers(shape.warp_size),
                      .row_length = isa::row_length(shape.warp_size)});
  }
}

void Residents::renew_mechanisms(const Setup& setup) {
  for (Warp& warp : warps_) warp.paths = Paths(setup.make_policy<Divergence>(), shape_.warp_size);
}

ResidentLaunch& Residents::begin_launch(Launch& launch) {
  if (launch.descriptor.shared_bytes != 0) {
    shared_.resize(std::size_t{shape_.shared_kb} * 1024 / sizeof(Block));
  }
  return launches_.emplace_back(launch, shape_.warp_size);
}

ResidentLaunch* Residents::find(const Launch& launch) {
  for (ResidentLaunch& resident : launches_) {
    if (&resident.whole == &launch) return &resident;
  }
  return nullptr;
}

WorkGroup& Residents::admit(ResidentLaunch& launch, const GroupId& id, Cycle cycle) {
  const unsigned slot = room_.take(launch.whole);
  const Room::Grant& grant = room_.grant(slot);
  slots_used_ = std::max<std::size_t>(slots_used_, slot + 1);
  std::vector<Warp*>& members = members_[slot];
  members.clear();
  for (const unsigned warp_slot : grant.warp_slots) members.push_back(&warps_[warp_slot]);

  const std::span all_shared = std::as_writable_bytes(std::span(shared_));
  const unsigned shared_bytes = launch.descriptor.shared_bytes;
  WorkGroup& group = groups_[slot];
  group = {.slot = slot,
           .resident = true,
           .launch = &launch,
           .id = id,
           .started = cycle,
           .warps = WarpList(members, {}),
           .shared = all_shared.subspan(shared_bytes != 0 ? grant.shared_offset : 0, shared_bytes),
           .shared_offset = grant.shared_offset,
           .running_warps = static_cast<unsigned>(members.size())};
  std::ranges::fill(group.shared, std::byte{0});

  const unsigned threads = threads_in_group(launch.descriptor);
  for (unsigned index = 0; index < members.size(); ++index) {
    Warp& warp = *members[index];
    warp.launch = &launch;
    warp.group = &group;
    warp.index = index;
    start(warp, isa::first_lanes(std::min(shape_.warp_size, threads - index * shape_.warp_size)));
  }
  groups_run_.add_for(launch.number);
  return group;
}

void Residents::start(Warp& warp, isa::LaneMask lanes) {
  const ResidentLaunch& launch = *warp.launch;
  warp.rows = launch.code.register_rows();
  warp.registers.reserve(warp.rows);
  warp.registers.clear(std::min(warp.rows, isa::base_registers + launch.descriptor.registers));
  warp.registers.fill(stack_pointer, HEDDLE_STACK_TOP);
  warp.registers.fill(first_argument, HEDDLE_ARGUMENT_BASE);
  warp.issued = 0;
  warp.last_address = 0;
  warp.at_barrier = warp.replaying = warp.served = 0;
  warp.frm.clear();
  warp.reservations.clear();
  warp.paths.start(launch.descriptor.entry, lanes);
}

void Residents::release(WorkGroup& group, Cycle cycle) {
  const Cycle stay = std::max(cycle, group.started) - group.started;
  warp_cycles_.add_for(group.launch->number, stay * group.warps.size());
  group.resident = false;
  room_.give_back(group.slot);
}

void Residents::end_launch(ResidentLaunch& launch) {
  for (WorkGroup& group : groups()) {
    if (group.belongs_to(launch)) release(group, launch.whole.last_cycle);
  }
  launches_.remove_if([&](const ResidentLaunch& other) { return &other == &launch; });
  if (launches_.empty()) slots_used_ = 0;
}

}  // namespace heddle
