#pragma once

#include <algorithm>
#include <vector>

#include "heddle/support/config.hpp"
#include "heddle/support/cycle.hpp"

namespace heddle {

/// One scheduler's accesses that have issued and wait for the load/store unit, so that their warps
/// can go on. An RTX A6000 holds five (Huerta et al., "Analyzing Modern NVIDIA GPU cores", 2025).
class AccessQueue {
 public:
  explicit AccessQueue(Config& config)
      : starts_(config.integer("lsu.queue", 5, {1, 64}, "instructions",
                               "Accesses of one scheduler that can wait for the load/store unit")) {
  }

  /// Adds an access that will leave at `start`.
  void push(Cycle start) {
    starts_[oldest_] = start;
    oldest_ = oldest_ + 1 == starts_.size() ? 0 : oldest_ + 1;
  }
  Cycle has_room_at() const { return starts_[oldest_]; }
  void clear() { std::ranges::fill(starts_, 0); }

 private:
  std::vector<Cycle> starts_;
  unsigned oldest_ = 0;
};

}  // namespace heddle
