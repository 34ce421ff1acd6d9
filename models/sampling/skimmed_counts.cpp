#include "models/sampling/skimmed_counts.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

namespace heddle::sampling {
namespace {

/// Those that are counted with or without a pipeline, and the issue slots.
bool needs_no_estimate(std::string_view name) {
  return (name.starts_with("sm.") && name != "sm.forced_turns") || name.starts_with("dispatch.") ||
         name.starts_with("divergence.") || name.starts_with("tensor.");
}

}  // namespace

Counts counts_of(const Launch& launch, Counters& counters) {
  counters.settle();
  return {launch.counters.values().begin(), launch.counters.values().end()};
}

void Uncounted::charge(const Launch& launch, Counters& counters, std::uint64_t empty_slots) const {
  const auto add = [&](const std::string& name, std::uint64_t amount) {
    const Counters::Entry entry = counters.entries().at(name);
    Counter(counters, name, entry.unit, entry.meaning).add_for(launch.number, amount);
  };
  std::vector<std::pair<const std::string*, double>> stalls;
  double all_stalls = 0;
  std::size_t index = 0;
  for (const auto& [name, entry] : counters.entries()) {
    const double wanted = expected[index], had = counted[index];
    ++index;
    if (wanted <= 0 || needs_no_estimate(name)) continue;
    if (name.starts_with("stall.")) {
      stalls.emplace_back(&name, wanted);
      all_stalls += wanted;
    } else if (had < wanted / 2) {  // more shows that a policy counts it as instructions execute
      add(name, std::llround(wanted - had));
    }
  }

  std::uint64_t given = 0;
  double passed = 0;
  for (const auto& [name, wanted] : stalls) {
    passed += wanted;
    const std::uint64_t due = std::llround(empty_slots * (passed / all_stalls));
    add(*name, due - std::exchange(given, due));
  }
  add("sm.issue_slots", given);
}

void InstructionRates::complete(Launch& launch, const std::vector<std::uint64_t>& skimmed) {
  for (std::uint32_t index = 0; index < launch.profile.size(); ++index) {
    InstructionProfile& entry = launch.profile[index];
    if (entry.issues == 0) continue;
    const std::uint64_t untimed = skimmed.empty() ? 0 : skimmed[index];
    InstructionProfile& rate = timed_[index];
    if (entry.issues > untimed) {
      // Earlier launches fade, since their data may have been different.
      rate.issues = rate.issues / 2 + entry.issues - untimed;
      rate.cycles = rate.cycles / 2 + entry.cycles;
      rate.conflicts = rate.conflicts / 2 + entry.conflicts;
    }
    if (rate.issues == 0) continue;
    const double scale = static_cast<double>(untimed) / rate.issues;
    entry.cycles += std::llround(scale * rate.cycles);
    entry.conflicts += std::llround(scale * rate.conflicts);
  }
}

}  // namespace heddle::sampling
