#include "sw/paging/pager.hpp"

#include "heddle/support/observer.hpp"

namespace heddle {
namespace {

Migration::Cause cause_of(heddle_migration_cause cause) {
  switch (cause) {
    case HEDDLE_MIGRATION_CARD_FAULT:
      return Migration::Cause::card_fault;
    case HEDDLE_MIGRATION_HOST_FAULT:
      return Migration::Cause::host_fault;
    case HEDDLE_MIGRATION_PREFETCH:
      return Migration::Cause::prefetch;
    default:
      return Migration::Cause::allocation;
  }
}

}  // namespace

Pager::Pager(Context& context) : setup_(context), listeners_(context.listeners()) {
  Config& config = context.config;
  hooks_.context = this;
  hooks_.batch_ns = config.integer(
      "managed.batch_ns", 50'000, {0, 10'000'000}, "ns",
      "The driver's own time for a batch of faults, a host's fault or a prefetch (default: with "
      "the card's part, the 73 us of a group with nothing to copy in an RTX 2060 Max-Q's profile)");
  hooks_.block_ns = config.integer(
      "managed.block_ns", 4900, {0, 1'000'000}, "ns",
      "Its further time for each 64 KiB that a fault copies (default: what is left of that "
      "profile's 2.8 ms for 8 MiB, less 12 groups and a prefetch's 1.3 ms)");
  hooks_.thrash_limit = config.integer(
      "managed.thrash_limit", 3, {1, 255}, "times",
      "How often faults may bring one block during one launch or copy, before it is mapped across "
      "the bus (default: NVIDIA's uvm_perf_thrashing_threshold)");
  hooks_.victim = [](void* self, const heddle_resident* candidates,
                     std::uint64_t count) -> std::uint64_t {
    return static_cast<Pager*>(self)->eviction_->victim({candidates, count});
  };
  hooks_.prefetch = [](void* self, const heddle_demand* demand) {
    return static_cast<Pager*>(self)->prefetch_->blocks(*demand);
  };
  hooks_.report = [](void* self, const heddle_migration* migration) {
    static_cast<Pager*>(self)->record(*migration);
  };
}

void Pager::record(const heddle_migration& migration) {
  if (migration.cause == HEDDLE_MIGRATION_HOST_FAULT) {
    host_faults_ += migration.faults;
  } else if (migration.faults != 0) {
    faults_ += migration.faults;
    ++batches_;
  }
  to_device_ += migration.bytes_from_host;
  from_peers_ += migration.bytes_from_peers;
  to_host_ += migration.bytes_to_host;
  cleared_ += migration.bytes_cleared;
  evictions_ += migration.evictions;
  remote_ += migration.remote_blocks;
  thrashing_ += migration.thrashing_blocks;

  const auto time = [](std::uint64_t ns) {
    return sc_core::sc_time::from_value(ns * sc_core::sc_time(1, sc_core::SC_NS).value());
  };
  listeners_.tell(&Observer::migration_finished,
                  Migration{.cause = cause_of(migration.cause),
                            .bytes_in = migration.bytes_from_host + migration.bytes_from_peers,
                            .bytes_out = migration.bytes_to_host,
                            .started = time(migration.started_ns),
                            .ended = time(migration.ended_ns)});
}

}  // namespace heddle
