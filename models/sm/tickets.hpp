#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "heddle/scheduler/warp_scheduler.hpp"
#include "models/sm/alarm.hpp"
#include "models/sm/warp.hpp"

namespace heddle {

/// One instruction's requests to memory, until the last is answered.
struct Ticket {
  /// A warp, as its scheduler knows it.
  struct Sender {
    WarpScheduler* scheduler = nullptr;
    unsigned warp = 0;
  };

  Warp* warp = nullptr;
  const isa::Instruction* instruction = nullptr;
  isa::LaneMask lanes = 0;
  Cycle done = 0;
  unsigned unanswered = 0;
  unsigned launch = 0;
  Sender sender;
};

/// Gathers answers, which arrive in other modules' processes, for the SM's own to act on.
class Tickets {
 public:
  explicit Tickets(Alarm& alarm) : alarm_(alarm) {}

  /// Add one to `unanswered` for each request that is not answered at once, then close() it.
  Ticket& open(Warp& warp, const isa::Instruction& instruction, isa::LaneMask lanes, Cycle now) {
    if (idle_.empty()) idle_.push_back(&all_.emplace_back());
    Ticket& ticket = *idle_.back();
    idle_.pop_back();
    return ticket = {&warp, &instruction, lanes, now, 0, launch_};
  }

  /// The cycle of the last answer, or `never` if the ticket is to come through collect().
  Cycle close(Ticket& ticket) {
    if (ticket.unanswered != 0) return never;
    idle_.push_back(&ticket);
    return ticket.done;
  }

  void answer(Ticket& ticket, Cycle cycle) {
    ticket.done = std::max(ticket.done, cycle);
    if (--ticket.unanswered != 0) return;
    idle_.push_back(&ticket);
    if (!is_current(ticket)) return;
    finished_.push_back(ticket);
    alarm_.wake_by(ticket.done);
  }

  void fail(Fault fault) {
    if (!failure_) failure_ = std::move(fault);
    alarm_.wake_by(alarm_.first_free_cycle());
  }

  /// Calls `finish` for each ticket that has had its last answer, or throws a failure.
  template <class Finish>
  void collect(Finish finish) {
    if (failure_) throw GuestFault(*std::exchange(failure_, std::nullopt));
    for (const Ticket& ticket : finished_) finish(ticket);
    finished_.clear();
  }

  /// Answers to an aborted launch still arrive, and must change nothing.
  bool is_current(const Ticket& ticket) const { return ticket.launch == launch_; }
  void end_launch() {
    ++launch_;
    finished_.clear();
    failure_.reset();
  }

 private:
  Alarm& alarm_;
  unsigned launch_ = 0;
  std::deque<Ticket> all_;
  std::vector<Ticket*> idle_;
  std::vector<Ticket> finished_;
  std::optional<Fault> failure_;
};

}  // namespace heddle
