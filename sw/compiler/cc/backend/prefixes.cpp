#include "models/isa/prefixes.hpp"

#include <fmt/format.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Target/TargetMachine.h>

#include "sw/compiler/cc/backend/steps.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

/// The distance to a variable, from the word that is to hold it.
std::string distance_to(const MachineCode& code, const ConstantOperand& operand) {
  std::string name;
  raw_string_ostream stream(name);
  const TargetMachine& machine = code.function.getTarget();
  machine.getSymbol(operand.variable)->print(stream, machine.getMCAsmInfo());
  std::string text;
  for (const char letter : name) text.append(letter == '$' ? 2 : 1, letter);
  return fmt::format("{}+{}-.", text, operand.constant.value);
}

std::string text_of(const ConstantOperand& operand) {
  if (operand.variable) return fmt::format("constant[{}]", operand.constant.value);
  const bool is_argument = operand.constant.bank == isa::Bank::arguments;
  return fmt::format(fmt::runtime(is_argument ? "argument[{}]" : "{:#x}"), operand.constant.value);
}

void insert_prefix(MachineCode& code, MachineInstr& instruction, const Shape& shape) {
  static constexpr std::array field_names{"rd", "rs1", "rs2", "rs3"};
  isa::Prefixes prefixes;
  const ConstantOperand* constant = nullptr;
  std::string comment;
  for (const auto& [field, index] : enumerate(shape.operand)) {
    const unsigned meaning =
        index == Shape::absent ? 0 : code.meaning_of(instruction.getOperand(index));
    if (meaning >= isa::register_count) {
      constant = &code.constants[meaning - isa::register_count];
      prefixes.constant = constant->constant;
      prefixes.constant.source = field;
      comment += fmt::format(" {}={}", field_names[field], text_of(*constant));
    } else if (meaning != 0) {
      prefixes.upper[field] = alignDown(meaning, isa::base_registers);
      comment += fmt::format(" {}=x{}", field_names[field], meaning);
    }
  }
  for (const MachineOperand& element : further_elements(instruction, shape)) {
    const unsigned meaning = code.meaning_of(element);
    const unsigned number =
        meaning != 0 ? meaning
                     : code.registers.getTargetRegisterInfo()->getEncodingValue(element.getReg());
    prefixes.further[prefixes.elements++ - 1] = number;
    comment += fmt::format(" +x{}", number);
  }
  if (shape.moves_data()) {
    prefixes.hint = hint_of(instruction);
    if (MachineOperand& offset = instruction.getOperand(2);
        offset.isImm() && !isInt<12>(offset.getImm())) {
      prefixes.constant = {.value = offset.getImm(), .source = isa::Prefixes::long_offset};
      comment += fmt::format(" offset={:#x}", offset.getImm());
      offset.setImm(0);
    }
  }

  std::vector<std::string> words;
  for (const std::uint32_t word : isa::write_prefixes(prefixes))
    words.push_back(fmt::format("{:#x}", word));
  if (words.empty()) return;
  if (constant && constant->variable) words.back() = distance_to(code, *constant);
  // LLVM counts the lines to find the length.
  code.catalogue.add_assembly(instruction,
                              fmt::format(".4byte {}{}{}", fmt::join(words, "\n\t.4byte "),
                                          comment.empty() ? "" : "  #", comment));
}

}  // namespace

void insert_prefixes(MachineCode& code) {
  for (MachineBasicBlock& block : code.function) {
    for (MachineInstr& instruction : block) {
      if (const Shape* shape = code.catalogue.shape_of(instruction))
        insert_prefix(code, instruction, *shape);
    }
  }
}

void remove_stand_ins(MachineCode& code) {
  const auto all = code.registers.reg_operands(code.catalogue.x(MachineCode::stand_in));
  for (MachineOperand* each : to_vector(make_pointer_range(all))) {
    MachineOperand& operand = *each;
    const unsigned meaning = operand.getSubReg();
    if (meaning == 0) continue;
    operand.setSubReg(0);
    // Or debug information would end a variable in the register that has the same field.
    if (operand.isDef()) operand.setIsDead(false);
    operand.setIsDef(false);
    operand.setReg(
        code.catalogue.x(meaning < isa::register_count ? meaning % isa::base_registers : 0));
  }
}

}  // namespace heddle::compiler
