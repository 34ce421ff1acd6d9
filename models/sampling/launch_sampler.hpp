#pragma once

#include <cstdint>
#include <systemc>
#include <vector>

#include "models/sampling/kernel_history.hpp"
#include "models/sampling/skimmed_counts.hpp"
#include "models/support/compute_unit.hpp"

namespace heddle::sampling {

/// Takes one launch through windows, which are timed, and the gaps between them, which are skimmed:
///
///     warm  measure | skim  pause  skim  pause ... | warm  measure | skim ...
///
/// Skimming takes next to no simulated time. Pauses make up most of what it should have taken, and
/// the rest is paid once the next window has had its say.
class LaunchSampler {
 public:
  struct Card {
    sc_core::sc_port<ComputeUnit, 0>& units;
    const SmShape& shape;
    Counters& counters;
  };
  /// The skimmed part of the launch.
  struct Skimmed {
    double effort = 0;
    double cycles = 0;  ///< that it should take
    Cycle taken = 0;    ///< and has
    double own_variance = 0;
    double shared_error = 0;
    Uncounted counts;
    std::vector<std::uint64_t> issues;  ///< by instruction
  };

  /// Before its first work-group starts.
  LaunchSampler(const Card& card, const Launch& launch, Plan plan);

  Cycle next_step() const { return next_step_; }
  void step(Cycle now);
  /// Another launch is on the SMs too. Their overlap is timed, and is no sample.
  void share(Cycle now);
  /// Once its work-groups have ended.
  Reading finish(Cycle now, bool is_alone);

  Skimmed& skimmed() { return skimmed_; }
  bool was_skimmed_whole() const { return plan_.likeness && !was_timed_; }
  bool was_disturbed() const { return was_disturbed_; }

 private:
  enum class Phase { warming, measuring, skimming };
  /// What the launch's progress so far says of the whole, in effort.
  struct Outlook {
    double total = 0;
    double wave = 0;         ///< of the work-groups that are resident at once; 0 if unknown
    double before_tail = 0;  ///< left until its end should be timed; infinite if it should not
    bool is_uneven = false;  ///< its work-groups, or their warps, differ much in length
  };

  void tell_all(void (ComputeUnit::*change)(double)) const;
  Reading read(Cycle now);
  Outlook look_ahead(const Progress& progress) const;
  void enter(Phase phase, const Reading& reading, Cycle now);

  void begin_window(const Reading& reading, Cycle now, bool is_brief);
  void go_on_timing(Reading reading, Cycle now);
  Sample measure(const Reading& reading, Cycle now) const;
  void end_window(const Reading& reading, Cycle now);
  bool is_starting(const Progress& progress, bool is_as_before) const;
  void cut_window_short(const Reading& reading, Cycle now);

  void begin_gap(const Reading& reading, Cycle now, double effort);
  void go_on_skimming(Reading reading, Cycle now);
  bool has_drifted(const Reading& reading);
  void pause_and_skim(const Progress& progress, Cycle now);
  void add_piece(const Reading& reading);
  void end_gap(const Reading& reading, Cycle now);
  void estimate_gap();

  const Card card_;
  const Launch& launch_;
  const Plan plan_;
  Phase phase_ = Phase::warming;
  Cycle next_step_ = 0;
  bool was_timed_ = false;
  bool was_disturbed_ = false;
  bool uses_dram_ = false;  ///< so much that it matters which work-groups run together
  double bias_ = 0;         ///< the standard error that comes of this window's short start
  double jitter_ = 1;

  Reading start_;  ///< of the phase
  Cycle start_cycle_ = 0;
  Counts start_counts_;
  double warming_effort_ = 0;
  double phase_effort_ = 0;  ///< that measuring or skimming is to take
  double gap_size_ = 0;      ///< against which a gap's pieces and its drift are weighed

  Samples windows_;
  bool has_window_ = false;  ///< until then, `windows_` holds the plan's likeness
  Progress timed_from_;      ///< at the last gap's end
  double pace_ = 1;          ///< cycles for a unit of a work-group's chain, since then

  std::vector<Work> pieces_;  ///< of the gap that has yet to be estimated
  Reading piece_start_;
  double pieces_cycles_ = 0;  ///< by the windows so far
  Cycle pause_start_ = 0;
  Cycle pause_end_ = 0;
  unsigned groups_in_pause_ = 0;
  Cycle paused_ = 0;
  Cycle groups_paused_ = 0;

  Skimmed skimmed_;
};

}  // namespace heddle::sampling
