#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/mmu/tlb.hpp"
#include "models/sm/address_space.hpp"
#include "models/sm/commons.hpp"
#include "models/sm/constant_cache.hpp"
#include "models/sm/instruction_cache.hpp"
#include "models/sm/recent_l1_lines.hpp"
#include "models/sm/texture_unit.hpp"

namespace heddle {

struct Footprint {
  unsigned lines = 0;        ///< near what the coalescer would count
  unsigned far_sectors = 0;  ///< those that would miss L2
};

/// Keeps track of what work with no time model would leave in the caches and TLBs, and puts that
/// there when timing starts.
class Warming {
 public:
  Warming(SmCommons& commons, AddressSpace& memory, Tlb& tlb, InstructionCache& instruction_cache,
          ConstantCache& constant_cache, TextureUnit& texture);

  /// Whether fast launches are to be noted too.
  bool follows_fast_mode() const { return card_.stays_warm; }

  /// For the access that has just been carried out, to any space, of a launch that has visited.
  Footprint note(const Warp& warp, const isa::Instruction& instruction, const Reach& reach) {
    return take(warp, instruction, reach, true);
  }
  /// The same measure of an access that is timed, and so reaches the caches by itself.
  Footprint note_timed(const Warp& warp, const isa::Instruction& instruction, const Reach& reach) {
    return take(warp, instruction, reach, false);
  }
  /// The SM is about to time the launch, from its start or from its middle.
  void settle(const ResidentLaunch& launch);

  // For LaunchCaches.
  void begin_launch(const ResidentLaunch& launch);
  /// The launch's first work-group has emptied `l1`.
  void visit(const ResidentLaunch& launch, CacheControl& l1);
  void end_launch(const ResidentLaunch& launch);

 private:
  static constexpr unsigned stamp_bits = 10;

  /// How an access treats its lines.
  struct Use {
    enum class L1 : std::uint8_t { keeps, ignores, drops };

    L1 l1 = L1::keeps;
    bool writes = false;
    std::uint8_t flags = 0;  ///< of RecentL1Lines
    bool is_untimed = false;
  };
  /// Some sectors of a line, whose address has the flags of RecentL1Lines.
  struct Part {
    std::uint64_t line;
    unsigned sectors;
  };

  Footprint take(const Warp& warp, const isa::Instruction& instruction, const Reach& reach,
                 bool is_untimed) {
    has_news_ |= is_untimed;
    if (instruction.kind != isa::Kind::load || instruction.hint != isa::CacheHint::none ||
        reach.in_vram != Space::global || reach.vram == 0) {
      return take_other(warp, instruction, reach, is_untimed);
    }
    const isa::Addresses& addresses = reach.addresses;
    constexpr auto scattered = isa::Addresses::Pattern::scattered;
    if (addresses.in_blocks == scattered && addresses.pattern == scattered) {
      return take_load(reach, instruction.bytes, is_untimed);
    }
    RecentL1Lines::Span span(l1_lines_, addresses.lowest / sector_bytes,
                             (addresses.highest + instruction.bytes - 1) / sector_bytes);
    if (const unsigned lines = span.lines(); lines != 0) return {lines};
    const Footprint footprint = take_load(reach, instruction.bytes, is_untimed);
    span.remember(footprint.lines);
    return footprint;
  }

  bool follows(const ResidentLaunch& launch) const;
  Footprint take_load(const Reach& reach, unsigned bytes, bool is_untimed);
  Footprint take_other(const Warp& warp, const isa::Instruction& instruction, const Reach& reach,
                       bool is_untimed);
  Footprint take_texels(const Warp& warp, const isa::Instruction& instruction, bool is_untimed);
  Footprint take_lanes(const isa::Addresses& addresses, isa::LaneMask lanes, unsigned bytes,
                       Use use);
  unsigned for_each_line(const isa::Addresses& addresses, isa::LaneMask lanes, unsigned bytes,
                         auto visit);
  unsigned for_each_scattered_line(const isa::Addresses& addresses, isa::LaneMask lanes,
                                   auto visit);
  unsigned take_beyond_l1(std::span<const Part> parts, Use use);
  WarmLine warm_line(Part part, bool writes, const Placement& placement) const;
  void take_constants(const Reach& reach);
  void gather_code(const ResidentLaunch& launch);
  void settle_l1();
  void settle_code(const ResidentLaunch& launch);
  void settle_constant(std::uint64_t address, bool is_under_way);

  MemorySketch& card_;
  AddressSpace& memory_;
  Tlb& tlb_;
  const unsigned line_shift_;
  bool has_news_ = false;  ///< untimed work has run here since settle()
  bool warms_tlb_ = false;
  RecentL1Lines l1_lines_{line_shift_};
  CacheControl* l1_ = nullptr;
  std::uint64_t visited_at_ = 0;          ///< by the clock of L2's recent lines
  std::vector<std::uint64_t> constants_;  ///< addresses loaded since settle(), hashed; or 0
  InstructionCache& instruction_cache_;
  ConstantCache& constant_cache_;
  TextureUnit& texture_;
  /// For each hash of a line, the latest scattered access that had one.
  std::array<std::uint16_t, 1U << stamp_bits> stamps_{};
  std::uint16_t last_stamp_ = 0;
};

}  // namespace heddle
