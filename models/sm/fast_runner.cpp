#include "models/sm/fast_runner.hpp"

#include <algorithm>

#include "models/sm/slice.hpp"

namespace heddle {
namespace {

// Long enough to hide the cost of changing warps; short enough that no warp is kept waiting long.
constexpr unsigned slice_instructions = 1024;
constexpr unsigned stretch_instructions = 32 * slice_instructions;

}  // namespace

/// Follows the chain of one warp through a slice, and counts its accesses.
class FastRunner::Meter {
 public:
  /// `offset` turns a cycle of the warp's chain into the SM's.
  Meter(FastRunner& runner, Slot& slot, Cycle offset)
      : core_(runner.core_),
        estimate_(runner.estimate_),
        latencies_(runner.latencies_.data()),
        slot_(slot),
        offset_(offset) {}

  /// Whether the warp waits for the host, a page or other lanes, or spins on a lock.
  bool has_given_way() const { return has_given_way_; }

  void computed(const isa::Step& step) const {
    slot_.chain.write(step.rd, slot_.chain.issue(step) + latency_of(step));
  }
  void steered(const Warp& warp, const isa::Step& step) const {
    const Cycle cycle = slot_.chain.issue(step);
    if (step.kind <= isa::Kind::jump || warp.paths.uses_priorities()) {
      slot_.chain.next = cycle + latency_of(step);
    }
  }
  Cycle issue(const isa::Step& step) {
    cycle_ = slot_.chain.issue(step);
    return cycle_ + offset_;
  }
  bool wants_reach(const isa::Step& step) const {
    return estimate_.measures(step) || core_.warming.follows_fast_mode();
  }
  bool moved(const isa::Step& step, bool in_vram) const {
    slot_.chain.write_all(step, cycle_ + estimate_.repeat(step));
    return !awaits_others(in_vram);
  }
  bool accessed(Warp& warp, const isa::Step& step, const Reach& reach);
  bool executed(const Warp& warp, const isa::Step& step) const {
    const Cycle done = cycle_ + latency_of(step);
    slot_.chain.write(step.rd, done);
    if (holds_warp(*step.instruction, warp.paths.uses_priorities())) {
      slot_.chain.next = done;
    } else if (step.kind == isa::Kind::shuffle) {
      estimate_.count_shuffle();
      slot_.chain.write(step.rd, cycle_ + core_.commons.shared_banks.latency());
    } else if (step.kind == isa::Kind::matrix) {
      finish_matrix(step);
    }
    // The last warp at a barrier stops too, or the others would seem to wait for all that it does.
    return step.kind != isa::Kind::barrier;
  }

 private:
  Cycle latency_of(const isa::Step& step) const {
    return latencies_[static_cast<unsigned>(step.work)];
  }
  /// On a real card the other warps leave a barrier while this one waits for VRAM, and many
  /// programs that lack a second barrier rely on that.
  bool awaits_others(bool in_vram) const {
    return slot_.follows_barrier && in_vram && std::exchange(slot_.follows_barrier, false);
  }
  void finish_matrix(const isa::Step& step) const;

