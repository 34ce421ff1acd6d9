#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "models/sm/warp.hpp"

namespace heddle {

/// How fast an SM's warps went when they were last timed, by their order of age. A scheduler that
/// favours the old ends a launch with only the young left, and skimming must lead to the same end.
class WarpSpeeds {
 public:
  /// For those of a work-group's warps that have not ended. An average warp has 1.
  struct Row {
    std::span<const double> known;

    double operator[](std::size_t place) const {
      return known.empty() ? 1 : known[std::min(place, known.size() - 1)];
    }
  };

  WarpSpeeds(unsigned warp_slots, unsigned seed) : at_start_(warp_slots), random_(seed + 1) {}

  void start_timing(std::span<const WorkGroup> groups, Cycle cycle);
  /// `pace` is the cycles that an average warp has taken for a unit of its chain.
  void stop_timing(std::span<const WorkGroup> groups, Cycle cycle, double pace);

  Row of(const WorkGroup& group, std::span<const WorkGroup> groups) const;
  /// What chance adds to the time of that much of a work-group's chain, or takes off. Timed
  /// work-groups drift apart so, and come to share fewer lines and rows.
  double luck_in(double chain);

 private:
  void measure_wandering(std::span<const WorkGroup> groups, Cycle cycle, double pace);

  Cycle since_ = 0;
  Cycle ranked_until_ = 0;               ///< work-groups that start later count as average
  std::vector<std::uint64_t> at_start_;  ///< each slot's chain
  std::vector<double> by_rank_;          ///< empty if all count as equal
  double wandering_ = 0;                 ///< the variance that a unit of chain adds to its time
  std::minstd_rand random_;
};

}  // namespace heddle
