#include "sw/compiler/cc/lowering.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "sw/compiler/cc/float_atomics.hpp"
#include "sw/compiler/cc/instructions.hpp"
#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

template <class Kind>
std::vector<Kind*> all(llvm::Module& module) {
  std::vector<Kind*> found;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (auto* match = dyn_cast<Kind>(&instruction)) found.push_back(match);
    }
  }
  return found;
}

CallInst* call_library(IRBuilder<>& builder, const std::string& name, Type* result,
                       ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                name, FunctionType::get(result, types, false)),
                            arguments);
}

Value* as_generic(IRBuilder<>& builder, Value* pointer) {
  return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy());
}

void append_printf_values(IRBuilder<>& builder, Value* value, SmallVectorImpl<Value*>& values) {
  Type* type = value->getType();
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
    for (unsigned i = 0; i < vector->getNumElements(); ++i) {
      append_printf_values(builder, builder.CreateExtractElement(value, i), values);
    }
  } else if (type->isFloatingPointTy()) {
    values.push_back(builder.CreateFPExt(value, builder.getDoubleTy()));
  } else {
    values.push_back(type->isPointerTy() ? value
                                         : builder.CreateSExtOrTrunc(value, builder.getInt64Ty()));
  }
}

void lower_printf(CallInst& call) {
  IRBuilder<> builder(&call);
  SmallVector<Value*> values;
  for (const Use& argument : drop_begin(call.args())) {
    if (call.isByValArgument(call.getArgOperandNo(&argument))) refuse(call, "printf of a struct");
    append_printf_values(builder, argument, values);
  }
  Type* word = builder.getInt64Ty();
  Value* slots = IRBuilder<>(&call.getFunction()->front().front())
                     .CreateAlloca(ArrayType::get(word, values.size()));
  builder.CreateLifetimeStart(slots);
  for (const auto& [index, value] : enumerate(values)) {
    builder.CreateStore(value, builder.CreateConstGEP1_64(word, slots, index));
  }
  Value* result = call_library(
      builder, "__heddle_printf", builder.getInt32Ty(),
      {as_generic(builder, call.getArgOperand(0)), slots, builder.getInt32(values.size())});
  builder.CreateLifetimeEnd(slots);
  replace(call, result);
}

/// Calls the C library's function of this name, such as `sinf` or `sin`, on each element.
void lower_to_libm(Instruction& instruction, StringRef name, ArrayRef<Value*> operands) {
  IRBuilder<> builder(&instruction);
  Type* element = instruction.getType()->getScalarType();
  Type* real = element->is16bitFPTy() ? builder.getFloatTy() : element;
  const auto call = [&](SmallVector<Value*> scalars) {
    for (Value*& each : scalars) {
      if (each->getType() == element) each = builder.CreateFPExt(each, real);
    }
    const std::string function = name.str() + (real->isFloatTy() ? "f" : "");
    return builder.CreateFPTrunc(call_library(builder, function, real, scalars), element);
  };
  const auto* vector = dyn_cast<FixedVectorType>(instruction.getType());
  if (!vector) return replace(instruction, call(to_vector(operands)));

  Value* result = PoisonValue::get(instruction.getType());
  for (unsigned i = 0; i < vector->getNumElements(); ++i) {
    SmallVector<Value*> scalars;
    for (Value* each : operands) {
      scalars.push_back(each->getType()->isVectorTy() ? builder.CreateExtractElement(each, i)
                                                      : each);
    }
    result = builder.CreateInsertElement(result, call(scalars), i);
  }
  replace(instruction, result);
}

