#include "models/sm/warming.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace heddle {

Warming::Warming(SmCommons& commons, AddressSpace& memory, Tlb& tlb,
                 InstructionCache& instruction_cache, ConstantCache& constant_cache,
                 TextureUnit& texture)
    : card_(commons.memory_sketch),
      memory_(memory),
      tlb_(tlb),
      line_shift_(std::countr_zero(commons.shape.line_bytes)),
      instruction_cache_(instruction_cache),
      constant_cache_(constant_cache),
      texture_(texture) {}

bool Warming::follows(const ResidentLaunch& launch) const {
  const Mode mode = launch.whole.mode;
  return mode == Mode::sampled || (mode == Mode::fast && follows_fast_mode());
}

void Warming::begin_launch(const ResidentLaunch& launch) {
  if (launch.code_is_new) constants_.clear();
  if (launch.whole.mode != Mode::timed) return;
  // An owner who has timed one launch may well time another, after fast ones.
  card_.stays_warm = true;
  settle(launch);
}

void Warming::visit(const ResidentLaunch& launch, CacheControl& l1) {
  if (!follows(launch)) return;
  RecentLines& l2_lines = card_.l2_lines;
  if (!l2_lines.is_in_use()) l2_lines.reset(card_.figures.l2_bytes >> line_shift_);
  visited_at_ = l2_lines.now();
  // Fast mode's estimates fill the TLBs as they go.
  warms_tlb_ = launch.whole.mode != Mode::fast;
  l1_ = &l1;
  l1_lines_.reset(l1.capacity_lines());
}

void Warming::end_launch(const ResidentLaunch& launch) {
  if (launch.has_visited && has_news_ && follows(launch)) gather_code(launch);
}

inline WarmLine Warming::warm_line(Part part, bool writes, const Placement& placement) const {
  return {.number = static_cast<std::uint32_t>((part.line + placement.distance) >> line_shift_),
          .sectors = static_cast<std::uint8_t>(part.sectors),
          .dirty = static_cast<std::uint8_t>(writes ? part.sectors : 0),
          .is_private = (part.line & RecentL1Lines::is_private) != 0,
          .streams = (part.line & RecentL1Lines::streams) != 0};
}

/// Gives how many of the sectors L2 would lack.
inline unsigned Warming::take_beyond_l1(std::span<const Part> parts, Use use) {
  RecentLines& l2_lines = card_.l2_lines;
  unsigned absent = 0;
  Placement placement;
  for (const Part part : parts) {
    if (!placement.page.holds(part.line)) {
      placement = memory_.placement_of(part.line & ~RecentL1Lines::all_flags);
      if (use.is_untimed && warms_tlb_) tlb_.warm(placement.page);
    }
    absent += count_sectors(l2_lines.touch(warm_line(part, use.writes, placement), use.is_untimed));
  }
  return absent;
}

/// No branch here depends on where a single lane goes.
inline unsigned Warming::for_each_scattered_line(const isa::Addresses& addresses,
                                                 isa::LaneMask lanes, auto visit) {
  const std::uint64_t line_bytes = std::uint64_t{1} << line_shift_;
  const std::uint64_t start = addresses.lowest & -line_bytes;
  unsigned lines = 0;
  if (addresses.highest - start < 64 * sector_bytes) {
    std::uint64_t sectors = 0;
    for (const unsigned lane : isa::Each{lanes}) {
      sectors |= std::uint64_t{1} << (addresses.of_lane[lane] - start) / sector_bytes;
    }
    const unsigned line_sectors = line_bytes / sector_bytes;
    for (const std::uint64_t whole = (1U << line_sectors) - 1; sectors != 0; ++lines) {
      const unsigned skipped = std::countr_zero(sectors) & -line_sectors;
      visit(start + skipped * sector_bytes, sectors >> skipped & whole);
      sectors &= ~(whole << skipped);
    }
    return lines;
  }
  const std::uint16_t stamp = ++last_stamp_;
  for (const unsigned lane : isa::Each{lanes}) {
    const std::uint64_t address = addresses.of_lane[lane], line = address & -line_bytes;
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    lines +=
        std::exchange(stamps_[line * golden_ratio >> (64 - stamp_bits)], stamp) != stamp ? 1 : 0;
    visit(line, 1U << (address - line) / sector_bytes);
  }
  return std::max(lines, 1U);
}

