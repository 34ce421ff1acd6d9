#pragma once

#include <memory>

#include "heddle/driver/managed.h"
#include "heddle/paging/policies.hpp"
#include "heddle/support/context.hpp"

namespace heddle {

/// Gives the driver one card's parameters and policies for managed memory, and takes its reports
/// to the counters and the observers.
class Pager {
 public:
  explicit Pager(Context& context);
  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;

  const heddle_paging& hooks() const { return hooks_; }

 private:
  void record(const heddle_migration& migration);

  const Setup setup_;
  const Listeners listeners_;
  const std::unique_ptr<Eviction> eviction_ = setup_.make_policy<Eviction>();
  const std::unique_ptr<FaultPrefetch> prefetch_ = setup_.make_policy<FaultPrefetch>();
  heddle_paging hooks_{};

  Counter faults_{setup_.counters, "managed.faults", "pages",
                  "The card's page faults that reached the driver"};
  Counter batches_{setup_.counters, "managed.batches", "batches",
                   "Groups in which the driver served them"};
  Counter host_faults_{setup_.counters, "managed.host_faults", "faults",
                       "The host's accesses that took a block from this card"};
  Counter to_device_{setup_.counters, "managed.bytes_to_device", "bytes",
                     "Migrated from the host to this card"};
  Counter from_peers_{setup_.counters, "managed.bytes_from_peers", "bytes",
                      "Migrated from other cards to this one"};
  Counter to_host_{setup_.counters, "managed.bytes_to_host", "bytes",
                   "Migrated or evicted from this card to the host"};
  Counter cleared_{setup_.counters, "managed.bytes_cleared", "bytes",
                   "Never touched before, so zeroed in VRAM instead of copied"};
  Counter evictions_{setup_.counters, "managed.evictions", "chunks",
                     "Chunks of 2 MiB that left VRAM to make room"};
  Counter remote_{setup_.counters, "managed.remote_blocks", "blocks",
                  "Blocks that a fault mapped across the bus instead of moving"};
  Counter thrashing_{setup_.counters, "managed.thrashing_blocks", "blocks",
                     "Those of them that had reached managed.thrash_limit"};
};

}  // namespace heddle
