#include "models/sampling/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "models/isa/host_float_mode.hpp"
#include "models/sampling/budget.hpp"

namespace heddle::sampling {

void Sampler::begin(const Launch& launch) {
  if (launch.mode != Mode::sampled) return;
  const isa::HostFloatMode float_mode;
  const bool is_alone = open_.empty();
  for (auto& [number, other] : open_) other.sampler.share(launch.first_cycle);
  Kernel& kernel = kernels_[{launch.descriptor.entry, launch.code->size()}];
  const double spare = budget::first_effort + 2 * budget::share() * effort_ - timed_effort_;
  Plan plan = kernel.history.plan(launch, spare, card_.shape);
  if (!is_alone) plan.likeness.reset();
  Open& open =
      open_.emplace(launch.number, Open{kernel, {card_, launch, std::move(plan)}}).first->second;
  if (!is_alone) open.sampler.share(launch.first_cycle);
}

Cycle Sampler::step(Cycle now) {
  if (open_.size() != 1) return never;
  LaunchSampler& sampler = open_.begin()->second.sampler;
  if (sampler.next_step() <= now) {
    const isa::HostFloatMode float_mode;
    sampler.step(now);
  }
  return sampler.next_step();
}

void Sampler::forget() {
  kernels_.clear();
  effort_ = timed_effort_ = 0;
}

Sampler::Open* Sampler::unfinished(const Launch& launch) {
  const auto found = open_.find(launch.number);
  return found == open_.end() || found->second.done ? nullptr : &found->second;
}

void Sampler::finish(Launch& launch, Cycle now) {
  Open* const open = unfinished(launch);
  if (open == nullptr) return;
  const isa::HostFloatMode float_mode;
  const Reading& done = open->done.emplace(open->sampler.finish(now, open_.size() == 1));
  open->is_whole = true;
  LaunchSampler::Skimmed& skimmed = open->sampler.skimmed();
  if (open->sampler.was_skimmed_whole()) {
    skimmed.counts.expected.clear();
    const Samples::Guess guess = open->kernel.history.estimate(
        Work::of_launch(launch, done, card_.shape), skimmed.counts.expected);
    const double own_error = guess.own_error * guess.cycles;
    skimmed.cycles = guess.cycles;
    skimmed.own_variance = own_error * own_error;
    skimmed.shared_error = guess.shared_error() * guess.cycles;
  }
  const Cycle owed = std::max(skimmed.cycles - skimmed.taken, 0.0);
  skimmed.taken += owed;
  launch.last_cycle += owed;
}

void Sampler::cut_short(Launch& launch, Cycle now) {
  if (Open* const open = unfinished(launch)) {
    const isa::HostFloatMode float_mode;
    open->done = open->sampler.finish(now, false);
  }
}

/// A launch that had the card to itself has all the issue slots of its time.
std::uint64_t Sampler::empty_slots_to_add(const Launch& launch, LaunchSampler& sampler) const {
  card_.counters.settle();
  const auto [cycles, used] =
      sampler.was_disturbed()
          ? std::pair{sampler.skimmed().taken, launch.estimate.instructions}
          : std::pair{launch.last_cycle - launch.first_cycle, launch.counters["sm.issue_slots"]};
  const std::uint64_t slots = cycles * card_.shape.count * card_.shape.schedulers;
  return slots - std::min(slots, used);
}

void Sampler::end(Launch& launch, Cycle now) {
  const auto node = open_.extract(launch.number);
  if (node.empty()) return;
  const isa::HostFloatMode float_mode;
  Open& open = node.mapped();
  LaunchSampler::Skimmed& skimmed = open.sampler.skimmed();
  Estimate& estimate = launch.estimate;
  estimate.own_error = std::sqrt(skimmed.own_variance);
  estimate.shared_error =
      skimmed.shared_error + std::floor(std::abs(skimmed.taken - skimmed.cycles));
  if (timed_effort_ < effort_) {
    // What is timed after skimming meets caches and DRAM in a slightly other state.
    constexpr double error_of_warming = 0.003;
    estimate.shared_error +=
        error_of_warming * (launch.last_cycle - launch.first_cycle - skimmed.taken);
  }
  if (estimate.instructions != 0) {
    skimmed.counts.charge(launch, card_.counters, empty_slots_to_add(launch, open.sampler));
  }
  open.kernel.rates.complete(launch, skimmed.issues);
  for (auto& [number, other] : open_) other.sampler.share(now);
  if (!open.is_whole || !open.done) return;

  const Work work = Work::of_launch(launch, *open.done, card_.shape);
  const double cycles = launch.last_cycle - launch.first_cycle;
  std::optional<Sample> sample;
  if (!open.sampler.was_skimmed_whole() && !open.sampler.was_disturbed() && cycles != 0) {
    sample = {work, cycles, counts_of(launch, card_.counters),
              (estimate.own_error + estimate.shared_error) / cycles};
  }
  const double timed = work.effort - skimmed.effort;
  open.kernel.history.note(launch, *open.done, work, timed, std::move(sample));
  effort_ += work.effort;
  timed_effort_ += timed;
}

}  // namespace heddle::sampling
