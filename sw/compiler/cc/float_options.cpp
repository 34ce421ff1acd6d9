#include "sw/compiler/cc/float_options.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral flush_attribute = "heddle-ftz";
/// It stands for a flush. The optimiser moves and merges it, but never looks through it.
constexpr Intrinsic::ID flush_mark = Intrinsic::arithmetic_fence;

bool holds_floats(const Value* value) { return value->getType()->getScalarType()->isFloatTy(); }

/// The guide's table of functions that --use_fast_math replaces. `sincosf` calls two of them.
void use_native_functions(llvm::Module& module) {
  for (const std::string name :
       {"sin", "cos", "tan", "exp", "exp10", "log", "log2", "log10", "pow"}) {
    const std::string native = "native_" + (name == "pow" ? "powr" : name);
    const std::string symbol =
        "_Z" + std::to_string(native.size()) + native + (name == "pow" ? "ff" : "f");
    // C++'s overloads for float come as intrinsics.
    for (const std::string& spelling : {name + "f", "llvm." + name + ".f32"}) {
      Function* precise = module.getFunction(spelling);
      if (!precise || !precise->isDeclaration()) continue;
      precise->replaceAllUsesWith(
          module.getOrInsertFunction(symbol, precise->getFunctionType()).getCallee());
    }
  }
}

/// PTX's div.approx multiplies by the reciprocal, which is flushed for a divisor above 2^126.
/// div.full first scales a divisor that is so large, or subnormal, into range.
Value* divide_approximately(BinaryOperator& division, bool full_range) {
  IRBuilder<> builder(&division);
  Type* real = division.getType();
  const auto number = [&](double value) { return ConstantFP::get(real, value); };
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  if (full_range) {
    Value* size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, divisor);
    Value* scale = builder.CreateSelect(builder.CreateFCmpOLT(size, number(0x1p-126)),
                                        number(0x1p24), number(1));
    scale = builder.CreateSelect(builder.CreateFCmpOGT(size, number(0x1p126)), number(0.25), scale);
    dividend = builder.CreateFMul(dividend, scale);
    divisor = builder.CreateFMul(divisor, scale);
  }
  const FunctionCallee reciprocal =
      division.getModule()->getOrInsertFunction("__heddle_rcp", real, real);
  return builder.CreateFMul(dividend, builder.CreateCall(reciprocal, divisor));
}

void approximate_divisions(Function& function, bool full_range) {
  // CUDA's intrinsics, such as __fdiv_rn, round as they say under any option.
  static const Regex intrinsic("^_ZL?[0-9]+__");
  if (intrinsic.match(function.getName())) return;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (instruction.getOpcode() != Instruction::FDiv || !instruction.getType()->isFloatTy()) {
      continue;
    }
    instruction.replaceAllUsesWith(
        divide_approximately(cast<BinaryOperator>(instruction), full_range));
    instruction.eraseFromParent();
  }
}

/// Whether PTX has the .ftz modifier on it. What only moves bits has none, and CUDA's conversions
/// of 16-bit floats do not use it.
bool computes(const Instruction& instruction) {
  if (llvm::isa<FPExtInst>(instruction) &&
      instruction.getOperand(0)->getType()->getScalarSizeInBits() == 16) {
    return false;
  }
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    const Function* callee = call->getCalledFunction();
    static const Regex on_bits("copysign|nextafter|is\\.fpclass|fcvt_(h|bf)_");
    return callee && callee->isDeclaration() && !on_bits.match(callee->getName());
  }
  return llvm::isa<BinaryOperator, UnaryOperator, FCmpInst, FPExtInst, FPTruncInst>(instruction);
}

Value* flush(IRBuilder<>& builder, Value* value) {
  if (const auto* constant = dyn_cast<ConstantFP>(value)) {
    if (!constant->getValue().isDenormal()) return value;
    return ConstantFP::getZero(value->getType(), constant->isNegative());
  }
  return builder.CreateIntrinsic(flush_mark, {value->getType()}, {value});
}

