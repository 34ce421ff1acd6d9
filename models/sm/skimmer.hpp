#pragma once

#include <cstdint>
#include <vector>

#include "models/sm/runner.hpp"
#include "models/sm/warp_speeds.hpp"

namespace heddle {

/// Runs work-groups with no time model. A warp's chain takes less time than it truly would. That
/// only keeps work-groups in their order; pauses make up the rest.
class Skimmer {
 public:
  Skimmer(Core& core, WarpSpeeds& speeds);

  void take_on(WorkGroup& group, Cycle cycle);
  /// Does what is due at `now`, and gives the cycle at which more is.
  Cycle run(Cycle now);
  void pause(Cycle now, Cycle cycles);
  void drop(const ResidentLaunch& launch);

  /// It stops at an access that crosses the link or lacks pages, since those take real time.
  bool has_stopped() const { return has_stopped_; }
  bool awaits_host() const { return awaited_by_ != nullptr; }
  /// Gives up the work-groups that have work left. The others leave in their time, which `pace`
  /// stretches to the true one, so that their successors do not all start at once.
  std::vector<WorkGroup*> give_up(Cycle now, double pace);

 private:
  struct Tenancy {
    Cycle due = never;  ///< never unless the work-group is here
    bool is_under_way = false;
    bool leaves_barrier = false;
  };
  struct Turn {
    Warp* warp;
    std::uint64_t start;  ///< of its chain
    std::uint64_t end;
  };
  struct Meter;

  void run_stretch(WorkGroup& group, Cycle now);
  double plan_turns(WorkGroup& group);
  bool take_turns(WorkGroup& group, Cycle now);
  bool run_warp(Warp& warp, std::uint64_t most, bool leaves_barrier, Cycle now);
  void stop_at(Warp& warp, const isa::Instruction& access, Cycle now);

  Core& core_;
  WarpSpeeds& speeds_;
  std::vector<Tenancy> tenancies_;  ///< by group slot
  std::vector<Turn> turns_;         ///< of the present stretch
  Cycle pause_end_ = 0;
  bool has_stopped_ = false;
  const ResidentLaunch* awaited_by_ = nullptr;
};

}  // namespace heddle