void lower_intrinsic(IntrinsicInst& call) {
  static constexpr StringLiteral libm[] = {
      "acos", "asin",  "atan", "atan2",     "cos", "cosh", "exp", "exp10", "exp2", "ldexp",
      "log",  "log10", "log2", "nearbyint", "pow", "powi", "sin", "sinh",  "tan",  "tanh"};
  StringRef name = Intrinsic::getBaseName(call.getIntrinsicID());
  name.consume_front("llvm.");
  const SmallVector<Value*> arguments(call.args());
  if (is_contained(libm, name)) return lower_to_libm(call, name, arguments);
  if (name == "va_start") refuse(call, "variadic functions are not supported in device code");
  // RISC-V ends a trap with an illegal instruction; ebreak before it names the fault better.
  if (name == "trap") IRBuilder<>(&call).CreateIntrinsic(Intrinsic::debugtrap, {});
  if (name.starts_with("nvvm.")) {
    // libclc reads its ids through these. The device library defines those that it uses.
    std::string function = "__heddle_" + name.str();
    std::ranges::replace(function, '.', '_');
    IRBuilder<> builder(&call);
    replace(call, call_library(builder, function, call.getType(), arguments));
  }
}

/// The hardware's atomics are on words; the library does narrower ones inside a word.
void lower_narrow_exchange(AtomicCmpXchgInst& exchange) {
  Type* type = exchange.getNewValOperand()->getType();
  if (!type->isIntegerTy(8) && !type->isIntegerTy(16)) return;
  IRBuilder<> builder(&exchange);
  Type* word = builder.getInt32Ty();
  Value* old = call_library(builder, "__heddle_exchange_narrow", word,
                            {as_generic(builder, exchange.getPointerOperand()),
                             builder.getInt32(cast<IntegerType>(type)->getBitMask()),
                             builder.CreateZExt(exchange.getCompareOperand(), word),
                             builder.CreateZExt(exchange.getNewValOperand(), word)});
  old = builder.CreateTrunc(old, type);
  Value* pair = builder.CreateInsertValue(PoisonValue::get(exchange.getType()), old, 0);
  replace(exchange, builder.CreateInsertValue(
                        pair, builder.CreateICmpEQ(old, exchange.getCompareOperand()), 1));
}

/// A count that wraps at the largest number, as OpenCL's atomic_inc does, is a plain addition.
void simplify_wrapping_update(AtomicRMWInst& update) {
  const bool counts_up = update.getOperation() == AtomicRMWInst::UIncWrap;
  if (!counts_up && update.getOperation() != AtomicRMWInst::UDecWrap) return;
  const auto* limit = dyn_cast<ConstantInt>(update.getValOperand());
  if (!limit || !limit->isMinusOne()) return;
  update.setOperation(AtomicRMWInst::Add);
  update.setOperand(1, ConstantInt::getSigned(update.getType(), counts_up ? 1 : -1));
}

void lower_update_to_loop(AtomicRMWInst& update) {
  simplify_wrapping_update(update);
  const AtomicRMWInst::BinOp operation = update.getOperation();
  const unsigned bits = update.getDataLayout().getTypeSizeInBits(update.getType());
  const bool has_instruction = operation == AtomicRMWInst::FAdd
                                   ? adds_atomically(*update.getType())
                                   : bits >= 32 && operation <= AtomicRMWInst::UMin &&
                                         operation != AtomicRMWInst::Nand &&
                                         !update.getType()->isVectorTy();
  if (has_instruction) return;

  IRBuilder<> builder(&update);
  Type* word = builder.getIntNTy(bits);
  LoadInst* first = builder.CreateLoad(word, update.getPointerOperand(), /*isVolatile=*/true);
  BasicBlock* before = update.getParent();
  BasicBlock* loop = before->splitBasicBlock(&update);
  BasicBlock* after = loop->splitBasicBlock(&update);
  loop->getTerminator()->eraseFromParent();

  builder.SetInsertPoint(loop);
  PHINode* seen = builder.CreatePHI(word, 2);
  Value* old = builder.CreateBitCast(seen, update.getType());
  Value* wanted = buildAtomicRMWValue(operation, builder, old, update.getValOperand());
  Value* exchange = builder.CreateAtomicCmpXchg(
      update.getPointerOperand(), seen, builder.CreateBitCast(wanted, word), update.getAlign(),
      update.getOrdering(), AtomicOrdering::Monotonic);
  seen->addIncoming(first, before);
  seen->addIncoming(builder.CreateExtractValue(exchange, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(exchange, 1), after, loop);
  replace(update, old);
}

void copy_struct_argument(llvm::Argument& argument) {
  Function& function = *argument.getParent();
  IRBuilder<> builder(&function.front().front());
  AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType());
  const Align alignment = argument.getParamAlign().valueOrOne();
  const std::uint64_t bytes = *copy->getAllocationSize(function.getDataLayout());
  copy->setAlignment(std::max(copy->getAlign(), alignment));
  argument.replaceAllUsesWith(copy);
  builder.SetInsertPointPastAllocas(&function);
  builder.CreateMemCpy(copy, alignment, &argument, alignment, bytes);
  if (!is_kernel(function)) return;
  // Nothing writes a launch's arguments, so the optimiser drops a copy that is only read.
  argument.addAttr(Attribute::NoAlias);
  argument.addAttr(Attribute::ReadOnly);
  if (bytes > 0) function.addDereferenceableParamAttr(argument.getArgNo(), bytes);
}