/// Calls `visit` with lines and their sectors, and gives about how many there are. A line that is
/// noted twice takes no harm, so this needs no coalescer.
inline unsigned Warming::for_each_line(const isa::Addresses& addresses, isa::LaneMask lanes,
                                       unsigned bytes, auto visit) {
  const bool is_one_run = addresses.pattern != isa::Addresses::Pattern::scattered;
  if (!is_one_run && !Coalescer::is_in_blocks(addresses, lanes)) {
    return for_each_scattered_line(addresses, lanes, visit);
  }
  const std::uint64_t line_bytes = std::uint64_t{1} << line_shift_;
  const unsigned line_sectors = line_bytes / sector_bytes;
  unsigned lines = 0;
  std::uint64_t next_line = 0;
  const auto visit_run = [&](std::uint64_t first, std::uint64_t last) {
    const std::uint64_t start = first & -line_bytes;
    lines -= start + line_bytes == next_line ? 1 : 0;
    next_line = start;
    std::uint64_t sectors = (std::uint64_t{2} << (last + bytes - 1 - start) / sector_bytes) -
                            (std::uint64_t{1} << (first - start) / sector_bytes);
    for (; sectors != 0; sectors >>= line_sectors, next_line += line_bytes, ++lines) {
      visit(next_line, sectors & ((1U << line_sectors) - 1));
    }
  };
  // Blocks that lie this close are rows which repeat or overlap.
  const unsigned count = std::countr_one(lanes);
  if (is_one_run || addresses.highest - addresses.lowest < count * bytes) {
    visit_run(addresses.lowest, addresses.highest);
    return lines;
  }
  for (unsigned lane = 0; lane < count; lane += isa::block_lanes) {
    const std::uint64_t first = addresses.of_lane[lane];
    if (lane != 0 && first == addresses.of_lane[lane - isa::block_lanes]) continue;
    visit_run(first, addresses.of_lane[lane + isa::block_lanes - 1]);
  }
  return lines;
}

/// What goes past L1 is gathered with no branch, so that the host's misses on it can overlap.
inline Footprint Warming::take_lanes(const isa::Addresses& addresses, isa::LaneMask lanes,
                                     unsigned bytes, Use use) {
  std::array<Part, 2 * isa::max_lanes> beyond;
  std::size_t count = 0;
  const unsigned lines =
      for_each_line(addresses, lanes, bytes, [&](std::uint64_t line, unsigned sectors) {
        if (use.l1 == Use::L1::keeps) sectors = l1_lines_.touch(line | use.flags, sectors);
        if (use.l1 == Use::L1::drops) l1_lines_.forget(line, sectors);
        beyond[count] = {line | use.flags, sectors};
        count += sectors != 0 ? 1 : 0;
      });
  return {lines, take_beyond_l1({beyond.data(), count}, use)};
}

/// Plain loads are the most by far, and have a copy of the code with nothing left to decide.
[[gnu::noinline, gnu::flatten]] Footprint Warming::take_load(const Reach& reach, unsigned bytes,
                                                             bool is_untimed) {
  return take_lanes(reach.addresses, reach.vram, bytes, {.is_untimed = is_untimed});
}

[[gnu::noinline, gnu::flatten]] Footprint Warming::take_other(const Warp& warp,
                                                              const isa::Instruction& instruction,
                                                              const Reach& reach, bool is_untimed) {
  if (instruction.work == isa::Work::texture) return take_texels(warp, instruction, is_untimed);
  if (reach.vram == 0) return {};
  if (reach.in_vram == Space::constant) {
    if (is_untimed) take_constants(reach);
    return {};
  }
  const isa::Kind kind = instruction.kind;
  Use use{.writes = kind != isa::Kind::load && kind != isa::Kind::load_matrix,
          .is_untimed = is_untimed};
  if (reach.in_vram == Space::stack) {
    use.flags = RecentL1Lines::is_private;
  } else if ((use.writes && kind != isa::Kind::store) ||
             instruction.hint == isa::CacheHint::coherent) {
    use.l1 = Use::L1::drops;
  } else {
    if (use.writes) use.l1 = Use::L1::ignores;
    if (instruction.hint == isa::CacheHint::streaming) use.flags = RecentL1Lines::streams;
  }
  return take_lanes(reach.addresses, reach.vram, instruction.bytes, use);
}

