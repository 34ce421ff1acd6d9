#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "heddle/abi/abi.h"
#include "sw/compiler/cc/backend/steps.hpp"
#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

/// LLVM would take a copy from one upper register to another for one that does nothing.
void expand_copy(MachineCode& code, MachineInstr& copy) {
  const MachineOperand& to = copy.getOperand(0);
  const MachineOperand& from = copy.getOperand(copy.isCopy() ? 1 : 2);
  if (code.meaning_of(to) == 0 && code.meaning_of(from) == 0) return;
  if (code.meaning_of(to) != code.meaning_of(from)) {
    const MachineInstrBuilder move = code.catalogue.add(copy, "ADDI").add(to).add(from).addImm(0);
    for (const MachineOperand& whole : copy.implicit_operands()) move.add(whole);
  }
  copy.eraseFromParent();
}

void save_for_caller(MachineCode& code, unsigned number) {
  const int slot = code.function.getFrameInfo().CreateStackObject(8, Align(8), false);
  const auto access = [&](MachineBasicBlock& block, bool restores) {
    MachineInstr& move =
        *BuildMI(block, restores ? block.getFirstTerminator() : block.begin(), DebugLoc(),
                 code.catalogue.described(restores ? "LD" : "SD"))
             .addReg(code.catalogue.x(0), getDefRegState(restores))
             .addFrameIndex(slot)
             .addImm(0)
             .addMemOperand(code.function.getMachineMemOperand(
                 MachinePointerInfo::getFixedStack(code.function, slot),
                 restores ? MachineMemOperand::MOLoad : MachineMemOperand::MOStore, 8, Align(8)));
    code.give_meaning(move.getOperand(0), number);
  };
  access(code.function.front(), false);
  for (MachineBasicBlock& block : code.function) {
    if (block.isReturnBlock()) access(block, true);
  }
}

/// Says that the variable is gone, wherever its register is next written.
void end_location(MachineCode& code, MachineInstr& location, unsigned number) {
  const auto is_same_variable = [&](const MachineInstr& other) {
    return other.isDebugValue() && other.getDebugVariable() == location.getDebugVariable() &&
           other.getDebugLoc()->getInlinedAt() == location.getDebugLoc()->getInlinedAt();
  };
  const auto overwrites = [&](const MachineInstr& other) {
    return any_of(other.all_defs(),
                  [&](const auto& each) { return code.meaning_of(each) == number; });
  };
  SmallPtrSet<MachineBasicBlock*, 8> seen;
  SmallVector<std::pair<MachineBasicBlock*, MachineBasicBlock::iterator>> starts{
      {location.getParent(), std::next(MachineBasicBlock::iterator(location))}};
  while (!starts.empty()) {
    const auto [block, start] = starts.pop_back_val();
    const auto stop = std::find_if(start, block->end(), [&](const MachineInstr& each) {
      return is_same_variable(each) || overwrites(each);
    });
    if (stop == block->end()) {
      for (MachineBasicBlock* next : block->successors()) {
        if (seen.insert(next).second) starts.emplace_back(next, next->begin());
      }
    } else if (!stop->isDebugValue()) {
      MachineInstr* gone = code.function.CloneMachineInstr(&location);
      block->insertAfter(stop, gone);
      gone->setDebugValueUndef();
    }
  }
}

/// GDB's RISC-V has no number for an upper register, so a variable in one is given an address.
void describe_variable(MachineCode& code, MachineInstr& location,
                       const DenseMap<int, unsigned>& numbers) {
  for (MachineOperand& operand : location.debug_operands()) {
    const unsigned number = operand.isFI() ? numbers.lookup(operand.getIndex()) : 0;
    if (number == 0) continue;
    operand.ChangeToRegister(code.catalogue.x(0), false);
    const std::uint64_t address[] = {dwarf::DW_OP_plus_uconst, HEDDLE_REGISTER_BASE + 8 * number};
    location.getDebugExpressionOp().setMetadata(DIExpression::appendOpsToArg(
        location.getDebugExpression(), address, location.getDebugOperandIndex(&operand)));
    end_location(code, location, number);
  }
}

}  // namespace

void finish_upper_registers(MachineCode& code) {
  if (code.debug_slots.empty()) return;
  DenseMap<int, unsigned> numbers;
  for (const auto& [number, slot] : code.debug_slots) {
    numbers[slot] = number;
    code.function.getFrameInfo().RemoveStackObject(slot);
  }
  std::vector<MachineInstr*> locations;
  for (MachineBasicBlock& block : code.function) {
    for (MachineInstr& instruction : make_early_inc_range(block)) {
      if (instruction.isDebugValue()) locations.push_back(&instruction);
      if (instruction.isCopyLike()) expand_copy(code, instruction);
    }
  }
  for (MachineInstr* location : locations) describe_variable(code, *location, numbers);
  if (is_kernel(code.function.getFunction())) return;
  for (const auto& [number, slot] : code.debug_slots) save_for_caller(code, number);
}

}  // namespace heddle::compiler
