#pragma once

#include "models/sm/pipeline.hpp"
#include "models/sm/skimmer.hpp"
#include "models/support/progress.hpp"

namespace heddle {

/// Sampled mode: passes an SM's work-groups between its pipeline and a skimmer, wherever their
/// warps stand. It does so in the SM's own process, between cycles.
class SampledRunner final : public Runner {
 public:
  SampledRunner(Core& core, Pipeline& pipeline) : core_(core), pipeline_(pipeline) {}

  void begin_launch(Cycle cycle) override;
  void start_group(WorkGroup& group) override;
  Cycle run(Cycle now) override;
  void drop(const ResidentLaunch& launch, Cycle cycle) override;
  void end_launch(Cycle cycle) override;

  // As ComputeUnit's.
  void skim(double pace) { ask(true, pace); }
  void time(double pace) { ask(false, pace); }
  void pause(Cycle now, Cycle cycles) { skimmer_.pause(now, cycles); }
  void add_progress(const ResidentLaunch& launch, Cycle now, Progress& sum);
  /// Keeps the progress of a work-group that leaves.
  static void note_end(const WorkGroup& group, Cycle cycle);

 private:
  void ask(bool to_skim, double pace);
  bool awaits_outside() const;
  void start_skimming(Cycle now);
  void start_timing(Cycle now);

  Core& core_;
  Pipeline& pipeline_;
  WarpSpeeds speeds_{core_.shape.warps, core_.index};
  Skimmer skimmer_{core_, speeds_};
  bool skims_ = false;
  bool should_skim_ = false;
  double pace_ = 1;
};

}  // namespace heddle
