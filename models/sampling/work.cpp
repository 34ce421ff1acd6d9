#include "models/sampling/work.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/support/line_access.hpp"

namespace heddle::sampling {
namespace {

constexpr double instructions_of_a_poll = 6;
constexpr double chain_of_a_trip = 400 / cycles_of_a_chain;  // to DRAM
constexpr double cycles_to_fill_and_drain = 1000;

double square(double value) { return value * value; }

/// As a share of their mean. Values well below `negligible` count as the same.
double difference(double first, double second, double negligible = 0) {
  return first == second ? 0 : std::abs(first - second) / ((first + second) / 2 + negligible);
}

/// What is left of an effort or a chain without the instructions of its polls.
double less_polls(std::uint64_t amount, std::uint64_t polls) {
  return std::max(amount - instructions_of_a_poll * polls, amount / 2.0);
}

/// Conflicts hold up all schedulers, so latencies count for less beside the issue slots. Their
/// count is too rough to scale a size directly.
double slowing_by(double conflicts, const SmShape& shape) {
  return std::hypot(1, conflicts * shape.schedulers);
}

/// `busiest_sm` is the effort that one SM must make, and `chain` what lies one after another.
Work describe(const Reading& first, const Reading& last, double busiest_sm, double chain,
              const SmShape& shape) {
  const Progress &before = first.progress, &after = last.progress;
  const double issue = cycles_of_a_slot * busiest_sm / shape.schedulers;
  const double effort = std::max<double>(after.effort - before.effort, 1);
  const double conflicts = (after.conflicts - before.conflicts) / effort;
  const double latency = cycles_of_a_chain * chain / slowing_by(conflicts, shape);
  Work work{.effort = effort, .size = std::max(1.0, std::hypot(issue, latency))};
  std::ranges::transform(last.mix, first.mix, work.mix.begin(), std::minus{});
  const double instructions = std::accumulate(work.mix.begin(), work.mix.end(), 0.0);
  for (double& share : work.mix) share /= std::max(instructions, 1.0);
  work.lines = effort_of_a_line * (after.lines - before.lines) / work.effort;
  work.conflicts = conflicts;
  work.dram = (after.far_sectors - before.far_sectors) * sector_bytes /
              std::max(after.dram_bytes_per_cycle, 1.0) / work.size;
  work.trips = chain_of_a_trip * (after.far_accesses - before.far_accesses) / effort;
  work.latency_bound = latency / std::max(1.0, latency + issue);
  return work;
}

}  // namespace

Mix mix_of(const Launch& launch) {
  constexpr unsigned neighbours = 8;  // share a place, so that two loops seldom look alike
  Mix mix{};
  for (std::uint32_t index = 0; index < launch.profile.size(); ++index) {
    if (const std::uint64_t issues = launch.profile[index].issues; issues != 0) {
      constexpr std::uint32_t golden_ratio = 0x9E3779B9;
      mix[std::uint64_t{index / neighbours * golden_ratio} * mix.size() >> 32U] += issues;
    }
  }
  return mix;
}

std::uint64_t groups_in(const Launch& launch) {
  const auto& count = launch.descriptor.group_count;
  return std::uint64_t{count[0]} * count[1] * count[2];
}

double waves_in(const Launch& launch, const SmShape& shape) {
  return static_cast<double>(groups_in(launch)) / (shape.count * launch.occupancy.groups);
}

Work Work::between(const Reading& first, const Reading& last, const SmShape& shape) {
  const Progress &before = first.progress, &after = last.progress;
  const double stays = static_cast<double>(after.group_cycles) - before.group_cycles;
  const double groups = std::max<double>(
      1, last.cycle > first.cycle ? stays / (last.cycle - first.cycle) : after.groups);
  const std::uint64_t polls = after.polls - before.polls;
  const double sms = std::min<double>(groups, shape.count);
  Work work = describe(first, last, less_polls(after.effort - before.effort, polls) / sms,
                       less_polls(after.chains - before.chains, polls) / groups, shape);
  work.busy_sms = sms;
  return work;
}

Work Work::of_launch(const Launch& launch, const Reading& done, const SmShape& shape) {
  const Progress& progress = done.progress;
  const double known = std::max<double>(progress.groups_ended, 1);
  const double groups = groups_in(launch);
  const double waves = std::ceil(waves_in(launch, shape));
  const double effort = less_polls(progress.effort, progress.polls) / known;
  const double chain = less_polls(progress.chains, progress.polls) / known;
  // The longest work-group starts at once, or on average half way.
  const double straggling =
      (progress.longest_chain - progress.chains / known) / (waves > 1 ? 2 : 1);
  Work work = describe({}, done, std::ceil(groups / shape.count) * effort,
                       waves * chain + straggling, shape);
  const double scale = groups / known;
  work.effort *= scale;
  const double ends = cycles_to_fill_and_drain / slowing_by(work.conflicts, shape);
  work.dram *= scale * work.size / (work.size + ends);
  work.size += ends;
  work.footprint = progress.footprint.value() * scale;
  return work;
}

double distance_of_accesses(const Work& first, const Work& second) {
  return 0.7 * std::sqrt(square(difference(first.lines, second.lines, 0.1)) +
                         square(difference(first.conflicts, second.conflicts, 0.3)) +
                         square(difference(first.dram, second.dram, 0.5)));
}

double distance(const Work& first, const Work& second) {
  double moved = 0;
  for (unsigned index = 0; index < first.mix.size(); ++index) {
    moved += square(first.mix[index] - second.mix[index]) / 2;
  }
  double sum = square(0.8) * moved + square(distance_of_accesses(first, second)) +
               square(first.latency_bound - second.latency_bound);
  if (first.busy_sms != 0 && second.busy_sms != 0) {
    sum += square(0.4 * difference(first.busy_sms, second.busy_sms));
  }
  // Trips come in bursts, so only those of whole launches compare.
  if (first.footprint != 0 && second.footprint != 0) {
    sum += square(0.2 * difference(first.size, second.size)) +
           square(0.7 * difference(first.trips, second.trips, 0.5)) +
           square(0.1 * difference(first.footprint, second.footprint));
  }
  return std::sqrt(sum);
}

}  // namespace heddle::sampling
