#pragma once

#include "heddle/support/setup.hpp"
#include "models/support/shared_banks.hpp"
#include "models/support/whole_warp_target.hpp"

namespace heddle {

/// The time of one SM's shared memory: its latency, and the data path's time for each further pass.
class SharedMemory final : public WholeWarpTarget<SharedMemory, WarpAccess> {
 public:
  SharedMemory(const sc_core::sc_module_name& name, const Setup& setup);

  unsigned cycles_for(WarpAccess& request);

 private:
  const SharedBanks banks_;
  Counter accesses_;
  Counter passes_;
  Counter conflicts_;
};

}  // namespace heddle