bool synchronises(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return llvm::isa<FenceInst>(instruction) || (call && call->isIndirectCall()) ||
         (callee && is_instruction(*callee) && !callee->onlyAccessesInaccessibleMemory() &&
          !callee->onlyReadsMemory());
}

}  // namespace

void lower_to_library_calls(llvm::Module& module) {
  Function* printf = module.getFunction("printf");
  if (printf && printf->isDeclaration()) {
    for (CallInst* call : calls_of(printf)) lower_printf(*call);
  }
  for (IntrinsicInst* call : all<IntrinsicInst>(module)) lower_intrinsic(*call);
  for (BinaryOperator* operation : all<BinaryOperator>(module)) {
    if (operation->getOpcode() != Instruction::FRem) continue;
    lower_to_libm(*operation, "fmod", {operation->getOperand(0), operation->getOperand(1)});
  }
  reveal_float_atomics(module);
  for (AtomicRMWInst* update : all<AtomicRMWInst>(module)) lower_update_to_loop(*update);
  for (AtomicCmpXchgInst* exchange : all<AtomicCmpXchgInst>(module)) {
    lower_narrow_exchange(*exchange);
  }
}

void flush_subnormal_constants(llvm::Module& module) {
  for (BinaryOperator* operation : all<BinaryOperator>(module)) {
    if (operation->getType()->getScalarType()->isHalfTy()) continue;
    for (Use& operand : operation->operands()) {
      const auto* constant = dyn_cast<ConstantFP>(operand);
      if (!constant || !constant->getValue().isDenormal()) continue;
      operand.set(ConstantFP::getZero(constant->getType(), constant->isNegative()));
    }
  }
}

void lower_struct_arguments(llvm::Module& module) {
  for (Function& function : module) {
    for (llvm::Argument& argument : function.args()) {
      if (argument.hasByValAttr() && !function.isDeclaration()) copy_struct_argument(argument);
      argument.removeAttr(Attribute::ByVal);
    }
  }
  for (CallBase* call : all<CallBase>(module)) {
    for (unsigned i = 0; i < call->arg_size(); ++i) call->removeParamAttr(i, Attribute::ByVal);
  }
}

void protect_synchronisation(llvm::Module& module) {
  SetVector<Function*> affected;
  for (Function& function : module) {
    if (any_of(instructions(function), synchronises)) affected.insert(&function);
  }
  for (std::size_t next = 0; next < affected.size(); ++next) {
    for (CallInst* call : calls_of(affected[next])) affected.insert(call->getFunction());
    for (llvm::Argument& argument : affected[next]->args()) argument.removeAttr(Attribute::NoAlias);
  }
}

}  // namespace heddle::compiler
