#include "models/sm/skimmer.hpp"

#include <algorithm>

#include "models/sm/gauge.hpp"
#include "models/sm/slice.hpp"

namespace heddle {
namespace {

// Long enough to hide the cost of changing warps; short enough that warps which share lines find
// them in the caches.
constexpr unsigned stretch_chain = 768;

constexpr unsigned most_to_leave_barrier = 1024;
// Far less than the trip to L2 that a poll takes, but enough for others to get on meanwhile.
constexpr Cycle least_stretch = 16;

}  // namespace

struct Skimmer::Meter {
  static void computed(const isa::Step& /*step*/) {}
  /// The mechanism may have turned back to lanes whose load would not be there yet.
  void steered(Warp& warp, const isa::Step& /*step*/) {
    if ((warp.paths.active() & waiting) != 0) [[unlikely]] {
      give_way(warp.paths);
    }
  }
  Cycle issue(const isa::Step& /*step*/) const { return now; }
  bool wants_reach(const isa::Step& step) const {
    return launch.stays_in_sm[step.index] == 0 || launch.accesses_to_skip == 0;
  }
  bool moved(const isa::Step& step, bool in_vram) {
    --launch.accesses_to_skip;
    if (in_vram) launch.stays_in_sm[step.index] = 0;
    return !(leaves_barrier && in_vram);
  }
  bool accessed(Warp& warp, const isa::Step& step, const Reach& reach) {
    launch.stays_in_sm[step.index] = reach.vram == 0 ? 1 : 0;
    const std::uint64_t polls = launch.progress.polls;
    chain_left -= gauge_access<false>(skimmer.core_, warp, *step.instruction);
    if ((reach.host | reach.absent) != 0) [[unlikely]] {
      skimmer.stop_at(warp, *step.instruction, now);
      return false;
    }
    has_spun = reach.spun || launch.progress.polls != polls;
    if (!warp.paths.runnable().empty() && reach.vram != 0 && is_overtaken(warp.paths, step)) {
      waiting = reach.vram;
      waiting_at = pc_of(*step.next());
      has_loaded = true;
      return false;
    }
    return chain_left > 0 && !has_spun && !(leaves_barrier && reach.vram != 0);
  }
  /// The last warp to come to a barrier must not run on before the others.
  static bool executed(Warp& /*warp*/, const isa::Step& step) {
    return step.instruction->kind != isa::Kind::barrier;
  }

  /// As in the pipeline, another path goes on while this one waits for its load. They may then
  /// miss each other, which costs instructions.
  bool is_overtaken(const Paths& paths, const isa::Step& load) const {
    return load.words_to_use != 0 &&
           paths.stop() - pc_of(load) > load.words_to_use * isa::word_bytes &&
           paths.may_be_overtaken();
  }
  [[gnu::noinline]] void give_way(Paths& paths) {
    const bool has_turned = paths.active() == waiting && paths.pc() == waiting_at &&
                            paths.overtake([](const Path& /*other*/) { return true; });
    if (!has_turned) waiting = 0;
  }
  std::uint64_t pc_of(const isa::Step& step) const {
    return launch.code_base + step.index * isa::word_bytes;
  }

