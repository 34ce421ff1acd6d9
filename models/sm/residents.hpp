#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "heddle/support/setup.hpp"
#include "models/sm/warp.hpp"
#include "models/support/sm_shape.hpp"

namespace heddle {

/// The work-groups and warps that an SM holds, and the values in its registers and shared memory.
class Residents {
 public:
  Residents(const Setup& setup, const SmShape& shape, unsigned sm);

  Occupancy occupancy(const heddle_launch& descriptor) const;

  ResidentLaunch& begin_launch(Launch& launch);
  /// Starts a work-group in a free slot, with its registers and shared memory zeroed.
  WorkGroup& admit(const GroupId& id, Cycle cycle);
  void release(WorkGroup& group, Cycle cycle);
  void end_launch(Cycle cycle);

  std::span<Warp> warps() { return warps_; }
  std::span<WorkGroup> groups() { return groups_; }
  std::span<const WorkGroup> groups() const { return groups_; }
  /// The shared memory that this launch's groups can take together.
  unsigned shared_in_use() const { return groups_.size() * shared_stride_; }

 private:
  struct alignas(isa::row_alignment) Block {
    std::array<std::uint64_t, isa::block_lanes> lanes;
  };

  void start(Warp& warp, isa::LaneMask lanes);
  void make_room_for_registers(Warp& warp);

  const SmShape& shape_;
  std::optional<ResidentLaunch> launch_;
  std::vector<Warp> warps_;
  std::vector<WorkGroup> groups_;
  std::vector<std::vector<Block>> registers_;  ///< by slot; each grows as its warps need
  std::vector<Block> shared_;
  unsigned shared_stride_ = 0;

  Counter groups_run_;
  Counter warp_cycles_;
};

}  // namespace heddle
