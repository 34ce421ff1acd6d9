#pragma once

#include <cstdint>
#include <vector>

#include "heddle/support/access.hpp"
#include "heddle/support/config.hpp"

namespace heddle {

/// The shape of shared memory, and of the data path that it shares with L1. An SM needs it too.
///
/// Word w lies in bank w % banks, and a pass serves one word of each bank. A warp goes through in
/// parts whose data would fill the banks: with 32 banks it is whole for 4 bytes a lane, in halves
/// for 8, and in quarters for 16. A load's parts are twice as large if every lane has the address
/// of lane n ^ 1, or every lane that of n ^ 2. Only lanes of one part can conflict or share a word.
/// (NVIDIA's developer forum, "Unexpected shared memory bank conflict".)
class SharedBanks {
 public:
  struct Cost {
    unsigned passes;
    unsigned conflicts;  ///< the passes beyond those of the best addresses
    unsigned cycles;     ///< of the data path
    unsigned latency;
  };

  explicit SharedBanks(Config& config);

  unsigned latency() const { return latency_; }
  unsigned path_bytes() const { return path_bytes_; }
  unsigned pass_cycles() const { return pass_cycles_; }

  Cost cost_of(const Access& access) const;
  /// What it takes just to move the lanes' data to or from their registers.
  unsigned least_passes(const Access& access) const {
    return is_one_part(access) ? 1 : count_parts(access, lanes_a_part(access));
  }

 private:
  /// Enough for most: each lane moves a word at most, and has a bank of its own.
  bool is_one_part(const Access& access) const {
    return access.origin.bytes <= isa::word_bytes && access.lanes <= first_part_;
  }
  unsigned lanes_a_part(const Access& access) const;
  unsigned count_parts(const Access& access, unsigned lanes_a_part) const;
  bool may_conflict(const Access& access) const;
  unsigned conflicts_among(const Access& access, isa::LaneMask lanes) const;

  unsigned banks_;
  isa::LaneMask first_part_;
  unsigned latency_;
  unsigned path_bytes_;
  unsigned pass_cycles_;
  unsigned atomic_cycles_;
  bool counts_increments_;
  unsigned words_;
  mutable std::vector<std::uint8_t> wanted_;  ///< by word, once needed; all 0 between calls
};

}  // namespace heddle
