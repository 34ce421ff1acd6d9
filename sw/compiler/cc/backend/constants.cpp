#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GlobalVariable.h>

#include "heddle/abi/abi.h"
#include "models/isa/prefixes.hpp"
#include "sw/compiler/cc/backend/steps.hpp"
#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

ConstantOperand literal(std::int64_t value) {
  using enum isa::Constant::Type;
  return {{.value = value,
           .type = isInt<32>(value)    ? word
                   : isUInt<32>(value) ? unsigned_word
                                       : double_word}};
}

bool defines_a_value(const MachineInstr& instruction) {
  return !instruction.isInlineAsm() && instruction.getNumExplicitDefs() == 1 &&
         instruction.getOperand(0).getReg().isVirtual();
}

/// Finds the values that are literals, arguments or constants, and makes operands of them.
class Folding {
 public:
  explicit Folding(MachineCode& code) : code_(code) {}

  void run() {
    std::vector<MachineInstr*> definitions;
    for (MachineBasicBlock* block : ReversePostOrderTraversal(&code_.function)) {
      for (MachineInstr& instruction : *block) {
        if (const std::optional<ConstantOperand> value = evaluate(instruction)) {
          known_[instruction.getOperand(0).getReg()] = *value;
          definitions.push_back(&instruction);
        } else {
          fold_into(instruction);
        }
      }
    }
    for (MachineInstr* definition : reverse(definitions)) simplify(*definition);
    erase_unused();
  }

 private:
  const ConstantOperand* value_of(const MachineOperand& operand) const {
    const auto found = operand.isReg() ? known_.find(operand.getReg()) : known_.end();
    return found == known_.end() ? nullptr : &found->second;
  }

  std::optional<std::int64_t> number_in(const MachineOperand& operand) const {
    if (operand.isImm()) return operand.getImm();
    if (operand.isReg() && operand.getReg() == code_.catalogue.x(0)) return 0;
    const unsigned meaning = code_.meaning_of(operand);
    const ConstantOperand* value =
        meaning != 0 ? &code_.constants[meaning - isa::register_count] : value_of(operand);
    if (!value || value->constant.bank != isa::Bank::literal) return std::nullopt;
    return value->constant.value;
  }

  std::optional<ConstantOperand> evaluate(const MachineInstr& instruction) {
    if (!defines_a_value(instruction)) return std::nullopt;
    if (instruction.isCopy()) return evaluate_copy(instruction);
    const Shape* shape = code_.catalogue.shape_of(instruction);
    if (!shape) return std::nullopt;
    return shape->decoded.kind == isa::Kind::load ? evaluate_load(instruction, shape->decoded)
                                                  : evaluate_arithmetic(instruction, *shape);
  }

  std::optional<ConstantOperand> evaluate_copy(const MachineInstr& copy) const {
    if (is_kernel(code_.function.getFunction()) &&
        copy.getOperand(0).getReg() == code_.registers.getLiveInVirtReg(code_.catalogue.x(10))) {
      return literal(HEDDLE_ARGUMENT_BASE);
    }
    const ConstantOperand* value = value_of(copy.getOperand(1));
    return value ? std::optional(*value) : std::nullopt;
  }

  /// The instructions with which LLVM builds a number.
  std::optional<ConstantOperand> evaluate_arithmetic(const MachineInstr& instruction,
                                                     const Shape& shape) const {
    constexpr std::uint32_t lui = 0x37;
    if (shape.decoded.bits == lui && instruction.getOperand(1).isImm()) {
      return literal(SignExtend64<32>(instruction.getOperand(1).getImm() << 12));
    }
    if (instruction.getNumOperands() != 3) return std::nullopt;
    const auto first = number_in(instruction.getOperand(1)),
               second = number_in(instruction.getOperand(2));
    if (!first || !second) return std::nullopt;
    const std::uint64_t a = *first, b = *second;
    using enum isa::Operation;
    const isa::Operation operation = shape.decoded.operation;
    if (operation == add) return literal(static_cast<std::int64_t>(a + b));
    if (operation == addw) return literal(SignExtend64<32>(a + b));
    if (operation == sll) return literal(static_cast<std::int64_t>(a << b % 64));
    if (operation == srl) return literal(static_cast<std::int64_t>(a >> b % 64));
    return std::nullopt;
  }

