#pragma once

#include "heddle/support/access.hpp"
#include "heddle/support/cycle.hpp"
#include "heddle/support/extension.hpp"

/// Ignorable extensions by which a register file or a shared memory can take a warp's instruction
/// as one transaction, in place of many reads and writes.
///
/// Before simulation the SM sends one by debug transport, with TLM_IGNORE_COMMAND. A target that
/// sets `accepted` gets one for each instruction from then on, by nb_transport_fw(). The delay
/// counts from `cycle`. The target must add its time to it, and return TLM_COMPLETED.

namespace heddle {

struct WarpOperands : Extension<WarpOperands> {
  bool accepted = false;
  Cycle cycle = 0;  ///< of the SM's clock, which may be ahead of simulated time
  unsigned slot = 0;
  const isa::Instruction* instruction = nullptr;
};

struct WarpAccess : Extension<WarpAccess> {
  bool accepted = false;
  Cycle cycle = 0;
  const Access* access = nullptr;
  /// For the target to set: the cycles until it can take the next access.
  unsigned passes = 1;
  unsigned conflicts = 0;  ///< for the target to set, if it wants them in the profile
};

}  // namespace heddle
