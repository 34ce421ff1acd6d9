#include "sw/compiler/cc/instructions.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "sw/compiler/cc/division.hpp"
#include "sw/compiler/cc/ir.hpp"
#include "sw/compiler/reconvergence/instruction_set.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

enum class Effect {
  none,
  depends_on_place,  ///< It matters which lanes run it, and when.
  orders_memory      ///< Other threads' stores show after it.
};

struct Definition {
  std::string name;
  std::string encoding;  ///< With $0, $1... for the result and the operands.
  Effect effect;
};

Effect effect_of(isa::Kind kind) {
  using enum isa::Kind;
  if (kind == compute) return Effect::none;
  return kind == ballot || kind == shuffle || kind == active_mask ? Effect::depends_on_place
                                                                  : Effect::orders_memory;
}

const std::vector<Definition> definitions = [] {
  std::vector<Definition> all{{"cycle", "csrr $0, cycle", Effect::orders_memory},
                              {"thread_word", "mv $0, tp", Effect::depends_on_place},
                              {"set_thread_word", "mv tp, $0", Effect::depends_on_place}};
  for (const isa::Encoding& row : isa::encodings()) {
    const std::string text = isa::stock_assembly(row);
    if (!text.empty()) all.push_back({row.mnemonic, text, effect_of(row.kind)});
  }
  return all;
}();

constexpr StringLiteral prefix = "__heddle_";
constexpr StringLiteral read_csr = "__heddle_csr";

Function* declaration(const llvm::Module& module, const Definition& definition) {
  return module.getFunction(prefix.str() + definition.name);
}

unsigned csr_number(const CallInst& call) {
  const auto* number = dyn_cast<ConstantInt>(call.getArgOperand(0));
  if (!number) refuse(call, "the number of a CSR must be a constant");
  return number->getZExtValue();
}

void describe(Function& function, Effect effect) {
  function.setAttributes({});
  function.setDoesNotThrow();
  function.setWillReturn();
  function.addFnAttr(Attribute::NoCallback);
  if (effect == Effect::none) {
    function.setDoesNotAccessMemory();
    function.setSpeculatable();
    function.setNoSync();
  } else {
    function.setConvergent();
    if (effect == Effect::depends_on_place) function.setOnlyAccessesInaccessibleMemory();
  }
  // Two calls that meet other lanes are two places in the code, and two CSRs are two constants.
  function.addFnAttr(Attribute::NoMerge);
  for (CallInst* call : calls_of(&function)) call->setAttributes({});
}

void replace_with_assembly(CallInst& call, const std::string& text, ArrayRef<Value*> operands,
                           Effect effect) {
  SmallVector<StringRef> constraints(operands.size(), "r");
  if (!call.getType()->isVoidTy()) constraints.insert(constraints.begin(), "=r");
  if (effect == Effect::orders_memory) constraints.push_back("~{memory}");
  SmallVector<Type*> types;
  for (const Value* operand : operands) types.push_back(operand->getType());

  InlineAsm* assembly = InlineAsm::get(FunctionType::get(call.getType(), types, false), text,
                                       join(constraints, ","), effect != Effect::none);
  CallInst* replacement = CallInst::Create(assembly, operands, "", call.getIterator());
  replacement->copyMetadata(call);
  replacement->setMemoryEffects(call.getMemoryEffects());
  replacement->setDoesNotThrow();
  if (effect != Effect::none) replacement->setConvergent();
  call.replaceAllUsesWith(replacement);
  call.eraseFromParent();
}

/// The optimiser knows these as `atomicrmw`, which LLVM's RISC-V target would make a loop of.
void call_for_float_atomics(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    if (!update || update->getOperation() != AtomicRMWInst::FAdd) continue;
    IRBuilder<> builder(update);
    Type* real = update->getType();
    const FunctionCallee add = function.getParent()->getOrInsertFunction(
        real->isFloatTy() ? "__heddle_amofadd_w" : "__heddle_amofadd_d", real, builder.getPtrTy(),
        real);
    Value* address = builder.CreateAddrSpaceCast(update->getPointerOperand(), builder.getPtrTy());
    update->replaceAllUsesWith(builder.CreateCall(add, {address, update->getValOperand()}));
    update->eraseFromParent();
  }
}

}  // namespace

bool is_instruction(const Function& function) {
  StringRef name = function.getName();
  return name == read_csr || is_division(function) ||
         (name.consume_front(prefix) &&
          any_of(definitions, [&](const Definition& each) { return each.name == name; }));
}

bool uses_thread_word(const llvm::Module& module) {
  return module.getFunction("__heddle_thread_word") ||
         module.getFunction("__heddle_set_thread_word");
}

void describe_instructions(llvm::Module& module) {
  for (const Definition& definition : definitions) {
    if (Function* function = declaration(module, definition)) {
      describe(*function, definition.effect);
    }
  }
  Function* reader = module.getFunction(read_csr);
  if (!reader) return;
  describe(*reader, Effect::none);
  for (CallInst* call : calls_of(reader)) {
    for (const isa::Csr& csr : isa::own_csrs) {
      if (csr.bits < 64 && csr.has(csr_number(*call))) {
        call->addRangeRetAttr({APInt(64, 0), APInt::getOneBitSet(64, csr.bits)});
      }
    }
  }
}

void emit_instructions(llvm::Module& module) {
  for (Function& function : module) call_for_float_atomics(function);
  for (const Definition& definition : definitions) {
    for (CallInst* call : calls_of(declaration(module, definition))) {
      replace_with_assembly(*call, definition.encoding, SmallVector<Value*>(call->args()),
                            definition.effect);
    }
  }
  for (CallInst* call : calls_of(module.getFunction(read_csr))) {
    replace_with_assembly(*call, fmt::format("csrr $0, {:#x}", csr_number(*call)), {},
                          Effect::none);
  }
}

std::vector<std::string> instruction_names() {
  std::vector<std::string> names;
  names.reserve(definitions.size());
  for (const Definition& definition : definitions) names.push_back(definition.name);
  return names;
}

std::string instruction_macros() {
  std::string text;
  for (const Definition& definition : definitions) {
    std::string parameters;
    std::string body;
    for (const char letter : definition.encoding) {
      if (letter == '$') parameters += fmt::format(" r{}", count(parameters, 'r'));
      body += letter == '$' ? "\\r" : std::string(1, letter);
    }
    text += fmt::format(".macro {}{}\n{}\n.endm\n", definition.name, parameters, body);
  }
  for (const isa::Csr& csr : isa::own_csrs) {
    for (unsigned number = csr.number; csr.has(number); ++number) {
      text += fmt::format(".equ {}, {}\n", csr.name_of(number), number);
    }
  }
  return text;
}

}  // namespace heddle::compiler
