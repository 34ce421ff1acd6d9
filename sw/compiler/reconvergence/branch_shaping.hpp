// Decides which choices are branches, and where they stand.
#pragma once

namespace llvm {
class Function;
class Loop;
}  // namespace llvm

namespace heddle::reconvergence {

/// FSEL off. LLVM selects between floats of its own accord, so this puts back the
/// branch that a machine with float registers would need.
void branch_on_float_selects(llvm::Function& function);

/// Whether unswitching might send the lanes of a warp through two copies of the loop, one after the
/// other, that have more in common than the branch and the join which it saves.
bool unswitching_repeats_work(const llvm::Loop& loop);

}  // namespace heddle::reconvergence
