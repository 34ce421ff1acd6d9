#pragma once

#include <cstdint>
#include <vector>

#include "heddle/support/launch.hpp"
#include "models/support/sm_shape.hpp"

namespace heddle {

/// The threads of one work-group, or some number that no SM can hold.
std::uint64_t threads_in_group(const heddle_launch& descriptor);

/// Grants work-groups their places in an SM, always the lowest that are free: a group slot, any
/// warp slots whose schedulers have the registers, and one piece of shared memory.
class Room {
 public:
  struct Grant {
    std::vector<unsigned> warp_slots;  ///< empty while its group slot is free
    unsigned warp_registers = 0;
    unsigned shared_offset = 0;
    unsigned shared_bytes = 0;
  };

  explicit Room(const SmShape& shape);

  /// Of an empty SM.
  Occupancy occupancy(const heddle_launch& descriptor) const;
  /// Whether one more work-group does. The launch's `occupancy` must be set.
  bool fits(const Launch& launch) const;

  /// Gives the group slot of a work-group that fits.
  unsigned take(const Launch& launch);
  const Grant& grant(unsigned group_slot) const { return grants_[group_slot]; }
  void give_back(unsigned group_slot);

 private:
  /// What one scheduler has left.
  struct Share {
    unsigned slots = 0;
    unsigned registers = 0;
  };
  struct Gap {
    unsigned offset;
    unsigned bytes;
  };

  unsigned take_shared(unsigned bytes);
  void give_back_shared(Gap freed);

  const SmShape& shape_;
  std::vector<Grant> grants_;  ///< by group slot
  std::vector<bool> slot_is_taken_;
  std::vector<Share> shares_;
  std::vector<Gap> gaps_;  ///< in shared memory, in order
  unsigned free_groups_;
  unsigned free_warps_;
};

}  // namespace heddle
