#include "sw/compiler/reconvergence/branch_shaping.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sw/compiler/reconvergence/uniformity.hpp"

namespace heddle::reconvergence {

using namespace llvm;

namespace {

// Costs are in issue slots.
constexpr int slow_operation_cost = 8;
constexpr int jump_cost = 2;  // it holds its warp, as a branch and a priority instruction do
constexpr int branch_and_join_cost = 4 * jump_cost;  // the branch, two lowers and a raise

bool is_float_select(const Instruction& instruction) {
  return isa<SelectInst>(instruction) && instruction.getType()->isFloatingPointTy();
}

int cost_of(const Instruction& instruction) {
  if (isa<TruncInst, BitCastInst, FreezeInst, AddrSpaceCastInst>(instruction)) return 0;
  const bool is_slow = instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv;
  return is_slow ? slow_operation_cost : 1;
}

/// The cost of an iteration, less the sides of `choice`.
int cost_outside_sides(const llvm::Loop& loop, const Instruction& choice) {
  const DominatorTree dominators(*loop.getHeader()->getParent());
  int cost = 0;
  for (const BasicBlock* block : loop.blocks()) {
    const auto is_in = [&](const BasicBlock* side) {
      return dominators.dominates({choice.getParent(), side}, block);
    };
    if (choice.isTerminator() && any_of(successors(&choice), is_in)) continue;
    if (any_of(loop, [&](const llvm::Loop* inner) { return inner->contains(block); })) {
      return INT_MAX;
    }
    for (const Instruction& each : make_range(block->getFirstNonPHIIt(), block->end())) {
      if (isa<CallInst>(each) && !isa<IntrinsicInst>(each)) return INT_MAX;
      cost += cost_of(each);
    }
  }
  return cost;
}

/// One half of an `and` or an `or` is enough to unswitch on.
bool has_divergent_invariant(const llvm::Loop& loop, const Instruction& choice) {
  const Value* condition = choice.getOperand(0);
  SmallVector<const Value*> parts{condition};
  if (isa<BinaryOperator, SelectInst>(condition) && condition->getType()->isIntegerTy(1)) {
    append_range(parts, cast<User>(condition)->operands());
  }
  return any_of(parts, [&](const Value* part) {
    return loop.isLoopInvariant(part) && may_differ_between_lanes(*part, *choice.getFunction());
  });
}

}  // namespace

void branch_on_float_selects(Function& function) {
  for (BasicBlock& block : function) {
    const auto first = find_if(block, is_float_select);
    if (first == block.end()) continue;
    // Neighbours with one condition share a branch. The loop goes on in the block after it.
    Value* condition = first->getOperand(0);
    SmallVector<Instruction*> selects;
    for (Instruction& select : make_range(first, block.end())) {
      const auto is_grouped = [&](const Value* operand) { return is_contained(selects, operand); };
      if (!is_float_select(select) || select.getOperand(0) != condition ||
          any_of(select.operands(), is_grouped))
        break;
      selects.push_back(&select);
    }
    auto* defined = new FreezeInst(condition, "", first);
    BasicBlock* side = SplitBlockAndInsertIfThen(defined, first, false)->getParent();
    for (Instruction* select : selects) {
      PHINode* phi = PHINode::Create(select->getType(), 2);
      phi->addIncoming(select->getOperand(1), side);
      phi->addIncoming(select->getOperand(2), &block);
      ReplaceInstWithInst(select, phi);
    }
  }
}

bool unswitching_repeats_work(const llvm::Loop& loop) {
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& choice : *block) {
      // Only warps that do part repeat anything, say half of them.
      if (isa<BranchInst, SwitchInst, SelectInst>(choice) &&
          has_divergent_invariant(loop, choice) &&
          cost_outside_sides(loop, choice) / 2 > branch_and_join_cost) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace heddle::reconvergence
