#include "sw/compiler/cc/backend/steps.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

/// Makes one instruction of a sum and its product, and of the two halves of a choice.
class Fusion {
 public:
  explicit Fusion(MachineCode& code) : code_(code) {}

  void visit(MachineInstr& whole) {
    const isa::Operation operation = operation_of(&whole);
    if (operation != add && operation != addw && operation != bit_or) return;
    for (const unsigned side : {1, 2}) {
      MachineInstr* part = only_feeding(whole, side);
      if (!part) continue;
      if (operation != addw && fuse_choice(whole, *part, only_feeding(whole, 3 - side))) return;
      if (operation != bit_or && fuse_product(whole, *part, whole.getOperand(3 - side))) return;
    }
  }

 private:
  using enum isa::Operation;

  /// Only for a result and two operands, each a register or a number.
  isa::Operation operation_of(const MachineInstr* instruction) {
    if (!instruction || instruction->isInlineAsm() || instruction->getNumOperands() != 3)
      return none;
    const auto is_plain = [](const MachineOperand& each) {
      return each.isImm() || (each.isReg() && each.getReg().isVirtual() && each.getSubReg() == 0);
    };
    const Shape* shape = code_.catalogue.shape_of(*instruction);
    return shape && all_of(instruction->operands(), is_plain) ? shape->decoded.operation : none;
  }

  MachineInstr* only_feeding(const MachineInstr& user, unsigned index) const {
    const MachineOperand& operand = user.getOperand(index);
    if (!operand.isReg() || !code_.registers.hasOneNonDBGUse(operand.getReg())) return nullptr;
    MachineInstr* source = code_.registers.getVRegDef(operand.getReg());
    return source && source->getParent() == user.getParent() ? source : nullptr;
  }

  bool fuse_choice(MachineInstr& whole, MachineInstr& if_true, MachineInstr* if_false) {
    if (operation_of(&if_true) != czero_eqz || operation_of(if_false) != czero_nez ||
        if_true.getOperand(2).getReg() != if_false->getOperand(2).getReg()) {
      return false;
    }
    replace(whole, select, {if_true.getOperand(2), if_true.getOperand(1), if_false->getOperand(1)});
    erase(if_true);
    erase(*if_false);
    return true;
  }

  bool fuse_product(MachineInstr& sum, MachineInstr& product, const MachineOperand& addend) {
    // Whether `addi` or `lui` can make that power of two.
    const auto is_one_instruction = [](std::int64_t power) { return power != 11 && power <= 30; };
    const bool is_word = operation_of(&sum) == addw;
    const isa::Operation operation = operation_of(&product);
    const bool multiplies = operation == mul || (is_word && operation == mulw);
    const bool shifts = (operation == sll || (is_word && operation == sllw)) && addend.isReg() &&
                        product.getOperand(2).isImm() &&
                        is_one_instruction(product.getOperand(2).getImm());
    if (!multiplies && !shifts) return false;
    const MachineOperand factor =
        shifts ? MachineOperand::CreateImm(1 << product.getOperand(2).getImm())
               : product.getOperand(2);
    replace(sum, is_word ? maddw : madd, {product.getOperand(1), factor, addend});
    erase(product);
    return true;
  }

  Register in_register(MachineInstr& user, const MachineOperand& operand) {
    if (operand.isReg()) return operand.getReg();
    const Register number = code_.registers.createVirtualRegister(&code_.catalogue.integers());
    if (isInt<12>(operand.getImm())) {
      code_.catalogue.add(user, "ADDI").addDef(number).addReg(code_.catalogue.x(0)).add(operand);
    } else {
      code_.catalogue.add(user, "LUI").addDef(number).addImm(operand.getImm() >> 12);
    }
    return number;
  }

  void replace(MachineInstr& old, isa::Operation operation, ArrayRef<MachineOperand> operands) {
    SmallVector<Register> sources;
    for (const MachineOperand& each : operands) sources.push_back(in_register(old, each));
    const MachineInstrBuilder fused = code_.catalogue.add_assembly(
        old, isa::stock_assembly(
                 *std::ranges::find(isa::encodings(), operation, &isa::Encoding::operation)));
    const auto describe = [&](InlineAsm::Kind kind) {
      InlineAsm::Flag flag(kind, 1);
      flag.setRegClass(code_.catalogue.integers().getID());
      return fused.addImm(flag);
    };
    describe(InlineAsm::Kind::RegDef).addDef(old.getOperand(0).getReg());
    for (const Register source : sources) describe(InlineAsm::Kind::RegUse).addReg(source);
    old.eraseFromParent();
  }

  void erase(MachineInstr& part) const {
    code_.registers.markUsesInDebugValueAsUndef(part.getOperand(0).getReg());
    part.eraseFromParent();
  }

  MachineCode& code_;
};

}  // namespace

void fuse_instructions(MachineCode& code) {
  Fusion fusion(code);
  for (MachineBasicBlock& block : code.function) {
    for (MachineInstr& instruction : make_early_inc_range(block)) fusion.visit(instruction);
  }
}

}  // namespace heddle::compiler
