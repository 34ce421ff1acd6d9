#include "models/sm/sampled_runner.hpp"

#include <algorithm>
#include <tuple>

namespace heddle {
namespace {

/// Gives its longest chain.
std::uint64_t add_work_of(const WorkGroup& group, Cycle cycle, Progress& sum) {
  std::uint64_t chain = 0;
  for (const Warp& warp : group.warps) {
    sum.all_chains += warp.issued;
    chain = std::max(chain, warp.issued);
  }
  sum.chains += chain;
  sum.longest_chain = std::max(sum.longest_chain, chain);
  sum.group_cycles += std::max(cycle, group.started) - group.started;
  return chain;
}

}  // namespace

void SampledRunner::begin_launch(Cycle cycle) {
  if (core_.residents.launches().size() == 1) {
    skims_ = should_skim_ = false;
    skimmer_.give_up(cycle, 1);
    speeds_.start_timing({}, cycle);
  }
  if (skims_) pipeline_.pass_over(cycle);
  pipeline_.begin_launch(cycle);
}

void SampledRunner::start_group(WorkGroup& group) {
  if (skims_) return skimmer_.take_on(group, group.started);
  core_.warming.settle(*group.launch);
  pipeline_.start_group(group);
}

Cycle SampledRunner::run(Cycle now) {
  if (should_skim_ && !skims_) start_skimming(now);
  // Work-groups that were skimmed to their end may stay on beside those that are timed.
  const bool hands_over = skims_ && !should_skim_ && !skimmer_.awaits_host();
  if (hands_over) start_timing(now);
  const Cycle next = skimmer_.run(now);
  if (!skims_) return std::min(next, pipeline_.run(now));
  if (!skimmer_.has_stopped()) return next;
  should_skim_ = false;
  return skimmer_.awaits_host() ? never : now + 1;
}

void SampledRunner::drop(const ResidentLaunch& launch, Cycle cycle) {
  skimmer_.drop(launch);
  pipeline_.drop(launch, cycle);
  if (skims_ && !should_skim_) core_.alarm.wake_by(core_.alarm.first_free_cycle());
}

void SampledRunner::end_launch(Cycle cycle) {
  if (skims_) pipeline_.pass_over(cycle);
  pipeline_.end_launch(cycle);
}

void SampledRunner::ask(bool to_skim, double pace) {
  should_skim_ = to_skim;
  pace_ = pace;
  const Cycle cycle = core_.alarm.first_free_cycle();
  // An SM that no work-group has reached yet cannot be in the middle of anything.
  if (to_skim && !skims_ && core_.residents.groups().empty()) return start_skimming(cycle);
  if (skims_ != to_skim) core_.alarm.wake_by(cycle);
}

bool SampledRunner::awaits_outside() const {
  return core_.tickets.has_any_on_bus() || !core_.parked.empty();
}

/// What is under way in VRAM has had its effect already, so its answers can be ignored.
void SampledRunner::start_skimming(Cycle now) {
  ResidentLaunch& launch = core_.residents.launches().front();
  if (awaits_outside()) {
    ++launch.progress.outside;
    should_skim_ = false;
    return;
  }
  skims_ = true;
  speeds_.stop_timing(core_.residents.groups(), now, pace_);
  pipeline_.drop(launch, now);
  pipeline_.end_launch(now);
  if (launch.has_visited) core_.tickets.drop(launch);
  launch.reductions = {};
  for (WorkGroup& group : core_.residents.groups()) {
    if (group.resident && !launch.is_halted) skimmer_.take_on(group, now);
  }
}

void SampledRunner::start_timing(Cycle now) {
  skims_ = false;
  pipeline_.pass_over(now);
  speeds_.start_timing(core_.residents.groups(), now);
  std::vector<WorkGroup*> groups = skimmer_.give_up(now, pace_);
  std::ranges::sort(groups, {},
                    [](const WorkGroup* group) { return std::pair{group->started, group->slot}; });
  for (WorkGroup* const group : groups) {
    if (group->launch->is_halted) continue;
    core_.setup.counters.charge(group->launch->number);
    core_.warming.settle(*group->launch);
    try {
      pipeline_.take_on(*group, std::max(now, group->started));
    } catch (const GuestFault& found) {
      core_.halt(*group->launch, found.fault, now);
    }
  }
}

void SampledRunner::note_end(const WorkGroup& group, Cycle cycle) {
  add_work_of(group, cycle, group.launch->progress);
  ++group.launch->progress.groups_ended;
}

void SampledRunner::add_progress(const ResidentLaunch& launch, Cycle now, Progress& sum) {
  const Progress& own = launch.progress;
  sum.all_chains += own.all_chains;
  sum.waits += own.waits;
  sum.polls += own.polls;
  sum.lines += own.lines;
  sum.conflicts += own.conflicts;
  sum.far_sectors += own.far_sectors;
  sum.far_accesses += own.far_accesses;
  sum.chains += own.chains;
  sum.longest_chain = std::max(sum.longest_chain, own.longest_chain);
  sum.group_cycles += own.group_cycles;
  sum.groups_ended += own.groups_ended;
  sum.outside += own.outside;
  sum.footprint.add(own.footprint);
  sum.dram_bytes_per_cycle = core_.memory_sketch.figures.dram_bytes_per_cycle;
  sum.awaits_outside |= own.outside != 0 && awaits_outside();
  for (const WorkGroup& group : core_.residents.groups()) {
    if (!group.belongs_to(launch)) continue;
    sum.resident_chains += add_work_of(group, now, sum);
    ++sum.groups;
    for (const Warp& warp : group.warps) sum.warps += warp.ended() ? 0 : 1;
  }
  sum.effort = sum.all_chains - sum.waits + effort_of_a_line * sum.lines;
}

}  // namespace heddle
