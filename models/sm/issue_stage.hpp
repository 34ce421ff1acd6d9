#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "heddle/scheduler/warp_scheduler.hpp"
#include "models/sm/branchless.hpp"
#include "models/sm/fair_turns.hpp"
#include "models/sm/units.hpp"
#include "models/sm/wait.hpp"
#include "models/sm/wake_wheel.hpp"
#include "models/sm/warp.hpp"

namespace heddle {

/// One scheduler's warps and units. It works out which warps may issue, lets the scheduler choose
/// among them, and accounts for every cycle in which none does. The host cannot predict which warps
/// are ready, so this works on sets of them, with few branches.
class IssueStage {
 public:
  IssueStage(Config& config, Counters& counters, unsigned warps);

  void attach(WarpScheduler& scheduler) { scheduler_ = &scheduler; }
  WarpScheduler& scheduler() const { return *scheduler_; }

  void begin_launch(Cycle cycle);
  void end_launch(Cycle cycle);
  void add(unsigned warp, std::uint64_t arrival, unsigned group, Cycle now);
  void remove(unsigned warp);

  /// The warp can issue `next` once `wait` is over and `pipe` is free.
  void offer(unsigned warp, const Paths& paths, const isa::Instruction& next, Wait wait, Pipe pipe,
             Cycle now) {
    const WarpSet bit = WarpSet{1} << warp;
    WarpView& view = views_[warp];
    view.pc = paths.pc();
    view.lanes = paths.active();
    view.next = &next;
    entries_[warp] = {wait, pipe};
    state_of(pipe).wanted_by |= bit;
    needing_memory_ |= zero_unless(wait.reason() == Stall::memory, bit);
    // The memory pipe may come free sooner than is known now; no other does.
    const Cycle free = zero_unless(pipe != Pipe::memory, state_of(pipe).free_at);
    const Cycle wakes = std::max(wait.until(), free);
    sleeping_.add(bit, wakes, now);
    due_ = std::min(due_, wakes);
  }
  /// The warp cannot issue until it is released and offered again.
  void hold(unsigned warp, Stall reason);
  void release(unsigned warp);

  /// The first cycle in which select() may find something. It must be called then.
  Cycle due() const {
    return std::min(due_, never_unless(wants_memory_pipe_, state_of(Pipe::memory).free_at));
  }
  /// The warp that issues at `now`, or no_warp. Offer, hold or remove that warp next.
  unsigned select(Cycle now);
  const isa::Instruction& next_of(unsigned warp) const { return *views_[warp].next; }
  Stall waited_for(unsigned warp) const { return entries_[warp].wait.reason(); }

  /// For the warp that select() has just given. Whoever else wants that pipe sleeps meanwhile.
  void occupy(Pipe pipe, Cycle until, Cycle now) {
    PipeState& state = state_of(pipe);
    state.free_at = until;
    const WarpSet early = sleeping_.take_early(state.wanted_by, until, now);
    sleeping_.add(early | (awake_ & state.wanted_by), until, now);
    awake_ &= ~state.wanted_by;
  }
  /// For a pipe that all stages share, whether or not this one has had its turn at `now`.
  void yield(Pipe pipe, Cycle until, Cycle now) {
    awake_ |= sleeping_.take(now);
    occupy(pipe, until, now);
    if (state_of(pipe).wanted_by != 0) due_ = std::min(due_, until);
  }
  void set_memory_pipe_free(Cycle cycle) { state_of(Pipe::memory).free_at = cycle; }
  /// Works out due() after an issue.
  void plan(Cycle now) { plan_for(awake_, now); }

 private:
  struct Entry {
    Wait wait;
    Pipe pipe = Pipe::integer;
  };
  struct PipeState {
    Cycle free_at = 0;
    WarpSet wanted_by = 0;
  };

  PipeState& state_of(Pipe pipe) { return pipes_[static_cast<unsigned>(pipe)]; }
  const PipeState& state_of(Pipe pipe) const { return pipes_[static_cast<unsigned>(pipe)]; }
  void plan_for(WarpSet warps, Cycle now);
  unsigned choose(WarpSet ready, Cycle now);
  void decline(unsigned choice, WarpSet ready, Cycle now);
  void account_for_issue(const Entry& entry, Cycle now);
  void account_for_waiting(Cycle now);
  Counter& stall(Stall reason) { return stalls_[static_cast<unsigned>(reason)]; }

  // The memory pipe is kept out of `due_`, because other stages change when it is free.
  Cycle due_ = never;               ///< 0 for at once
  bool wants_memory_pipe_ = false;  ///< some awake warp does
  WarpSet awake_ = 0;               ///< offered, and waiting only for a turn or the memory pipe
  WarpSet needing_memory_ = 0;
  std::array<PipeState, pipe_count> pipes_{};
  std::vector<Entry> entries_;
  std::vector<WarpView> views_;
  Warps warps_;
  WarpScheduler* scheduler_ = nullptr;

  FairTurns fair_turns_;
  unsigned timeout_;
  Cycle declining_since_ = never;

  Cycle accounted_ = 0;
  Cycle first_declined_ = never;  ///< since the last issue
  Counter slots_;
  Counter forced_;
  std::vector<Counter> stalls_;
  WakeWheel sleeping_;
};

}  // namespace heddle
