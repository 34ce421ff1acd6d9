#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <span>
#include <vector>

#include "heddle/support/setup.hpp"
#include "models/sm/room.hpp"
#include "models/sm/warp.hpp"
#include "models/support/sm_shape.hpp"

namespace heddle {

/// The launches, work-groups and warps that an SM holds, and the values in its registers and shared
/// memory.
class Residents {
 public:
  Residents(const Setup& setup, const SmShape& shape, unsigned sm);

  const Room& room() const { return room_; }

  ResidentLaunch& begin_launch(Launch& launch);
  /// Null unless it has begun and has not ended.
  ResidentLaunch* find(const Launch& launch);
  /// Starts a work-group that fits, with its registers and shared memory zeroed.
  WorkGroup& admit(ResidentLaunch& launch, const GroupId& id, Cycle cycle);
  void release(WorkGroup& group, Cycle cycle);
  void end_launch(ResidentLaunch& launch);
  /// Gives each warp slot a new instance of the divergence mechanism.
  void renew_mechanisms(const Setup& setup);

  /// The oldest first.
  std::list<ResidentLaunch>& launches() { return launches_; }
  std::span<Warp> warps() { return warps_; }
  /// Every group slot that the present launches have used.
  std::span<WorkGroup> groups() { return {groups_.data(), slots_used_}; }

 private:
  struct alignas(isa::row_alignment) Block {
    std::array<std::uint64_t, isa::block_lanes> lanes;
  };

  static void start(Warp& warp, isa::LaneMask lanes);

  const SmShape& shape_;
  Room room_;
  std::list<ResidentLaunch> launches_;
  std::vector<Warp> warps_;
  std::vector<WorkGroup> groups_;
  std::vector<std::vector<Warp*>> members_;  ///< by group slot
  std::size_t slots_used_ = 0;
  std::vector<Block> shared_;  ///< empty until a launch has some

  Counter groups_run_;
  Counter warp_cycles_;
};

}  // namespace heddle
