#pragma once

#include <array>
#include <cstdint>

#include "heddle/support/launch.hpp"
#include "models/support/progress.hpp"
#include "models/support/sm_shape.hpp"

namespace heddle::sampling {

// These only shape a Work's size. Samples give the scale, so nothing hangs on their exact values.
/// For a unit of effort, when a scheduler has many warps.
inline constexpr double cycles_of_a_slot = 2;
/// For a unit of the chain of a warp that is alone.
inline constexpr double cycles_of_a_chain = 5;

/// Warp instructions, hashed by their place in the code.
using Mix = std::array<double, 32>;
Mix mix_of(const Launch& launch);

/// A launch at one moment.
struct Reading {
  Progress progress;
  Mix mix{};
  Cycle cycle = 0;  ///< without the pauses in which skimmed work is paid for
};

/// A launch, or a stretch of one, as sampled mode compares it with others. Nothing in it depends on
/// whether it was timed.
struct Work {
  static Work between(const Reading& first, const Reading& last, const SmShape& shape);
  /// Of a launch that would do what `done` has, in each of its work-groups.
  static Work of_launch(const Launch& launch, const Reading& done, const SmShape& shape);

  double effort = 0;
  /// A rough guess at its cycles. Work that is alike takes time in proportion to this.
  double size = 0;

  Mix mix{};                 ///< adds up to 1
  double lines = 0;          ///< their share of the effort
  double conflicts = 0;      ///< for each unit of effort
  double dram = 0;           ///< its cycles over `size`
  double trips = 0;          ///< what waiting for DRAM would add to its chains, over its effort
  double latency_bound = 0;  ///< near 1 if there are too few warps to fill the issue slots
  double busy_sms = 0;       ///< 0 if it is a whole launch
  double footprint = 0;      ///< 0 unless it is a whole launch
};

/// 0 for work that is alike. Time for its size seldom differs by a larger share than this.
double distance(const Work& first, const Work& second);
/// Without what differs between a whole launch and its beginning.
double distance_of_accesses(const Work& first, const Work& second);

std::uint64_t groups_in(const Launch& launch);
/// How many times over its work-groups fill the SMs.
double waves_in(const Launch& launch, const SmShape& shape);

}  // namespace heddle::sampling
