#include "sw/compiler/reconvergence/machine_passes.hpp"

#include <fmt/core.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include "heddle/abi/abi.h"
#include "sw/compiler/reconvergence/causes.hpp"
#include "sw/compiler/reconvergence/graph/graphviz.hpp"
#include "sw/compiler/reconvergence/instruction_set.hpp"
#include "sw/compiler/reconvergence/marks.hpp"
#include "sw/compiler/reconvergence/uniformity.hpp"

namespace heddle::reconvergence {

using namespace llvm;

namespace {

/// Each group of lanes that runs these alone also sends its own requests, or runs a whole callee.
constexpr int work_of_a_memory_access = 2;
constexpr int work_of_a_call = 32;

std::string_view assembly_of(const MachineInstr& instruction) {
  return instruction.isInlineAsm() ? instruction.getOperand(0).getSymbolName() : "";
}

bool is_barrier(const MachineInstr& instruction) {
  static const std::string barrier = isa::stock_assembly(
      *std::ranges::find(isa::encodings(), isa::Kind::barrier, &isa::Encoding::kind));
  return assembly_of(instruction) == barrier;
}

/// A machine block may have absorbed the blocks that its source jumped to.
const Instruction& last_branch_of(const BasicBlock* source) {
  SmallPtrSet<const BasicBlock*, 4> seen;
  while (source->getSingleSuccessor() && seen.insert(source).second) {
    source = source->getSingleSuccessor();
  }
  return *source->getTerminator();
}

/// Finds the branch in IR that a machine block's branch came from, and asks that.
bool ends_in_divergent_branch(const MachineBasicBlock& block) {
  if (block.succ_size() < 2) return false;
  const BasicBlock* source = block.getBasicBlock();
  // A block that was made on an edge can only have gained a branch by copying its successor's.
  if (!source)
    return any_of(block.predecessors(), [](const MachineBasicBlock* from) {
      return !from->getBasicBlock() || is_divergent(*from->getBasicBlock()->getTerminator());
    });

  // Rounding a float is expanded to a branch, which only huge values take.
  const auto is_part_of_source = [&](const MachineBasicBlock* next) {
    return next->getBasicBlock() == source;
  };
  if (!isa<SwitchInst>(source->getTerminator()) && all_of(block.successors(), is_part_of_source))
    return false;
  return is_divergent(last_branch_of(source));
}

/// Numbers the function's blocks as the graph does.
Graph graph_of(MachineFunction& function) {
  function.RenumberBlocks();
  const Function& attributed = function.getFunction();
  Graph graph{.is_kernel = attributed.hasFnAttribute("heddle-kernel"),
              .is_repeated = attributed.hasFnAttribute(is_repeated_mark),
              .repeats_a_call = attributed.hasFnAttribute(repeats_a_call_mark)};
  for (const MachineBasicBlock& source : function) {
    Block& block = graph.blocks.emplace_back();
    for (const MachineBasicBlock* next : source.successors()) {
      if (!is_contained(block.successors, next->getNumber()))
        block.successors.push_back(next->getNumber());
    }
    for (const MachineInstr& instruction : source) {
      if (instruction.isMetaInstruction()) continue;
      if (is_barrier(instruction) && !block.work_before_barrier)
        block.work_before_barrier = block.work;
      block.synchronises |= instruction.hasOrderedMemoryRef();
      block.instructions += instruction.isTerminator() ? 0 : 1;
      if (instruction.isCall()) {
        block.work += work_of_a_call;
      } else {
        block.work += instruction.mayLoadOrStore() ? work_of_a_memory_access : 1;
      }
    }
    block.divergent = ends_in_divergent_branch(source);
    if (block.divergent && source.getBasicBlock()) {
      block.cause = cause_of(last_branch_of(source.getBasicBlock()));
    }
    block.returns = source.isReturnBlock();
  }
  return graph;
}

/// Unlike LLVM's own, this keeps the new block out of the way of the other edge.
void split_edge(MachineBasicBlock& from, MachineBasicBlock& to) {
  if (from.back().isIndirectBranch()) return;
  MachineFunction& function = *from.getParent();
  const TargetInstrInfo& instructions = *function.getSubtarget().getInstrInfo();
  MachineBasicBlock* between = function.CreateMachineBasicBlock();
  if (from.getFallThrough(false) == &to) {
    function.insert(to.getIterator(), between);
  } else if (from.back().isUnconditionalBranch() &&
             instructions.getBranchDestBlock(from.back()) == &to) {
    // The jump moves behind the new block's join, where one group runs it for all.
    function.insert(std::next(from.getIterator()), between);
    between->splice(between->end(), &from, from.back());
  } else {
    function.push_back(between);
    instructions.insertUnconditionalBranch(*between, &to, from.findBranchDebugLoc());
  }
  from.ReplaceUsesOfBlockWith(&to, between);
  between->addSuccessor(&to);
  for (const auto& live : to.liveins()) between->addLiveIn(live);
}

std::string source_lines_of(const MachineBasicBlock& block) {
  unsigned first = UINT_MAX;
  unsigned last = 0;
  for (const MachineInstr& instruction : block) {
    const DILocation* place = instruction.getDebugLoc();
    if (place) place = place->getInlinedAtLocation();
    if (!place || place->getLine() == 0) continue;
    first = std::min(first, place->getLine());
    last = std::max(last, place->getLine());
  }
  if (last == 0) return "";
  return first == last ? fmt::format("line {}", first) : fmt::format("lines {} to {}", first, last);
}

class PriorityPass : public MachineFunctionPass {
 public:
  PriorityPass(Placer placer, int levels, std::string* explanation)
      : MachineFunctionPass(id_),
        placer_(std::move(placer)),
        levels_(levels),
        explanation_(explanation) {}

