#include "heddle/paging/policies.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <utility>

namespace heddle {
namespace {

class EvictLeastRecent : public Eviction {
 public:
  using Eviction::Eviction;

  std::size_t victim(std::span<const heddle_resident> candidates) override {
    const auto age = [](const heddle_resident& chunk) {
      return std::pair(chunk.used, chunk.arrived);
    };
    return std::ranges::min_element(candidates, {}, age) - candidates.begin();
  }
};

class EvictOldest : public Eviction {
 public:
  using Eviction::Eviction;

  std::size_t victim(std::span<const heddle_resident> candidates) override {
    return std::ranges::min_element(candidates, {}, &heddle_resident::arrived) - candidates.begin();
  }
};

class EvictAtRandom : public Eviction {
 public:
  using Eviction::Eviction;

  std::size_t victim(std::span<const heddle_resident> candidates) override {
    return generator_() % candidates.size();
  }

 private:
  std::minstd_rand generator_;
};

class NoPrefetch : public FaultPrefetch {
 public:
  using FaultPrefetch::FaultPrefetch;

  std::uint32_t blocks(const heddle_demand& /*demand*/) override { return 0; }
};

/// A binary tree over the chunk's blocks. A node with a fault below it is filled if it is dense.
class DensityTree : public FaultPrefetch {
 public:
  using FaultPrefetch::FaultPrefetch;

  std::uint32_t blocks(const heddle_demand& demand) override {
    const std::uint32_t wanted = demand.present | demand.faulted;
    std::uint32_t filled = 0;
    for (unsigned width = 2; width <= HEDDLE_CHUNK_BLOCKS; width *= 2) {
      for (unsigned first = 0; first < HEDDLE_CHUNK_BLOCKS; first += width) {
        const std::uint32_t node = demand.allocation & ((1ULL << width) - 1) << first;
        const bool dense = std::popcount(node & wanted) * 100 > std::popcount(node) * percent_;
        if (dense && (node & demand.faulted) != 0) filled |= node;
      }
    }
    return filled;
  }

 private:
  const int percent_ = static_cast<int>(
      config.integer("managed.density", 51, {0, 100}, "%",
                     "A node of the prefetch tree is filled once more than this is present "
                     "(default: NVIDIA's uvm_perf_prefetch_threshold)"));
};

/// The tree costs a sweep six faults in every chunk. This reads ahead, as a file system does, of a
/// fault that follows on from blocks that are present, upwards or downwards.
class StreamingTree : public DensityTree {
 public:
  using DensityTree::DensityTree;

  std::uint32_t blocks(const heddle_demand& demand) override {
    if (demand.continues) return demand.allocation;
    heddle_demand wider = demand;
    for (int block = 0; block < HEDDLE_CHUNK_BLOCKS; ++block) {
      if ((demand.faulted >> block & 1) == 0) continue;
      const std::uint64_t present = demand.present;
      const int below = block == 0 ? 0 : std::countl_one(present << (64 - block));
      const int above = std::countr_one(present >> (block + 1));
      const int first = std::max(block + 1 - growth * above, 0);
      const int end = std::min<int>(block + growth * below, HEDDLE_CHUNK_BLOCKS);
      wider.faulted |= span_of(first, block) | span_of(block, end);
    }
    return wider.faulted | DensityTree::blocks(wider);
  }

 private:
  static constexpr int growth = 4;

  static std::uint32_t span_of(int first, int end) {
    return first < end ? (1ULL << end) - (1ULL << first) : 0;
  }
};

}  // namespace

void add_paging_policies(PolicyRegistry& registry) {
  registry.add<EvictLeastRecent>("lru", "The chunk whose last fault or prefetch is the oldest");
  registry.add<EvictOldest>("fifo", "The chunk that came first");
  registry.add<EvictAtRandom>("random", "Any chunk");
  registry.add<StreamingTree>("stream", "As tree, and ahead of a sweep");
  registry.add<DensityTree>("tree", "The rest of each dense node of a binary tree over 2 MiB");
  registry.add<NoPrefetch>("none", "Nothing");
}

}  // namespace heddle
