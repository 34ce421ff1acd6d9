#pragma once

#include <algorithm>
#include <systemc>
#include <utility>

#include "heddle/support/clock.hpp"

namespace heddle {

/// Wakes the SM's process, at most once a cycle. It counts cycles itself, because at a coarse time
/// resolution several share one time.
class Alarm {
 public:
  explicit Alarm(const Clock& clock) : clock_(clock) {}

  const sc_core::sc_event& event() const { return event_; }

  /// The first cycle in which the SM can still act.
  Cycle first_free_cycle() const { return std::max(clock_.now(), next_cycle_); }

  /// Of several cycles, the earliest holds. It must not lie before the present.
  void wake_by(Cycle cycle) {
    cycle = std::max(cycle, next_cycle_);
    if (cycle >= due_) return;
    due_ = cycle;
    event_.notify(clock_.until(cycle));
  }

  /// The cycle for which the process has just been woken.
  Cycle ring() {
    const Cycle cycle = std::max(std::exchange(due_, never), next_cycle_);
    pass(cycle);
    return cycle;
  }

  /// The process has run ahead, as far as `cycle`.
  void pass(Cycle cycle) { next_cycle_ = cycle + 1; }

  void cancel() {
    due_ = never;
    event_.cancel();
  }
  /// For a process that may have been busy when the event came, and so rings without it.
  void silence() { event_.cancel(); }
  /// `never` if it is not set.
  Cycle due() const { return due_; }

 private:
  const Clock& clock_;
  Cycle due_ = never;
  Cycle next_cycle_ = 0;
  sc_core::sc_event event_;
};

}  // namespace heddle