  StringRef getPassName() const override { return "Heddle priority instructions"; }

  bool runOnMachineFunction(MachineFunction& function) override {
    if (!set_if_less_) find_hint(function.getSubtarget());
    for (MachineBasicBlock& block : function) {
      for (MachineInstr& instruction : make_early_inc_range(block)) {
        if (assembly_of(instruction) == join_mark) instruction.eraseFromParent();
      }
    }
    for (const auto& [from, to] : placer_.exits_to_split(graph_of(function))) {
      split_edge(*function.getBlockNumbered(from), *function.getBlockNumbered(to));
    }
    const Graph graph = graph_of(function);
    const Placement placement = placer_.place(graph);
    std::vector<BlockNotes> notes;
    for (MachineBasicBlock& block : function) {
      notes.push_back({source_lines_of(block), insert_steps(block, placement[block.getNumber()])});
    }
    if (explanation_) pictures_ += draw_function(demangle(function.getName()), graph, notes);
    return true;
  }

  bool doFinalization(Module&) override {
    if (explanation_) *explanation_ = draw_program(pictures_);
    return false;
  }

 private:
  /// The target's enumerations are not among LLVM's public headers, so they are found by name.
  void find_hint(const TargetSubtargetInfo& target) {
    const TargetInstrInfo& instructions = *target.getInstrInfo();
    unsigned opcode = 0;
    while (instructions.getName(opcode) != "SLTI") ++opcode;
    set_if_less_ = &instructions.get(opcode);
    while (StringRef(target.getRegisterInfo()->getName(zero_)) != "X0") ++zero_;
  }

  /// Returns the steps that are left after clean-up, the block's marks among them.
  std::vector<Step> insert_steps(MachineBasicBlock& block, const BlockSteps& wanted) const {
    std::vector<Step> steps;
    std::vector<MachineBasicBlock::iterator> places;
    const auto add = [&](const std::vector<Step>& more, MachineBasicBlock::iterator before) {
      append_range(steps, more);
      places.resize(steps.size(), before);
    };
    SmallVector<MachineInstr*> marks;
    add(wanted.head, block.begin());
    for (MachineInstr& instruction : make_range(block.begin(), block.getFirstTerminator())) {
      const auto next = std::next(MachineBasicBlock::iterator(instruction));
      if (const std::optional<Step> mark = read_priority_mark(assembly_of(instruction))) {
        add({*mark}, next);
        marks.push_back(&instruction);
      }
      if (instruction.isCall() || is_barrier(instruction)) add({{Step::fence}}, next);
      if (instruction.isCall()) add(wanted.after_call, next);
    }
    add(wanted.tail, block.getFirstTerminator());

    clean_up(steps, levels_);
    for (const auto& [step, place] : zip(steps, places)) {
      if (step.amount == 0) continue;
      const DebugLoc line =
          place == block.end() ? block.findPrevDebugLoc(place) : block.findDebugLoc(place);
      BuildMI(block, place, line, *set_if_less_, zero_).addReg(zero_).addImm(encode(step));
    }
    for (MachineInstr* mark : marks) mark->eraseFromParent();
    return steps;
  }

  static inline char id_ = 0;
  Placer placer_;
  int levels_;
  std::string* explanation_;
  std::string pictures_;
  const MCInstrDesc* set_if_less_ = nullptr;
  unsigned zero_ = 1;
};

class JoinTablePass : public MachineFunctionPass {
 public:
  JoinTablePass() : MachineFunctionPass(id_) {}

  StringRef getPassName() const override { return "Heddle table of joins"; }

  bool runOnMachineFunction(MachineFunction& function) override {
    const std::vector<int> post_dominator = immediate_post_dominators(graph_of(function));
    const auto label = [&](const char* kind, int block) {
      return fmt::format(".Lheddle_{}{}_{}", kind, function.getFunctionNumber(), block);
    };
    std::string entries;
    std::vector<bool> is_join(function.size());
    for (MachineBasicBlock& block : function) {
      const int number = block.getNumber();
      const int join = post_dominator[number];
      if (block.succ_size() < 2 || join == no_block) continue;
      is_join[join] = true;
      insert(block, block.getFirstTerminator(), label("branch", number) + ":");
      entries += fmt::format(".4byte {}, {}\n", label("branch", number), label("join", join));
    }
    for (MachineBasicBlock& block : function) {
      if (is_join[block.getNumber()])
        insert(block, block.begin(), label("join", block.getNumber()) + ":");
    }
    // The assembler forgets a source line at a change of section, unless an instruction has used
    // it.
    MachineBasicBlock& entry = function.front();
    const auto first = find_if(entry, [](const MachineInstr& each) {
      return !each.isMetaInstruction() && !each.isInlineAsm() && !each.isTerminator();
    });
    insert(entry, first == entry.end() ? entry.begin() : std::next(first),
           ".pushsection .heddle.joins, \"\", @progbits\n" + entries + ".popsection")
        ->setDebugLoc({});
    return true;
  }

 private:
  static MachineInstr* insert(MachineBasicBlock& block, MachineBasicBlock::iterator before,
                              const std::string& assembly) {
    MachineFunction& function = *block.getParent();
    return BuildMI(block, before, block.findDebugLoc(before),
                   function.getSubtarget().getInstrInfo()->get(TargetOpcode::INLINEASM))
        .addExternalSymbol(function.createExternalSymbolName(assembly))
        .addImm(InlineAsm::Extra_HasSideEffects);
  }

  static inline char id_ = 0;
};

}  // namespace

Pass* make_priority_pass(Placer placer, int levels, std::string* explanation) {
  return new PriorityPass(std::move(placer), levels, explanation);
}

Pass* make_join_table_pass() { return new JoinTablePass(); }

}  // namespace heddle::reconvergence
