#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/sm/hang_watch.hpp"
#include "models/sm/reach.hpp"
#include "models/sm/warp.hpp"

namespace heddle {

/// A run of guest addresses that lie together in the host's memory.
struct Region {
  std::byte* bytes = nullptr;
  std::uint64_t base = 0;
  std::uint64_t size = 0;
  bool writable = false;

  bool holds(std::uint64_t lowest, std::uint64_t highest, unsigned length) const {
    return lowest >= base && highest - base < size && highest - base + length <= size;
  }
};

/// Carries out loads, stores and atomics on what a thread can address, and finds their faults.
class AddressSpace {
 public:
  /// The buffer, or gap between buffers, around a guest address; none outside VRAM.
  using FindVram = std::function<std::optional<Region>(std::uint64_t)>;
  using Report = std::function<void(const Launch&, const Fault&)>;

  AddressSpace(unsigned warp_size, unsigned warps_per_sm, HangWatch& watch, FindVram find_vram,
               Report report_stray_load);

  void forget_vram();

  /// Carries out `instruction` for the running lanes, but for those that address host memory.
  const Reach& access(Warp& warp, const isa::Instruction& instruction);
  /// The value of an operand that lies among the arguments or the constants.
  std::uint64_t read(const Warp& warp, const isa::Constant& constant);
  const Reach& last_reach() const { return reach_; }

  /// The bytes that follow one another from a thread's `address` on; empty if there are none.
  std::span<std::byte> peek(const Warp& warp, unsigned lane, std::uint64_t address);

 private:
  /// The part of a region from some address on, and the mask in `reach_` that records its use.
  struct Place {
    std::span<std::byte> bytes;
    bool writable = false;
    isa::LaneMask* users = nullptr;
    std::uint64_t address = 0;
  };

  const Region* whole_warp_region(const Warp& warp, const isa::Instruction& instruction);
  bool interleave_stack(const Warp& warp, unsigned length);
  void check_alignment(const Warp& warp, const isa::Instruction& instruction) const;
  void access_each_lane(Warp& warp, const isa::Instruction& instruction);
  void plain_access(Warp& warp, const isa::Instruction& instruction, unsigned lane);
  bool atomic_access(Warp& warp, const isa::Instruction& instruction, unsigned lane);
  Place checked_place(const Warp& warp, unsigned lane, std::uint64_t address, bool writes);
  Place place_of(const Warp& warp, unsigned lane, std::uint64_t address);
  [[noreturn]] void refuse(const Warp& warp, unsigned lane, std::uint64_t address, bool writes);
  const Region* vram_around(std::uint64_t address);
  /// Whether it is a gap between buffers, other than the one with the kernel's code and constants.
  static bool is_stray(const Region& region, const Warp& warp) {
    const std::uint64_t code = warp.launch->code_base;
    return !region.writable && !region.holds(code, code, 1);
  }
  const Region* shared_of(const Warp& warp);
  const Region* arguments_of(const Warp& warp);
  std::uint64_t stack_address(const Warp& warp, unsigned lane, std::uint64_t address) const;

  static constexpr unsigned stack_granule = 8;

  Reach reach_;
  /// The region that each of the last few instructions used, by PC.
  std::array<Region, 64> recent_;
  std::vector<Region> known_;
  Region constants_;  ///< the one that the last constant came from
  Region window_;     ///< the latest of the shared memories and arguments to be asked for

  unsigned warp_size_;
  unsigned warps_per_sm_;
  HangWatch& watch_;
  FindVram find_vram_;
  Report report_stray_load_;
};

}  // namespace heddle