  Core& core_;
  TimeEstimate& estimate_;
  const Cycle* const latencies_;
  Slot& slot_;
  const Cycle offset_;
  Cycle cycle_ = 0;  ///< of the last issue()
  bool has_given_way_ = false;
};

[[gnu::noinline]] bool FastRunner::Meter::accessed(Warp& warp, const isa::Step& step,
                                                   const Reach& reach) {
  if (core_.warming.follows_fast_mode()) [[unlikely]] {
    core_.warming.note(warp, *step.instruction, reach);
  }
  TimeEstimate::Chain& chain = slot_.chain;
  Cycle cycle = cycle_;
  if (step.work == isa::Work::texture) [[unlikely]] {
    cycle = chain.await_listed(*step.instruction) + estimate_.count_texture();
  }
  if (reach.absent == 0) [[likely]] {
    chain.write_all(step, cycle + estimate_.latency_of(warp, step, reach));
  } else {
    core_.parked.park(warp, reach);
    slot_.is_parked = true;
  }
  if (reach.host != 0) [[unlikely]] {
    const Cycle sent = std::max(cycle + offset_, core_.clock.now());
    const Cycle done = core_.host.send(warp, *step.instruction, reach, sent);
    slot_.awaits_host = done == never;
    if (!slot_.awaits_host) chain.write_all(step, cycle + done - sent);
  }
  has_given_way_ = slot_.waits() || reach.spun || warp.paths.active() == 0;
  return !has_given_way_ && !awaits_others(reach.vram != 0);
}

[[gnu::noinline]] void FastRunner::Meter::finish_matrix(const isa::Step& step) const {
  const isa::Instruction& instruction = *step.instruction;
  const unsigned latency = step.work == isa::Work::tensor
                               ? core_.commons.tensor.interval_of(instruction, isa::lane_bit(0)) +
                                     core_.commons.tensor.latency()
                               : core_.units[step.work].latency;
  slot_.chain.write_all(step, slot_.chain.await_listed(instruction) + latency);
}

FastRunner::FastRunner(Core& core)
    : core_(core), estimate_(core), slots_(core.shape.warps), tenancies_(core.shape.groups) {
  for (unsigned work = 0; work < isa::work_count; ++work) {
    latencies_[work] = core.units[static_cast<isa::Work>(work)].latency;
  }
}

void FastRunner::begin_launch(Cycle /*cycle*/) {
  if (core_.residents.launches().size() == 1) estimate_.restart();
}

void FastRunner::drop(const ResidentLaunch& launch, Cycle /*cycle*/) {
  estimate_.forget(launch);
  for (const WorkGroup& group : core_.residents.groups()) {
    if (group.belongs_to(launch)) tenancies_[group.slot] = {};
  }
}

void FastRunner::start_group(WorkGroup& group) {
  tenancies_[group.slot] = {.due = group.started};
  for (const Warp& warp : group.warps) {
    Slot& slot = slots_[warp.slot];
    slot.awaits_host = slot.is_parked = slot.follows_barrier = false;
    slot.chain.restart(warp.rows);
  }
}

Cycle FastRunner::run(Cycle now) {
  const auto resume = [&](const Warp& warp, Cycle cycle) {
    Cycle& due = tenancies_[warp.group->slot].due;
    if (due == never) due = cycle;
  };
  core_.tickets.collect([&](const Ticket& ticket) {
    slots_[ticket.warp->slot].awaits_host = false;
    resume(*ticket.warp, std::max(now, ticket.done));
  });
  for (const Warp* warp : core_.parked.take_replays()) {
    slots_[warp->slot].is_parked = false;
    resume(*warp, now);
  }

  Cycle next = never;
  for (WorkGroup& group : core_.residents.groups()) {
    Cycle& due = tenancies_[group.slot].due;
    if (due <= now) {
      due = never;
      if (group.running_warps != 0) {
        try_stretch(group, now);
      } else {
        core_.group_finished(group, now);
      }
    }
    next = std::min(next, due);
  }
  return next;
}

void FastRunner::try_stretch(WorkGroup& group, Cycle now) {
  core_.setup.counters.charge(group.launch->number);
  try {
    run_stretch(group, now);
  } catch (const GuestFault& found) {
    core_.executor.settle_counts();
    core_.halt(*group.launch, found.fault, now);
  }
}

void FastRunner::run_stretch(WorkGroup& group, Cycle now) {
  estimate_.begin_stretch(*group.launch);
  Tenancy& tenancy = tenancies_[group.slot];
  const Cycle offset = now - tenancy.chain_end;
  unsigned spent = 0;
  for (unsigned passed = 0; passed < group.warps.size() && spent < stretch_instructions;) {
    Warp& warp = group.warps[tenancy.next_warp];
    if (++tenancy.next_warp == group.warps.size()) tenancy.next_warp = 0;
    if (warp.paths.active() == 0 || slots_[warp.slot].waits()) {
      ++passed;
      continue;
    }
    passed = 0;
    const unsigned barriers_passed = group.barriers_passed;
    spent += take_turn(warp, offset);
    if (group.barriers_passed == barriers_passed) continue;
    const Cycle met = longest_chain(group);
    for (const Warp& other : group.warps) {
      slots_[other.slot].chain.next = met;
      slots_[other.slot].follows_barrier = true;
    }
  }
  if (spent == 0) return;
  core_.executor.settle_counts();
  const Cycle chain_start = std::exchange(tenancy.chain_end, longest_chain(group));
  tenancy.due = estimate_.end_of_stretch(now, tenancy.chain_end - chain_start);
}

/// Returns the instructions to charge.
[[gnu::noinline]] unsigned FastRunner::take_turn(Warp& warp, Cycle offset) {
  Meter meter(*this, slots_[warp.slot], offset);
  const unsigned ran = run_slice(core_, warp, slice_instructions, meter);
  return meter.has_given_way() ? slice_instructions : ran;
}

Cycle FastRunner::longest_chain(const WorkGroup& group) const {
  Cycle longest = 0;
  for (const Warp& warp : group.warps) longest = std::max(longest, slots_[warp.slot].chain.next);
  return longest;
}

}  // namespace heddle