[[gnu::noinline]] Footprint Warming::take_texels(const Warp& warp,
                                                 const isa::Instruction& instruction,
                                                 bool is_untimed) {
  Footprint sum;
  texture_.for_each_access(warp, instruction, memory_.last_footprints(), [&](const Access& access) {
    if (access.origin.space != Space::texture) return;
    const bool writes = access.origin.kind == isa::Kind::store;
    const Footprint part =
        take_lanes(access.addresses, access.lanes, access.origin.bytes,
                   {writes ? Use::L1::ignores : Use::L1::keeps, writes, 0, is_untimed});
    sum.lines += part.lines;
    sum.far_sectors += part.far_sectors;
  });
  return sum;
}

[[gnu::noinline]] void Warming::take_constants(const Reach& reach) {
  constexpr unsigned most_lines = 1024;
  constants_.resize(most_lines);
  const auto keep = [&](std::uint64_t address) {
    constants_[address / ConstantCache::line_bytes % most_lines] = address;
  };
  if (reach.addresses.pattern == isa::Addresses::Pattern::uniform) {
    return keep(reach.addresses.lowest);
  }
  for (const unsigned lane : isa::Each{reach.vram}) keep(reach.addresses.of_lane[lane]);
}

/// Code that was new to the SM has come through L2, early in the launch.
void Warming::gather_code(const ResidentLaunch& launch) {
  if (!card_.code.gather(launch.whole) || !launch.code_is_new) return;
  if (!card_.l2_lines.has_kept(visited_at_)) return;
  const auto whole = static_cast<std::uint8_t>((1U << (1U << line_shift_) / sector_bytes) - 1);
  std::uint64_t last_line = 0;
  for (const std::uint32_t index : card_.code.instructions_for(launch.whole)) {
    const std::uint64_t address = launch.code_base + index * KernelCode::instruction_bytes;
    if (std::exchange(last_line, address >> line_shift_) == address >> line_shift_) continue;
    const std::uint64_t offset = address + memory_.placement_of(address).distance;
    card_.l2_lines.touch({static_cast<std::uint32_t>(offset >> line_shift_), whole}, true);
  }
}

void Warming::settle(const ResidentLaunch& launch) {
  if (std::exchange(has_news_, false)) {
    settle_code(launch);
    // Otherwise L1 is about to be emptied.
    if (launch.has_visited) settle_l1();
  }
  card_.l2_lines.tell_untold([&](const WarmLine& line) { card_.warm_l2(line); });
}

/// A private line has been written before it is read.
void Warming::settle_l1() {
  l1_lines_.for_each([&](std::uint64_t line, unsigned sectors) {
    const Placement placement = memory_.placement_of(line & ~RecentL1Lines::all_flags);
    l1_->warm(warm_line({line, sectors}, (line & RecentL1Lines::is_private) != 0, placement));
  });
}

void Warming::settle_code(const ResidentLaunch& launch) {
  const bool is_under_way = launch.has_visited;
  if (is_under_way) gather_code(launch);
  if (!is_under_way && launch.code_is_new) return;
  std::uint64_t last_line = 0;
  for (const std::uint32_t index : card_.code.instructions_for(launch.whole)) {
    const std::uint64_t line =
        instruction_cache_.line_of(launch.code_base + index * KernelCode::instruction_bytes);
    if (std::exchange(last_line, line) != line) instruction_cache_.warm(line);
    const isa::Constant& operand = launch.instructions[index].constant;
    if (operand.bank != isa::Bank::constants) continue;
    settle_constant(operand.value, launch.profile[index].issues != 0 && is_under_way);
  }
  for (const std::uint64_t address : constants_) {
    if (address != 0) settle_constant(address, is_under_way);
  }
  constants_.clear();
}

/// A launch begins with an empty constant cache, but the level behind it lasts.
void Warming::settle_constant(std::uint64_t address, bool is_under_way) {
  instruction_cache_.warm(instruction_cache_.line_of(address));
  if (is_under_way) constant_cache_.warm(address);
}

}  // namespace heddle
