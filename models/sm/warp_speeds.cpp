#include "models/sm/warp_speeds.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace heddle {
namespace {

/// Speeds that differ by more are taken to be the scheduler's doing.
constexpr double by_chance = 0.12;

bool is_older(const WorkGroup& first, const WorkGroup& second) {
  return std::tie(first.started, first.slot) < std::tie(second.started, second.slot);
}

unsigned live_warps_before(const WorkGroup& group, std::span<const WorkGroup> groups) {
  unsigned count = 0;
  for (const WorkGroup& other : groups) {
    if (!other.resident || !is_older(other, group)) continue;
    for (const Warp& warp : other.warps) count += warp.ended() ? 0 : 1;
  }
  return count;
}

}  // namespace

void WarpSpeeds::start_timing(std::span<const WorkGroup> groups, Cycle cycle) {
  since_ = cycle;
  by_rank_.clear();
  std::ranges::fill(at_start_, 0);
  for (const WorkGroup& group : groups) {
    if (!group.resident) continue;
    for (const Warp& warp : group.warps) at_start_[warp.slot] = warp.issued;
  }
}

void WarpSpeeds::stop_timing(std::span<const WorkGroup> groups, Cycle cycle, double pace) {
  constexpr double slowest = 1.0 / 32, fastest = 16;
  by_rank_.clear();
  wandering_ = 0;
  if (cycle <= since_) return;
  measure_wandering(groups, cycle, pace);
  unsigned old = 0, young = 0;
  for (const WorkGroup& group : groups) {
    if (group.resident) ++(group.started <= since_ + 1 ? old : young);
  }
  // Work-groups that come and go within a window find their own order in the next.
  ranked_until_ = old > young ? never : since_ + 1;
  const Cycle measured_until = std::min(ranked_until_, since_ + (cycle - since_) / 2);
  for (const WorkGroup& group : groups) {
    if (!group.resident || group.started > measured_until) continue;
    unsigned rank = live_warps_before(group, groups);
    for (const Warp& warp : group.warps) {
      if (warp.ended()) continue;
      const std::uint64_t chain = warp.issued - (group.started > since_ ? 0 : at_start_[warp.slot]);
      const double speed = pace * chain / (cycle - std::max(since_, group.started));
      by_rank_.resize(std::max<std::size_t>(by_rank_.size(), rank + 1));
      by_rank_[rank++] = std::abs(speed - 1) < by_chance ? 1 : std::clamp(speed, slowest, fastest);
    }
  }
}

void WarpSpeeds::measure_wandering(std::span<const WorkGroup> groups, Cycle cycle, double pace) {
  double squares = 0, chains = 0;
  for (const WorkGroup& group : groups) {
    if (!group.resident || group.started >= cycle) continue;
    std::uint64_t start = 0, end = 0;
    for (const Warp& warp : group.warps) {
      start = std::max(start, group.started > since_ ? 0 : at_start_[warp.slot]);
      end = std::max(end, warp.issued);
    }
    const double expected = (cycle - std::max(since_, group.started)) / pace;
    const double ahead = std::min(std::abs(end - start - expected), by_chance * expected);
    squares += ahead * ahead;
    chains += expected;
  }
  if (chains != 0) wandering_ = squares / chains;
}

double WarpSpeeds::luck_in(double chain) {
  const double width = std::min(std::sqrt(3 * wandering_ * chain), chain);
  return width * (2.0 * random_() / std::minstd_rand::max() - 1);
}

WarpSpeeds::Row WarpSpeeds::of(const WorkGroup& group, std::span<const WorkGroup> groups) const {
  if (by_rank_.empty() || group.started > ranked_until_) return {};
  const std::size_t rank = live_warps_before(group, groups);
  return {std::span(by_rank_).subspan(std::min(rank, by_rank_.size() - 1))};
}

}  // namespace heddle