  Skimmer& skimmer;
  ResidentLaunch& launch;
  Cycle now;
  bool leaves_barrier;
  std::int64_t chain_left;
  bool has_spun = false;
  isa::LaneMask waiting = 0;  ///< the last lanes to be overtaken, until they go on
  std::uint64_t waiting_at = 0;
  bool has_loaded = false;  ///< they have just ended the slice
};

Skimmer::Skimmer(Core& core, WarpSpeeds& speeds)
    : core_(core), speeds_(speeds), tenancies_(core.shape.groups) {}

void Skimmer::take_on(WorkGroup& group, Cycle cycle) {
  group.launch->stays_in_sm.resize(group.launch->code.size());
  const bool is_under_way = group.warps.front().issued != 0;
  tenancies_[group.slot] = {std::max(cycle, pause_end_), is_under_way, is_under_way};
}

void Skimmer::pause(Cycle now, Cycle cycles) {
  pause_end_ = now + cycles;
  for (Tenancy& tenancy : tenancies_) {
    if (tenancy.due != never) tenancy.due = std::max(tenancy.due, now) + cycles;
  }
}

void Skimmer::drop(const ResidentLaunch& launch) {
  for (const WorkGroup& group : core_.residents.groups()) {
    if (group.belongs_to(launch)) tenancies_[group.slot] = {};
  }
  if (awaited_by_ == &launch) awaited_by_ = nullptr;
}

std::vector<WorkGroup*> Skimmer::give_up(Cycle now, double pace) {
  std::vector<WorkGroup*> unfinished;
  for (WorkGroup& group : core_.residents.groups()) {
    Cycle& due = tenancies_[group.slot].due;
    if (due == never) continue;
    if (group.running_warps != 0) {
      unfinished.push_back(&group);
      due = never;
    } else {
      const Cycle resumed = std::max(now, pause_end_);
      due = now +
            static_cast<Cycle>(pace * skimmed_chain_a_cycle * (std::max(due, resumed) - resumed));
    }
  }
  pause_end_ = 0;
  has_stopped_ = false;
  return unfinished;
}

Cycle Skimmer::run(Cycle now) {
  if (awaits_host()) core_.tickets.collect([&](const Ticket&) { awaited_by_ = nullptr; });
  Cycle next = never;
  for (WorkGroup& group : core_.residents.groups()) {
    if (has_stopped_) break;
    Cycle& due = tenancies_[group.slot].due;
    if (due <= now && group.running_warps == 0) {
      due = never;
      core_.group_finished(group, now);
    } else if (due <= now) {
      try {
        run_stretch(group, now);
      } catch (const GuestFault& found) {
        core_.executor.settle_counts();
        core_.halt(*group.launch, found.fault, now);
      }
    }
    next = std::min(next, due);
  }
  return has_stopped_ ? never : next;
}

void Skimmer::run_stretch(WorkGroup& group, Cycle now) {
  core_.setup.counters.charge(group.launch->number);
  const double speed = plan_turns(group);
  const auto longest = [&] {
    std::uint64_t chain = 0;
    for (const Turn& turn : turns_) chain = std::max(chain, turn.warp->issued - turn.start);
    return chain;
  };
  Tenancy& tenancy = tenancies_[group.slot];
  while (take_turns(group, now) &&
         !(tenancy.leaves_barrier && longest() >= speed * stretch_chain)) {
  }
  core_.executor.settle_counts();
  const double chain =
      longest() + (has_started_all_groups(group.launch->whole) ? 0 : speeds_.luck_in(longest()));
  const auto cycles = 1 + static_cast<Cycle>(chain / (speed * skimmed_chain_a_cycle));
  tenancy.due = now + std::max(cycles, group.running_warps != 0 ? least_stretch : 0);
}

/// Gives the speed of the fastest warp.
double Skimmer::plan_turns(WorkGroup& group) {
  turns_.clear();
  double fastest = 0;
  const WarpSpeeds::Row speeds = speeds_.of(group, core_.residents.groups());
  for (Warp& warp : group.warps) {
    if (warp.ended()) continue;
    const double speed = speeds[turns_.size()];
    fastest = std::max(fastest, speed);
    turns_.push_back(
        {&warp, warp.issued, warp.issued + static_cast<std::uint64_t>(speed * stretch_chain)});
  }
  // The pipeline may have left some on their way out of a barrier, and those go first.
  if (std::exchange(tenancies_[group.slot].is_under_way, false)) {
    std::ranges::sort(turns_, {}, [](const Turn& turn) {
      return std::pair{turn.warp->paths.pc(), turn.warp->index};
    });
  }
  return fastest;
}

/// Returns whether another round might get further. As in fast mode, all warps leave a barrier
/// before any is back from VRAM.
bool Skimmer::take_turns(WorkGroup& group, Cycle now) {
  Tenancy& tenancy = tenancies_[group.slot];
  const bool leaves_barrier = std::exchange(tenancy.leaves_barrier, false);
  const unsigned barriers_passed = group.barriers_passed;
  bool has_run = false;
  for (Turn& turn : turns_) {
    Warp& warp = *turn.warp;
    if (warp.paths.active() == 0 || (warp.issued >= turn.end && !leaves_barrier)) continue;
    has_run = true;
    const std::uint64_t most = leaves_barrier ? most_to_leave_barrier : turn.end - warp.issued;
    if (!run_warp(warp, most, leaves_barrier, now)) turn.end = 0;
    tenancy.leaves_barrier = group.barriers_passed != barriers_passed;
    if (tenancy.leaves_barrier || has_stopped_) break;
  }
  return has_run && !has_stopped_;
}

/// Returns false if the warp polls, or spins on a lock.
bool Skimmer::run_warp(Warp& warp, std::uint64_t most, bool leaves_barrier, Cycle now) {
  Meter meter{*this, *warp.launch, now, leaves_barrier, static_cast<std::int64_t>(most)};
  for (const std::uint64_t end = warp.issued + most; warp.issued < end;) {
    warp.launch->whole.estimate.instructions += run_slice(core_, warp, end - warp.issued, meter);
    if (!std::exchange(meter.has_loaded, false)) break;
    meter.give_way(warp.paths);
    if (meter.has_spun || leaves_barrier) break;
  }
  return !meter.has_spun;
}

/// The warp still stands at an access that lacked pages, so the pipeline will raise its faults.
void Skimmer::stop_at(Warp& warp, const isa::Instruction& access, Cycle now) {
  has_stopped_ = true;
  const Reach& reach = core_.memory.last_reach();
  if (reach.host != 0 && core_.host.send(warp, access, reach, now) == never) {
    awaited_by_ = warp.launch;
  }
}

}  // namespace heddle