  std::optional<ConstantOperand> evaluate_load(const MachineInstr& load,
                                               const isa::Instruction& decoded) {
    if (decoded.bytes < 4 || load.hasOrderedMemoryRef() || !load.hasOneMemOperand())
      return std::nullopt;
    using enum isa::Constant::Type;
    const auto type = decoded.bytes == 8     ? double_word
                      : decoded.sign_extends ? word
                                             : unsigned_word;
    const auto base = number_in(load.getOperand(1)), offset = number_in(load.getOperand(2));
    if (base && offset) {
      const std::uint64_t place =
          static_cast<std::uint64_t>(*base) + *offset - HEDDLE_ARGUMENT_BASE;
      if (place >= HEDDLE_MAX_ARGUMENT_BYTES) return std::nullopt;
      return {{{.value = static_cast<std::int64_t>(place),
                .bank = isa::Bank::arguments,
                .type = type}}};
    }

    const MachineMemOperand& access = **load.memoperands_begin();
    if (!access.getValue()) return type == double_word ? pooled_number(load) : std::nullopt;
    const DataLayout& layout = code_.function.getDataLayout();
    APInt within(64, access.getOffset(), true);
    const auto* variable = dyn_cast<GlobalVariable>(
        access.getValue()->stripAndAccumulateConstantOffsets(layout, within, true));
    if (!variable || (variable->getAddressSpace() != constant_space && !variable->isConstant()) ||
        within.uge(layout.getTypeAllocSize(variable->getValueType()))) {
      return std::nullopt;
    }
    return {
        {{.value = within.getSExtValue(), .bank = isa::Bank::constants, .type = type}, variable}};
  }

  std::optional<ConstantOperand> pooled_number(const MachineInstr& load) const {
    const MachineInstr* step = &load;
    const auto offset = number_in(load.getOperand(2));
    for (unsigned depth = 0; depth < 2 && offset.value_or(0) == 0; ++depth) {
      const MachineOperand& base = step->getOperand(1);
      if (!base.isReg() || !base.getReg().isVirtual()) break;
      step = code_.registers.getVRegDef(base.getReg());
      if (step->getNumOperands() < 2 ||
          !step->getOperand(step->getNumOperands() - 1).getTargetFlags())
        break;
      if (!step->getOperand(1).isCPI()) continue;
      const Constant* entry = code_.function.getConstantPool()
                                  ->getConstants()[step->getOperand(1).getIndex()]
                                  .Val.ConstVal;
      if (entry->getType()->isIntegerTy(64))
        return literal(entry->getUniqueInteger().getSExtValue());
      if (!entry->getType()->isDoubleTy()) break;
      return literal(cast<ConstantFP>(entry)->getValue().bitcastToAPInt().getSExtValue());
    }
    return std::nullopt;
  }

  /// 0 if the function has no room for another.
  unsigned meaning_for(const ConstantOperand& value) {
    const auto& [constant, variable] = value;
    const auto key = std::tuple(constant.value, constant.bank, constant.type, variable);
    if (const auto found = meanings_.find(key); found != meanings_.end()) return found->second;
    if (code_.constants.size() == MachineCode::most_constants) return 0;
    code_.constants.push_back(value);
    return meanings_[key] = isa::register_count + code_.constants.size() - 1;
  }

  /// Moves what is added to an address into the access. Returns whether that takes its one
  /// constant.
  bool fold_offset(MachineOperand& base, MachineOperand& offset) {
    while (offset.isImm() && base.isReg() && base.getReg().isVirtual() && !value_of(base)) {
      const MachineInstr& sum = *code_.registers.getVRegDef(base.getReg());
      const Shape* shape = code_.catalogue.shape_of(sum);
      // A loop's next pointer would have to live beside its last.
      if (!shape || sum.isInlineAsm() || shape->decoded.operation != isa::Operation::add ||
          sum.getNumOperands() != 3 ||
          any_of(code_.registers.use_nodbg_instructions(base.getReg()),
                 std::mem_fn(&MachineInstr::isPHI))) {
        break;
      }
      const bool comes_first = number_in(sum.getOperand(1)).has_value();
      const std::optional<std::int64_t> step = number_in(sum.getOperand(comes_first ? 1 : 2));
      const MachineOperand& rest = sum.getOperand(comes_first ? 2 : 1);
      if (!step || !isInt<32>(*step) || !isInt<32>(*step + offset.getImm()) || !rest.isReg() ||
          !rest.getReg().isVirtual())
        break;
      base.setReg(rest.getReg());
      offset.setImm(*step + offset.getImm());
    }
    return offset.isImm() && !isInt<12>(offset.getImm());
  }