void flush_around(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  for (Use& operand : instruction.operands()) {
    if (holds_floats(operand)) operand.set(flush(builder, operand));
  }
  if (!holds_floats(&instruction)) return;
  builder.SetInsertPoint(instruction.getParent(), std::next(instruction.getIterator()));
  builder.SetCurrentDebugLocation(instruction.getDebugLoc());
  Value* result = flush(builder, &instruction);
  instruction.replaceUsesWithIf(result, [&](const Use& use) { return use.getUser() != result; });
}

bool is_flush(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call && call->getIntrinsicID() == flush_mark;
}

std::vector<CallInst*> flushes_in(llvm::Module& module) {
  std::vector<CallInst*> flushes;
  for (Function& function : module) {
    if (function.getIntrinsicID() == flush_mark) append_range(flushes, calls_of(&function));
  }
  return flushes;
}

bool is_never_subnormal(const Value* value, unsigned depth = 3) {
  if (const auto* constant = dyn_cast<ConstantFP>(value)) return !constant->getValue().isDenormal();
  if (llvm::isa<FPExtInst>(value)) return cast<User>(value)->getOperand(0)->getType()->isHalfTy();
  if (is_flush(value) || llvm::isa<SIToFPInst, UIToFPInst>(value)) return true;
  if (depth == 0 || !llvm::isa<PHINode, SelectInst, UnaryOperator>(value)) return false;
  return all_of(cast<User>(value)->operand_values(), [&](const Value* operand) {
    return !holds_floats(operand) || is_never_subnormal(operand, depth - 1);
  });
}

/// A fused multiply-add does not round its product, and so does not flush it.
bool lies_inside_fma(const CallInst& mark) {
  const auto may_fuse_as = [](const Value* value, unsigned opcode) {
    const auto* operation = dyn_cast<BinaryOperator>(value);
    return operation && operation->getOpcode() == opcode && operation->hasAllowContract();
  };
  return may_fuse_as(mark.getArgOperand(0), Instruction::FMul) &&
         all_of(mark.users(), [&](const User* user) {
           return may_fuse_as(user, Instruction::FAdd) || may_fuse_as(user, Instruction::FSub);
         });
}

Value* expand_flush(CallInst& mark) {
  constexpr std::uint32_t exponent_bits = 0x7F80'0000;
  IRBuilder<> builder(&mark);
  Value* value = mark.getArgOperand(0);
  Type* word = value->getType()->getWithNewType(builder.getInt32Ty());
  Value* bits = builder.CreateBitCast(value, word);
  Value* kept = builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(bits, exponent_bits)),
                                     Constant::getNullValue(word), bits);
  return builder.CreateCopySign(builder.CreateBitCast(kept, value->getType()), value);
}

void settle(CallInst& mark, Value* result) {
  mark.replaceAllUsesWith(result);
  mark.eraseFromParent();
}

}  // namespace

void apply_float_options(llvm::Module& module, const Arithmetic& arithmetic) {
  if (arithmetic.fast_math) use_native_functions(module);
  const bool flushes = arithmetic.flushes_subnormals.value_or(arithmetic.fast_math);
  const bool precise = arithmetic.divides_precisely.value_or(!arithmetic.fast_math);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (!precise) approximate_divisions(function, /*full_range=*/!arithmetic.fast_math || !flushes);
    if (flushes && !function.getName().contains("__fmaf_ieee_"))
      function.addFnAttr(flush_attribute);
  }
}

void mark_flushes(llvm::Module& module) {
  std::vector<Instruction*> operations;
  for (Function& function : module) {
    if (!function.hasFnAttribute(flush_attribute)) continue;
    for (Instruction& instruction : instructions(function)) {
      if (computes(instruction)) operations.push_back(&instruction);
    }
  }
  for (Instruction* operation : operations) flush_around(*operation);
}

void expand_flushes(llvm::Module& module) {
  for (CallInst* mark : flushes_in(module)) {
    if (is_never_subnormal(mark->getArgOperand(0))) settle(*mark, mark->getArgOperand(0));
  }
  for (CallInst* mark : flushes_in(module)) {
    settle(*mark, lies_inside_fma(*mark) ? mark->getArgOperand(0) : expand_flush(*mark));
  }
}

}  // namespace heddle::compiler
