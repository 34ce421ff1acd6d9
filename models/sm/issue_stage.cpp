#include "models/sm/issue_stage.hpp"

#include <fmt/core.h>

namespace heddle {
namespace {

constexpr Cycle retry_cycles = 16;

}  // namespace

IssueStage::IssueStage(Config& config, Counters& counters, unsigned warps)
    : entries_(warps),
      views_(warps),
      fair_turns_(config.integer("sm.scheduler_patience", 1024, {1, 1U << 24}, "issues",
                                 "A ready warp that a round of this many passes over gets a turn")),
      timeout_(config.integer("sm.scheduler_timeout", 100000, {1000, 1U << 30}, "cycles",
                              "How long a scheduler may pick none when all its warps are ready")),
      slots_(counters, "sm.issue_slots", "slots",
             "Cycles times schedulers, in timed mode: warp instructions plus all stalls"),
      forced_(counters, "sm.forced_turns", "instructions",
              "Issues given to a warp that its scheduler had passed over for a whole round") {
  warps_.views = views_;
  for (const StallReason& reason : stall_reasons) {
    stalls_.emplace_back(counters, fmt::format("stall.{}", reason.name), "slots",
                         fmt::format("Empty issue slots: {}", reason.meaning));
  }
}

void IssueStage::begin_launch(Cycle cycle) {
  accounted_ = cycle;
  pipes_ = {};
  fair_turns_.restart();
  declining_since_ = first_declined_ = never;
}

void IssueStage::end_launch(Cycle cycle) {
  account_for_waiting(cycle);
  for (const unsigned warp : isa::Each{warps_.resident}) remove(warp);
  if (sleeping_.next(0) != never) sleeping_ = {};
  awake_ = 0;
  due_ = never;
  wants_memory_pipe_ = false;
}

void IssueStage::add(unsigned warp, std::uint64_t arrival, unsigned group, Cycle now) {
  account_for_waiting(now);
  views_[warp] = {.arrival = arrival, .group = group};
  warps_.resident |= only(warp);
  scheduler_->on_start(warp);
}

void IssueStage::remove(unsigned warp) {
  release(warp);
  warps_.resident &= ~only(warp);
  fair_turns_.forget(only(warp));
  scheduler_->on_exit(warp);
}

void IssueStage::hold(unsigned warp, Stall reason) {
  entries_[warp].wait = {0, reason};
  if (reason == Stall::memory) needing_memory_ |= only(warp);
  if (reason == Stall::barrier) warps_.at_barrier |= only(warp);
}

void IssueStage::release(unsigned warp) {
  needing_memory_ &= ~only(warp);
  warps_.at_barrier &= ~only(warp);
}

unsigned IssueStage::select(Cycle now) {
  awake_ |= sleeping_.take(now);
  const PipeState& memory = state_of(Pipe::memory);
  const WarpSet blocked = zero_unless(memory.free_at > now, memory.wanted_by);
  const WarpSet ready = awake_ & ~blocked;
  if (ready == 0) {
    plan(now);
    return no_warp;
  }
  const unsigned warp = choose(ready, now);
  if ((ready & only(warp)) == 0) [[unlikely]] {
    decline(warp, ready, now);
    return no_warp;
  }

  const WarpSet others = ~only(warp);
  const Entry entry = entries_[warp];
  awake_ &= others;
  needing_memory_ &= others;
  state_of(entry.pipe).wanted_by &= others;
  account_for_issue(entry, now);

  declining_since_ = never;
  fair_turns_.served(only(warp));
  scheduler_->on_issue(warp);
  return warp;
}

void IssueStage::plan_for(WarpSet warps, Cycle now) {
  const WarpSet for_memory = state_of(Pipe::memory).wanted_by;
  const bool none_can_issue = (warps & ~for_memory) == 0;
  due_ = zero_unless(none_can_issue, sleeping_.next(now));
  wants_memory_pipe_ = (warps & for_memory) != 0;
}

inline unsigned IssueStage::choose(WarpSet ready, Cycle now) {
  if (const WarpSet owed = fair_turns_.owed_among(ready); owed != 0) [[unlikely]] {
    ++forced_;
    return isa::lowest_lane(owed);
  }
  warps_.now = now;
  warps_.ready = ready;
  warps_.waiting_for_memory = needing_memory_ & ~ready;
  return scheduler_->pick(warps_);
}

[[gnu::noinline]] void IssueStage::decline(unsigned choice, WarpSet ready, Cycle now) {
  first_declined_ = std::min(first_declined_, now);
  // A scheduler may rightly wait for a warp that will be ready by itself, however slow memory is.
  const bool awaits_a_warp = (warps_.resident & ~ready & ~warps_.at_barrier) != 0;
  declining_since_ = awaits_a_warp ? now : std::min(declining_since_, now);
  if (choice == no_warp && now - declining_since_ < timeout_) {
    plan_for(awake_ & ~ready, now);
    due_ = std::min(due_, now + retry_cycles);
    return;
  }
  std::string detail =
      choice == no_warp
          ? fmt::format("the warp scheduler has picked no warp for {} cycles",
                        now - declining_since_)
          : fmt::format("the warp scheduler picked warp {}, which is not ready", choice);
  detail += fmt::format("; the ready set is {:#x}", ready);
  throw GuestFault({.kind = HEDDLE_FAULT_POLICY, .detail = std::move(detail)});
}

/// The gap before an issue goes to its operands and then to its pipe, but to the scheduler from
/// when that first declined a warp that was ready.
inline void IssueStage::account_for_issue(const Entry& entry, Cycle now) {
  const Cycle start = std::exchange(accounted_, now + 1);
  const Cycle declined = std::max(start, std::exchange(first_declined_, never));
  const Cycle operands = std::clamp(entry.wait.until(), start, declined);
  const Cycle pipe = std::clamp(state_of(entry.pipe).free_at, operands, declined);
  stall(entry.wait.reason()) += operands - start;
  stall(entry.pipe == Pipe::memory ? Stall::memory_unit_busy : Stall::unit_busy) += pipe - operands;
  if (pipe != now) stall(Stall::throttled) += now - pipe;
  slots_ += now + 1 - start;
}

/// Closes a gap that no issue ends, by what the oldest warp waits for.
void IssueStage::account_for_waiting(Cycle now) {
  const unsigned oldest = warps_.oldest(warps_.resident);
  const Cycle start = std::exchange(accounted_, std::max(now, accounted_));
  const Cycle declined = std::clamp(first_declined_, start, accounted_);
  stall(oldest == no_warp ? Stall::idle : waited_for(oldest)) += declined - start;
  stall(Stall::throttled) += accounted_ - declined;
  slots_ += accounted_ - start;
}

}  // namespace heddle
