#pragma once

#include <cstdint>

#include "heddle/support/cycle.hpp"
#include "models/support/distinct_count.hpp"

namespace heddle {

/// Sampled mode measures work as effort: one for a warp instruction, and this much more for each
/// cache line that it touches. The card's time and the simulator's both grow roughly with it.
inline constexpr unsigned effort_of_a_line = 2;
/// A warp's chain stands for the time that it would take alone: one for each instruction, and this
/// much more for an access to VRAM.
constexpr unsigned chain_of_access(unsigned lines) { return 16 + lines / 2; }
/// Skimming goes at this rate, which no real warp reaches.
inline constexpr unsigned skimmed_chain_a_cycle = 4;

/// How far a sampled launch has come. The SMs count it alike, whether they time or skim.
struct Progress {
  // Since the launch began.
  std::uint64_t effort = 0;
  std::uint64_t all_chains = 0;
  std::uint64_t waits = 0;  ///< what accesses have added to those
  std::uint64_t lines = 0;
  std::uint64_t far_sectors = 0;   ///< those that L2 cannot have held
  std::uint64_t far_accesses = 0;  ///< those with such a sector
  std::uint64_t polls = 0;         ///< repeated loads that look for other work-groups' results
  std::uint64_t conflicts = 0;     ///< of shared memory's banks, from some of its accesses
  std::uint64_t chains = 0;        ///< the longest of each work-group, summed
  std::uint64_t longest_chain = 0;
  Cycle group_cycles = 0;  ///< for which work-groups have been resident
  std::uint64_t groups_ended = 0;
  std::uint64_t outside = 0;  ///< accesses that crossed the link, or lacked pages
  DistinctCount footprint;    ///< of the lines at which accesses began

  // At present.
  unsigned groups = 0;
  std::uint64_t resident_chains = 0;  ///< their part of `chains`
  unsigned warps = 0;                 ///< those that have not ended
  bool awaits_outside = false;
  double dram_bytes_per_cycle = 0;  ///< the card's peak
};

}  // namespace heddle
