#include "heddle/control/dispatch_policy.hpp"

#include <algorithm>
#include <utility>

#include "heddle/control/sharing_policy.hpp"

namespace heddle {
namespace {

class RoundRobin : public DispatchPolicy {
 public:
  using DispatchPolicy::DispatchPolicy;

  void begin_launch() override { next_ = 0; }

  unsigned choose(const View& view) override {
    for (;;) {
      const unsigned sm = next_;
      next_ = (next_ + 1) % view.resident.size();
      if (view.has_room(sm)) return sm;
    }
  }

 private:
  unsigned next_ = 0;
};

class Packed : public DispatchPolicy {
 public:
  using DispatchPolicy::DispatchPolicy;

  unsigned choose(const View& view) override {
    unsigned sm = 0;
    while (!view.has_room(sm)) ++sm;
    return sm;
  }
};

/// Room that is too small for the chosen launch is kept for it, or small groups could starve it.
class Priority : public SharingPolicy {
 public:
  using SharingPolicy::SharingPolicy;

  std::optional<Choice> choose(std::span<const Candidate> candidates) override {
    const auto most_urgent = std::ranges::max_element(candidates, {}, [](const Candidate& each) {
      return std::pair(each.descriptor.priority, each.descriptor.depth);
    });
    return Choice{static_cast<unsigned>(most_urgent - candidates.begin())};
  }
};

class Leftover : public SharingPolicy {
 public:
  using SharingPolicy::SharingPolicy;

  std::optional<Choice> choose(std::span<const Candidate> /*candidates*/) override {
    return Choice{0};
  }
};

/// Spatial multitasking (Adriaens, Compton, Kim and Schulte, HPCA 2012).
class EvenSplit : public SharingPolicy {
 public:
  using SharingPolicy::SharingPolicy;

  std::optional<Choice> choose(std::span<const Candidate> candidates) override {
    const std::size_t sms = candidates.front().resident.size();
    const std::size_t shares = std::min(candidates.size(), sms);
    for (unsigned index = 0; index < candidates.size(); ++index) {
      Choice choice{index, {}};
      for (std::size_t sm = index % shares; sm < sms; sm += shares) choice.sms.set(sm);
      if ((choice.sms & candidates[index].room).any()) return choice;
    }
    return std::nullopt;
  }
};

}  // namespace

void add_dispatch_policies(PolicyRegistry& policies) {
  policies.add<RoundRobin>("round-robin", "Each work-group goes to the next SM that has room");
  policies.add<Packed>("packed",
                       "Fills one SM before the next, so neighbouring groups share an L1");
  policies.add<Priority>("priority",
                         "The most urgent launch goes first; among equals, children before "
                         "parents, and then the oldest");
  policies.add<Leftover>("leftover",
                         "The oldest launch goes first, and the next gets what it leaves");
  policies.add<EvenSplit>("even-split",
                          "Each launch with work-groups to start has an equal share of the SMs");
}

}  // namespace heddle
