#pragma once

#include <llvm/IR/PassManager.h>

namespace heddle::compiler {

/// Finds the accesses whose addresses differ by a constant, however their indices are written. All
/// but the first then take no arithmetic, a load that repeats another goes, and each access learns
/// how far it is aligned.
struct ShareAddresses : llvm::PassInfoMixin<ShareAddresses> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

}  // namespace heddle::compiler
