#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>

#include "heddle/abi/abi.h"
#include "heddle/support/policy.hpp"

namespace heddle {

/// Chooses which launch gets the next work-group, and on which SMs that may go. It is asked again
/// after each choice, and whenever a launch arrives or a work-group ends.
class SharingPolicy : public Policy {
 public:
  static constexpr const char* key = "dispatch.sharing";
  static constexpr const char* meaning = "How launches share the SMs";

  using Sms = std::bitset<256>;

  /// A launch with work-groups that are still to start.
  struct Candidate {
    const heddle_launch& descriptor;     ///< with its `priority`, `stream` and `depth`
    std::span<const unsigned> resident;  ///< its work-groups on each SM
    const Sms& room;                     ///< the SMs that can take one more
  };
  struct Choice {
    unsigned candidate;
    Sms sms = Sms().set();
  };

  using Policy::Policy;

  /// The candidates are in order of arrival, and one at least has room. No choice, or one without
  /// room, leaves the SMs as they are. If they are then all empty, that is reported and overruled.
  virtual std::optional<Choice> choose(std::span<const Candidate> candidates) = 0;
};

}  // namespace heddle
