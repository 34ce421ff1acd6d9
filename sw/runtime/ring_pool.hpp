#pragma once

#include <bit>
#include <cstdint>

#include "heddle/driver/driver.h"

namespace heddle::runtime {

/// The driver's queues of one card. A queue of the program's has one only while it has work there.
class RingPool {
 public:
  /// It is never lent, so that no kernel can hold up the runtime's own copies.
  static constexpr unsigned immediate_ring = 0;

  bool is_empty() const { return free_ == 0; }
  bool runs_low() const { return std::popcount(free_) <= HEDDLE_QUEUES / 2; }

  unsigned take() {
    const unsigned ring = std::countr_zero(free_);
    free_ &= ~bit(ring);
    return ring;
  }
  void give_back(unsigned ring) { free_ |= bit(ring); }

 private:
  static std::uint64_t bit(unsigned ring) { return std::uint64_t{1} << ring; }

  std::uint64_t free_ = bit(HEDDLE_QUEUES) - 1 - bit(immediate_ring);
};

}  // namespace heddle::runtime
