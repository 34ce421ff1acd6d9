// What a GPU wants of its loops and LLVM's pipeline for RISC-V does not do.
#pragma once

#include <llvm/Transforms/Scalar/LoopPassManager.h>

namespace heddle::compiler {

/// An array can live in registers only if all its indices are constants. As nvcc does, this has the
/// loops over one unrolled far beyond what pays on a CPU.
struct UnrollOverArrays : llvm::PassInfoMixin<UnrollOverArrays> {
  static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager&,
                                     llvm::LoopStandardAnalysisResults& analyses,
                                     llvm::LPMUpdater&);
};

/// LLVM keeps an `int` that is stepped by a `size_t`, such as the size of the grid, in 64 bits, and
/// extends its sign again in every round. This extends it where it is set, which is free.
struct NarrowCounters : llvm::PassInfoMixin<NarrowCounters> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

/// A warp stalls at the first use of a load, so a short loop waits for memory on every round, and
/// unrolled it has several loads in flight. Only loops that all lanes leave together qualify:
/// elsewhere a second loop for the remainder would cost more in divergence.
struct UnrollShortLoops : llvm::PassInfoMixin<UnrollShortLoops> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

}  // namespace heddle::compiler
