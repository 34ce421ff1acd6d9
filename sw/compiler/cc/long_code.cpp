#include "sw/compiler/cc/long_code.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

// Lengths are in instructions.
constexpr std::size_t long_code = 4096;
constexpr std::size_t piece_length = 256;
/// The most that copies of one callee may add to a caller, unless each is hardly more than a call.
constexpr std::size_t most_inlined = 4 * long_code;
constexpr std::size_t short_callee = 16;
constexpr std::ptrdiff_t many_addresses = 512;
constexpr unsigned many_uses = 1024;
constexpr unsigned uses_of_a_copy = 128;
constexpr StringLiteral copy_mark = "# heddle.copy";

/// An empty `asm goto` joins the two parts, since no pass merges blocks across one.
void cut_before(Instruction& place) {
  BasicBlock* first = place.getParent();
  BasicBlock* second = first->splitBasicBlock(&place);
  auto* type = FunctionType::get(Type::getVoidTy(place.getContext()), false);
  auto* seam = CallBrInst::Create(type, InlineAsm::get(type, "", "", true), second, {}, {});
  seam->setOnlyAccessesInaccessibleMemory();
  seam->setDoesNotThrow();
  seam->addFnAttr(Attribute::WillReturn);
  ReplaceInstWithInst(first->getTerminator(), seam);
}

bool cut_long_blocks(Function& function) {
  SmallVector<Instruction*> places;
  for (BasicBlock& block : function) {
    if (block.size() <= long_code) continue;
    // From the end, so that each instruction moves once. An `alloca` has to stay in the entry.
    std::size_t length = 0;
    for (Instruction& place : reverse(block)) {
      if (isa<PHINode, AllocaInst>(place)) break;
      // A product fuses only with a sum in its own block.
      const Instruction* before = place.getPrevNode();
      ++length;
      if (length < piece_length ||
          (before && before->getOpcode() == Instruction::FMul && length < 2 * piece_length))
        continue;
      places.push_back(&place);
      length = 0;
    }
  }
  for (Instruction* place : places) cut_before(*place);
  return !places.empty();
}

/// To widen an index, InstCombine lists every use of each integer in it. So while it runs, the uses
/// of a much-used integer are shared among opaque copies. A copy's number keeps it from the others.
bool share_out_uses(Instruction& value) {
  if (!value.getType()->isIntegerTy() || !value.hasNUsesOrMore(many_uses)) return false;
  const std::optional<BasicBlock::iterator> place = value.getInsertionPointAfterDef();
  if (!place) return false;
  IRBuilder<> builder((*place)->getParent(), *place);
  auto* type = FunctionType::get(value.getType(), {value.getType(), builder.getInt64Ty()}, false);
  InlineAsm* opaque = InlineAsm::get(type, copy_mark, "=r,0,i", false);
  CallInst* copy = nullptr;
  for (auto [number, use] : enumerate(to_vector(make_pointer_range(value.uses())))) {
    if (number % uses_of_a_copy == 0) {
      copy = builder.CreateCall(opaque, {&value, builder.getInt64(number)});
      copy->setDoesNotAccessMemory();
      copy->setDoesNotThrow();
      copy->addFnAttr(Attribute::WillReturn);
    }
    use->set(copy);
  }
  return true;
}

struct DropCopies : PassInfoMixin<DropCopies> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager&) {
    PreservedAnalyses preserved = PreservedAnalyses::all();
    for (Instruction& each : make_early_inc_range(instructions(function))) {
      const auto* call = dyn_cast<CallInst>(&each);
      const auto* text = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
      if (!text || text->getAsmString() != copy_mark) continue;
      each.replaceAllUsesWith(each.getOperand(0));
      each.eraseFromParent();
      preserved = PreservedAnalyses::none();
    }
    return preserved;
  }
};

struct DivideLongCode : PassInfoMixin<DivideLongCode> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager&) {
    bool changed = cut_long_blocks(function);
    for (Instruction& each : instructions(function)) changed |= share_out_uses(each);
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

/// The inliner weighs each call alone, so it would copy `sin` into each of a thousand lines. This
/// runs on a callee once it is optimised, which is before its callers are.
struct KeepRepeatedCalls : PassInfoMixin<KeepRepeatedCalls> {
  static PreservedAnalyses run(Function& callee, FunctionAnalysisManager&) {
    const std::size_t length = callee.getInstructionCount();
    if (length <= short_callee) return PreservedAnalyses::all();
    DenseMap<const Function*, std::size_t> copies;
    for (const CallInst* call : calls_of(&callee)) ++copies[call->getFunction()];
    for (CallInst* call : calls_of(&callee)) {
      if ((copies[call->getFunction()] - 1) * length > most_inlined) call->setIsNoInline();
    }
    return PreservedAnalyses::all();
  }
};

bool is_long(const Function& function) { return function.getInstructionCount() > long_code; }

bool has_many_addresses(const Function& function) {
  return count_if(instructions(function), [](const Instruction& each) {
           const auto* address = dyn_cast<GetElementPtrInst>(&each);
           return address && !address->hasAllConstantIndices();
         }) > many_addresses;
}

void set_llvm_flag(StringRef name, bool value) {
  *static_cast<cl::opt<bool>*>(cl::getRegisteredOptions().lookup(name)) = value;
}

bool should_run(StringRef pass, const Function& function) {
  // It would sink a long chain of sums away from its loads, which must then all stay live.
  if (pass == "InstCombinePass") {
    const bool has_long_block = any_of(
        function, [](const BasicBlock& each) { return hasNItemsOrMore(each, piece_length); });
    set_llvm_flag("instcombine-code-sinking", !has_long_block && !is_long(function));
  }
  // These compare each address and each sum with all before it.
  if (pass == "StraightLineStrengthReducePass" || pass == "NaryReassociatePass") {
    return !is_long(function) && !has_many_addresses(function);
  }
  return true;
}

}  // namespace

void bound_optimiser(PassBuilder& builder, PassInstrumentationCallbacks& callbacks) {
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(createModuleToFunctionPassAdaptor(DivideLongCode()));
      });
  // Inlining, unrolling and folding branches make new long blocks.
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(DivideLongCode()); });
  builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager& passes, OptimizationLevel) { passes.addPass(KeepRepeatedCalls()); });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager& passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(createModuleToFunctionPassAdaptor(DropCopies()));
      });
  callbacks.registerShouldRunOptionalPassCallback([](StringRef pass, const Any& unit) {
    const auto* function = any_cast<const Function*>(&unit);
    return !function || should_run(pass, **function);
  });
}

void cut_long_blocks(llvm::Module& module) {
  for (Function& function : module) cut_long_blocks(function);
}

}  // namespace heddle::compiler
