#include "models/shared_memory/shared_memory.hpp"

#include "models/support/sm_shape.hpp"

namespace heddle {

SharedMemory::SharedMemory(const sc_core::sc_module_name& name, const Setup& setup)
    : WholeWarpTarget(name, SmShape{setup.config}.clock_mhz),
      banks_(setup.config),
      accesses_(setup.counters, "shared.accesses", "instructions",
                "Warp instructions that used shared memory"),
      passes_(setup.counters, "shared.passes", "passes",
              "Passes through shared memory, which NVIDIA calls wavefronts"),
      conflicts_(setup.counters, "shared.conflicts", "passes",
                 "The passes that bank conflicts, or atomics on one word, added") {}

unsigned SharedMemory::cycles_for(WarpAccess& request) {
  const SharedBanks::Cost cost = banks_.cost_of(*request.access);
  request.passes = cost.cycles;
  request.conflicts = cost.conflicts;
  ++accesses_;
  passes_ += cost.passes;
  conflicts_ += cost.conflicts;
  return cost.latency;
}

}  // namespace heddle
