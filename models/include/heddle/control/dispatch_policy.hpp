#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "heddle/support/policy.hpp"

namespace heddle {

/// Chooses the SM for each work-group, once a SharingPolicy has chosen the launch. A launch's
/// work-groups come in order, with x changing fastest.
class DispatchPolicy : public Policy {
 public:
  static constexpr const char* key = "dispatch.policy";
  static constexpr const char* meaning = "How the work distributor chooses a work-group's SM";

  struct View {
    std::array<std::uint32_t, 3> group;
    /// Work-groups on each SM, of all launches. It is `limit` just where this one cannot go.
    std::span<const unsigned> resident;
    unsigned limit;  ///< work-groups of this launch that an empty SM can hold

    bool has_room(unsigned sm) const { return sm < resident.size() && resident[sm] < limit; }
  };

  using Policy::Policy;

  /// A launch starts on an idle card.
  virtual void begin_launch() {}
  /// Some SM has room. If the chosen one has none, that is reported and the first with room is
  /// used.
  virtual unsigned choose(const View& view) = 0;
};

/// Adds the choices for `dispatch.policy` and `dispatch.sharing`.
void add_dispatch_policies(PolicyRegistry& policies);

}  // namespace heddle
