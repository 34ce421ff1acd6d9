#include "sw/compiler/cc/loop_passes.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ValueMap.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "sw/compiler/reconvergence/uniformity.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

void extend_on_entry(PHINode& counter) {
  for (BasicBlock* block : SetVector<BasicBlock*>(llvm::from_range, counter.blocks())) {
    IRBuilder<> builder(block->getTerminator());
    Value* low = builder.CreateTrunc(counter.getIncomingValueForBlock(block), builder.getInt32Ty());
    counter.setIncomingValueForBlock(block, builder.CreateSExt(low, counter.getType()));
  }
}

/// What the other bits held may have been all that kept a `nsw` or the like true.
void drop_promises_about(Instruction& counter, DemandedBits& demanded) {
  SetVector<Instruction*> changed;
  changed.insert(&counter);
  for (std::size_t next = 0; next < changed.size(); ++next) {
    Instruction* value = changed[next];
    value->dropPoisonGeneratingAnnotations();
    if (!value->getType()->isIntegerTy() || demanded.getDemandedBits(value).isAllOnes()) continue;
    for (User* user : value->users()) changed.insert(cast<Instruction>(user));
  }
}

/// How many rounds to run as one; 1 to leave the loop alone.
unsigned unroll_factor(const Loop& loop) {
  constexpr unsigned max_unrolled_instructions = 96;
  constexpr unsigned max_loads_in_flight = 16;
  constexpr unsigned max_factor = 8;
  const BasicBlock& body = *loop.getHeader();
  const auto is_call = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || call->isInlineAsm()) return false;
    return !call->getCalledFunction() || !call->getCalledFunction()->isDeclaration();
  };
  const unsigned loads = count_if(body, IsaPred<LoadInst>);
  if (loop.getNumBlocks() > 1 || loads == 0 || any_of(body, is_call) ||
      reconvergence::is_divergent(*body.getTerminator())) {
    return 1;
  }
  const unsigned room = max_unrolled_instructions / body.size();
  const unsigned factor = std::min({max_factor, max_loads_in_flight / loads, room});
  return factor < 4 ? 1 : std::bit_floor(factor);
}

/// Whether the loop steps through a private array that is small enough for registers.
bool walks_small_array(const Loop& loop, ScalarEvolution& evolution) {
  constexpr std::uint64_t most_bytes = 1024;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& access : *block) {
      Value* pointer = getLoadStorePointerOperand(&access);
      const auto* array = pointer ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer)) : nullptr;
      if (!array || !array->isStaticAlloca() ||
          *array->getAllocationSize(array->getDataLayout()) > most_bytes)
        continue;
      const auto* steps = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(pointer));
      if (steps && steps->getLoop() == &loop) return true;
    }
  }
  return false;
}

}  // namespace

PreservedAnalyses UnrollOverArrays::run(Loop& loop, LoopAnalysisManager&,
                                        LoopStandardAnalysisResults& analyses, LPMUpdater&) {
  constexpr std::uint64_t most_instructions = 4096;
  std::uint64_t length = 0;
  for (const BasicBlock* block : loop.blocks()) length += block->size();
  const std::uint64_t rounds = analyses.SE.getSmallConstantTripCount(&loop);
  if (rounds != 0 && rounds * length <= most_instructions &&
      hasUnrollTransformation(&loop) == TM_Unspecified && walks_small_array(loop, analyses.SE)) {
    addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", rounds);
  }
  return PreservedAnalyses::all();
}

PreservedAnalyses NarrowCounters::run(Function& function, FunctionAnalysisManager& analyses) {
  DemandedBits& demanded = analyses.getResult<DemandedBitsAnalysis>(function);
  SmallVector<PHINode*> counters;
  for (const Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    for (PHINode& phi : loop->getHeader()->phis()) {
      if (phi.getType()->isIntegerTy(64) && demanded.getDemandedBits(&phi).isIntN(32)) {
        counters.push_back(&phi);
      }
    }
  }
  for (PHINode* counter : counters) drop_promises_about(*counter, demanded);
  for (PHINode* counter : counters) extend_on_entry(*counter);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

PreservedAnalyses UnrollShortLoops::run(Function& function, FunctionAnalysisManager& analyses) {
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    const unsigned factor = unroll_factor(*loop);
    if (hasUnrollTransformation(loop) == TM_Unspecified && factor > 1) {
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", factor);
    }
  }
  ValueMap<const Value*, bool> was_divergent;
  for (const BasicBlock& block : function) {
    was_divergent[block.getTerminator()] = reconvergence::is_divergent(*block.getTerminator());
  }
  const PreservedAnalyses preserved =
      LoopUnrollPass(LoopUnrollOptions(/*OptLevel=*/3, /*OnlyWhenForced=*/true))
          .run(function, analyses);
  // The new branches test a count that all lanes share.
  for (BasicBlock& block : function) {
    if (!was_divergent.lookup(block.getTerminator())) {
      reconvergence::mark_uniform(*block.getTerminator());
    }
  }
  return preserved;
}

}  // namespace heddle::compiler
