#include "models/control/hang_search.hpp"

#include <algorithm>

namespace heddle {
namespace {

// Gathering evidence slows the simulator, so it starts late and lasts a fraction of the run so far.
// That window grows without bound, so a loop of any length is seen in the end.
constexpr Cycle first_look = 16384;
constexpr Cycle window_fraction = 4;

}  // namespace

void HangSearch::restart(Cycle now) {
  began_ = now;
  next_look_ = now + first_look;
  watched_since_.reset();
  saw_progress();
}

void HangSearch::look(Cycle now, Cycle patience, std::span<Dispatch* const> launches) {
  now = std::max(now, next_look_);
  const Cycle age = now - began_;
  const std::optional<sc_core::sc_time> since = std::exchange(watched_since_, {});
  next_look_ = now + (since ? age : age / window_fraction);
  if (!since) {
    for (int sm = 0; sm < units_.size(); ++sm) units_[sm]->watch();
    watched_since_ = sc_core::sc_time_stamp();
    undisturbed_ = true;
    return;
  }

  spinning_ = false;
  const auto is_ending = [](const Dispatch* each) { return each->fault || !each->endings.empty(); };
  if (!undisturbed_ || std::ranges::any_of(launches, is_ending) || !quiet_since_(*since)) return;
  for (Dispatch* const each : launches) {
    if (each->running == 0) continue;
    std::optional<Fault> hang = evidence_against(each->launch);
    spinning_ = hang.has_value();
    if (age >= patience) each->fault = std::move(hang);
    return;
  }
}

std::optional<Fault> HangSearch::evidence_against(const Launch& launch) const {
  std::optional<Fault> hang;
  for (int sm = 0; sm < units_.size(); ++sm) {
    std::optional<Fault> evidence = units_[sm]->evidence_of_hang(launch);
    if (!evidence) return std::nullopt;
    if (!hang && !evidence->sites.empty()) hang = std::move(evidence);
  }
  if (hang) return hang;
  return Fault{.kind = HEDDLE_FAULT_DEADLOCK,
               .detail = "the work distributor waits for a work-group that no SM holds"};
}

}  // namespace heddle