  /// An instruction has room for one. The other is best one that many share, in a register.
  void fold_into(MachineInstr& user) {
    const Shape* shape = code_.catalogue.shape_of(user);
    if (!shape) return;
    const isa::Kind kind = shape->decoded.kind;
    if (kind == isa::Kind::load_matrix) {
      const unsigned address = shape->decoded.listed_results;
      fold_offset(user.getOperand(place_of_operand(address)),
                  user.getOperand(place_of_operand(address + 1)));
    }
    if (!isa::takes_constant(kind)) return;
    if (shape->moves_data() && fold_offset(user.getOperand(1), user.getOperand(2))) return;
    MachineOperand* best = nullptr;
    for (const int index : drop_begin(shape->operand)) {
      if (index == Shape::absent) continue;
      MachineOperand& operand = user.getOperand(index);
      if (!value_of(operand) || operand.isTied()) continue;
      // A vector's elements are all registers.
      if (kind == isa::Kind::store && index == 0 && may_join_a_vector(user)) continue;
      if (!best || code_.registers.hasOneNonDBGUse(operand.getReg())) best = &operand;
    }
    if (const unsigned meaning = best ? meaning_for(*value_of(*best)) : 0) {
      code_.give_meaning(*best, meaning);
    }
  }

  static bool may_join_a_vector(const MachineInstr& store) {
    return !store.hasOneMemOperand() || (*store.memoperands_begin())->getBaseAlign() >= 8;
  }

  /// Besides the values themselves, the addresses of constants are left with no use.
  void erase_unused() {
    for (MachineBasicBlock* block : post_order(&code_.function)) {
      for (MachineInstr& instruction : make_early_inc_range(reverse(*block))) {
        if (!defines_a_value(instruction) || !instruction.isDead(code_.registers)) {
          continue;
        }
        const MachineOperand& result = instruction.getOperand(0);
        const std::optional<std::int64_t> number = number_in(result);
        for (MachineOperand& use :
             make_early_inc_range(code_.registers.use_operands(result.getReg()))) {
          number ? use.ChangeToImmediate(*number) : use.setReg({});
        }
        instruction.eraseFromParent();
      }
    }
  }

  /// What still has to be in a register takes one instruction to get there.
  void simplify(MachineInstr& definition) {
    const Register value = definition.getOperand(0).getReg();
    if (code_.registers.use_nodbg_empty(value) || definition.isCopy()) return;
    const ConstantOperand& known = known_.at(value);
    const bool is_short =
        known.constant.bank == isa::Bank::literal && isInt<12>(known.constant.value);
    if (!is_short && definition.getNumOperands() == 2) return;
    const unsigned meaning = is_short ? 0 : meaning_for(known);
    if (!is_short && meaning == 0) return;
    const Register whole = code_.registers.createVirtualRegister(&code_.catalogue.integers());
    MachineInstr& move = *code_.catalogue.add(definition, "ADDI")
                              .addDef(whole)
                              .addReg(code_.catalogue.x(0))
                              .addImm(is_short ? known.constant.value : 0);
    if (!is_short) code_.give_meaning(move.getOperand(1), meaning);
    code_.catalogue.add(definition, "COPY").addDef(value).addReg(whole, {}, part_for(value));
    definition.eraseFromParent();
  }

  /// To LLVM a float is a part of an integer register; 0 for the whole.
  unsigned part_for(Register value) const {
    const TargetRegisterInfo& target = *code_.registers.getTargetRegisterInfo();
    const TargetRegisterClass& members = *code_.registers.getRegClass(value);
    if (code_.catalogue.integers().hasSubClassEq(&members)) return 0;
    const MCRegister part = *members.begin();
    return target.getSubRegIndex(code_.catalogue.x(target.getEncodingValue(part)), part);
  }

  MachineCode& code_;
  DenseMap<Register, ConstantOperand> known_;
  std::map<std::tuple<std::int64_t, isa::Bank, isa::Constant::Type, const GlobalValue*>, unsigned>
      meanings_;
};

}  // namespace

void fold_constants(MachineCode& code) { Folding(code).run(); }

}  // namespace heddle::compiler
