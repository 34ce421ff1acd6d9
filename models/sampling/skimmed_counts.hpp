#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/sampling/samples.hpp"

namespace heddle::sampling {

/// What has been charged to the launch so far.
Counts counts_of(const Launch& launch, Counters& counters);

/// What skimmed work has left uncounted.
struct Uncounted {
  Counts expected;  ///< had it been timed
  Counts counted;   ///< while it was skimmed

  /// Charges the difference to the launch. The stalls are scaled to fill `empty_slots`.
  void charge(const Launch& launch, Counters& counters, std::uint64_t empty_slots) const;
};

/// The cycles and conflicts that each instruction of one kernel has had when it was timed.
class InstructionRates {
 public:
  /// Learns from the launch's timed issues, and fills in its profile for the others. `skimmed`
  /// has their number for each instruction, or is empty if there were none.
  void complete(Launch& launch, const std::vector<std::uint64_t>& skimmed);

 private:
  std::unordered_map<std::uint32_t, InstructionProfile> timed_;
};

}  // namespace heddle::sampling
