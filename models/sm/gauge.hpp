#pragma once

#include "models/sm/runner.hpp"

namespace heddle {

/// Conflicts are slow to work out, so only some accesses that stay in the SM are looked at. A prime
/// keeps step with few loops.
inline constexpr std::uint64_t conflicts_one_in = 31;

/// Adds the access that has just been carried out to a sampled launch's Progress. Gives what it
/// adds to the warp's chain.
template <bool IsTimed>
unsigned gauge_access(Core& core, Warp& warp, const isa::Instruction& instruction) {
  const Reach& reach = core.memory.last_reach();
  ResidentLaunch& launch = *warp.launch;
  Progress& progress = launch.progress;
  if ((reach.host | reach.absent) != 0) ++progress.outside;
  if (reach.vram == 0 && launch.accesses_to_skip-- == 0) {
    launch.accesses_to_skip = conflicts_one_in - 1;
    if (reach.shared != 0) {
      const Access access = reach.record(warp, instruction, Space::shared, reach.shared);
      progress.conflicts += conflicts_one_in * core.commons.shared_banks.cost_of(access).conflicts;
    }
  }
  const Footprint footprint = IsTimed ? core.warming.note_timed(warp, instruction, reach)
                                      : core.warming.note(warp, instruction, reach);
  if (footprint.lines == 0) return 0;
  // How often a warp polls depends on time, which skimming cannot follow, so that is no work.
  const std::uint64_t address = reach.addresses.lowest;
  if (std::exchange(warp.last_address, address) == address && footprint.lines == 1 &&
      (instruction.hint == isa::CacheHint::coherent || reach.spun) &&
      instruction.kind != isa::Kind::store && footprint.far_sectors == 0) {
    ++progress.polls;
    return 0;
  }
  const unsigned chain = chain_of_access(footprint.lines);
  warp.issued += chain;
  progress.waits += chain;
  progress.lines += footprint.lines;
  progress.far_sectors += footprint.far_sectors;
  progress.far_accesses += footprint.far_sectors != 0 ? 1 : 0;
  if (instruction.work != isa::Work::texture && reach.in_vram == Space::global) {
    constexpr unsigned line_shift = 7;
    progress.footprint.add(reach.addresses.of_lane[isa::lowest_lane(reach.vram)] >> line_shift);
  }
  return chain;
}

}  // namespace heddle
