#include "models/control/group_placer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <systemc>

namespace heddle {

std::optional<GroupPlacer::Place> GroupPlacer::place(std::span<Dispatch* const> candidates,
                                                     std::span<const unsigned> resident,
                                                     bool card_is_idle) {
  const auto fits =
      std::ranges::find_if(candidates, [](Dispatch* each) { return each->room.any(); });
  if (fits == candidates.end()) return std::nullopt;
  std::optional<SharingPolicy::Choice> choice = choose_launch(candidates);
  if (!choice) {
    if (std::ranges::any_of(resident, std::identity{})) return std::nullopt;
    if (!std::exchange(sharing_reported_, true)) {
      SC_REPORT_WARNING("heddle/policy",
                        "dispatch.sharing chose no launch, though the SMs are empty");
    }
    choice = {static_cast<unsigned>(fits - candidates.begin()), (*fits)->room};
  }
  if (card_is_idle) policy_->begin_launch();
  Dispatch* const dispatch = candidates[choice->candidate];
  return Place{dispatch, choose_sm(*dispatch, choice->sms, resident)};
}

/// Gives only SMs with room, and one at least.
std::optional<SharingPolicy::Choice> GroupPlacer::choose_launch(
    std::span<Dispatch* const> candidates) {
  shown_launches_.clear();
  for (const Dispatch* each : candidates) {
    shown_launches_.push_back({each->launch.descriptor, each->resident, each->room});
  }
  std::optional<SharingPolicy::Choice> choice = sharing_->choose(shown_launches_);
  if (!choice || choice->candidate >= candidates.size()) return std::nullopt;
  choice->sms &= candidates[choice->candidate]->room;
  return choice->sms.any() ? choice : std::nullopt;
}

unsigned GroupPlacer::choose_sm(const Dispatch& dispatch, const SharingPolicy::Sms& allowed,
                                std::span<const unsigned> resident) {
  const unsigned limit = dispatch.launch.occupancy.groups;
  shown_groups_.resize(resident.size());
  for (unsigned sm = 0; sm < resident.size(); ++sm) {
    shown_groups_[sm] = allowed[sm] ? std::min(resident[sm], limit - 1) : limit;
  }
  const DispatchPolicy::View view{dispatch.next_group.value_or(GroupId{}), shown_groups_, limit};
  unsigned sm = policy_->choose(view);
  if (view.has_room(sm)) return sm;
  if (!std::exchange(policy_reported_, true)) {
    SC_REPORT_WARNING("heddle/policy",
                      fmt::format("dispatch.policy chose SM {}, which has no room", sm).c_str());
  }
  for (sm = 0; !view.has_room(sm);) ++sm;
  return sm;
}

}  // namespace heddle
