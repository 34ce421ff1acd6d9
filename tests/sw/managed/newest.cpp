// A plug-in with a policy of each kind for managed memory.
#include <algorithm>

#include "heddle/paging/policies.hpp"
#include "heddle/results/plugin.hpp"

namespace {

class Newest : public heddle::Eviction {
 public:
  using Eviction::Eviction;

  std::size_t victim(std::span<const heddle_resident> candidates) override {
    return std::ranges::max_element(candidates, {}, &heddle_resident::used) - candidates.begin();
  }
};

class NextBlock : public heddle::FaultPrefetch {
 public:
  using FaultPrefetch::FaultPrefetch;

  std::uint32_t blocks(const heddle_demand& demand) override { return demand.faulted << 1; }
};

}  // namespace

HEDDLE_PLUGIN(registry) {
  registry.add<Newest>("newest", "The chunk that was used last");
  registry.add<NextBlock>("next", "The next block");
}
