#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "heddle/driver/managed.h"
#include "heddle/support/policy.hpp"

namespace heddle {

/// Chooses the chunk of managed memory that leaves a full VRAM. Each card has its own.
class Eviction : public Policy {
 public:
  static constexpr auto key = "managed.eviction";
  static constexpr auto meaning = "Which 2 MiB of managed memory leave a full VRAM";
  using Policy::Policy;

  /// An index into `candidates`, of which there is at least one. Chunks that the present batch of
  /// faults needs are not among them.
  virtual std::size_t victim(std::span<const heddle_resident> candidates) = 0;
};

/// Chooses what a fault on managed memory brings besides its own block.
class FaultPrefetch : public Policy {
 public:
  static constexpr auto key = "managed.prefetch";
  static constexpr auto meaning = "What a fault on managed memory brings besides its own 64 KiB";
  using Policy::Policy;

  /// A set of the chunk's blocks. The driver leaves out those that lie outside the allocation, in
  /// another place than the faulted ones, or that advice or thrashing keep where they are.
  virtual std::uint32_t blocks(const heddle_demand& demand) = 0;
};

void add_paging_policies(PolicyRegistry& registry);

}  // namespace heddle
