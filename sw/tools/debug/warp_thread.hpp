#pragma once

#include <optional>
#include <string>

#include "models/sm/sm.hpp"
#include "models/sm/warp.hpp"
#include "sw/tools/debug/common_memory.hpp"
#include "sw/tools/debug/target.hpp"

namespace heddle::gdb {

/// What is counted over all cards.
struct Census {
  std::uint64_t next_thread;
  std::uint64_t launches_started = 0;
  unsigned launches_running = 0;
};

/// One warp of one work-group, as a thread. It outlives the warp, whose slot passes on to another.
class WarpThread final : public Thread {
 public:
  struct Facts {
    const CommonMemory& memory;
    unsigned warp_size;
    const Census& census;
    std::optional<unsigned> card;  ///< if there are several
    std::uint64_t launch_number;
    std::uint64_t group_number;  ///< not 0, and no other work-group's
  };

  WarpThread(std::uint64_t number, Sm& sm, Warp& warp, const Facts& facts);

  /// Whether its slot still holds the same warp.
  bool is_resident() const {
    return !over_ && warp_.launch == resident_ && warp_.group->id == group_;
  }
  bool belongs_to(const Launch& launch) const { return &launch == launch_; }
  /// The launch has ended.
  void retire() { over_ = true; }
  /// Shows waiting lanes at the instruction that holds them, since they will never get past it.
  void freeze() { frozen_ = true; }
  /// A line for each set of lanes that stand together.
  std::string describe_lanes() const;

  std::string name() const override;
  std::string state() const override;
  isa::LaneMask live_lanes() const override { return is_resident() ? warp_.paths.live() : 0; }
  isa::LaneMask running_lanes() const override { return warp_.paths.active() & live_lanes(); }
  bool waits() const override { return is_blocked(isa::lane_bit(lane)); }

  std::uint64_t pc() const override;
  std::uint64_t running_pc() const override { return warp_.paths.pc(); }
  std::uint64_t x(unsigned number) const override;
  std::optional<std::uint64_t> csr(unsigned number) const override;
  bool set_x(unsigned number, std::uint64_t value) override;
  bool access(Direction direction, std::uint64_t address, std::span<std::byte> bytes) override;
  std::uint64_t memory_at(std::uint64_t address) const override;

 private:
  bool access_registers(Direction direction, std::uint64_t offset, std::span<std::byte> bytes);
  bool is_blocked(isa::LaneMask lanes) const;
  const char* state_of(isa::LaneMask lanes) const;
  std::uint64_t local_id(unsigned axis) const;

  Sm& sm_;
  Warp& warp_;
  // Only to compare with: both may be gone.
  const ResidentLaunch* const resident_;
  const Launch* const launch_;
  const heddle_launch descriptor_;
  const GroupId group_;
  const unsigned index_;
  const Facts facts_;
  bool over_ = false;
  bool frozen_ = false;
};

}  // namespace heddle::gdb
