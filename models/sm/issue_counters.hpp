#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "heddle/isa/instruction.hpp"
#include "heddle/support/launch.hpp"
#include "models/support/stall.hpp"

namespace heddle {

/// What every issue counts. Each launch gathers its own in plain numbers, which costs least.
struct IssueCounts {
  std::array<std::uint64_t, isa::work_classes> issued{};
  std::uint64_t threads = 0;
  std::uint64_t flops = 0;
  std::array<std::uint64_t, stall_reasons.size()> stalls{};
  std::uint64_t forced_turns = 0;

  std::uint64_t& stall(Stall reason) { return stalls[static_cast<unsigned>(reason)]; }
};

class IssueCounters {
 public:
  explicit IssueCounters(Counters& counters);

  /// Moves `counts` into the counters.
  void publish(const Launch& launch, IssueCounts& counts);

 private:
  Counters& counters_;
  std::vector<Counter> issued_;
  std::vector<Counter> stalls_;
  Counter warp_instructions_{counters_, "sm.warp_instructions", "instructions",
                             "Instructions issued, once for the whole warp"};
  Counter thread_instructions_{counters_, "sm.thread_instructions", "instructions",
                               "Instructions issued, once for each active lane"};
  Counter flops_{counters_, "sm.flops", "operations",
                 "Floating-point arithmetic of active lanes; a fused multiply-add is two"};
  Counter slots_{counters_, "sm.issue_slots", "slots",
                 "Cycles times schedulers, in timed mode: warp instructions plus all stalls"};
  Counter forced_{counters_, "sm.forced_turns", "instructions",
                  "Issues given to a warp that its scheduler had passed over for a whole round"};
};

}  // namespace heddle
