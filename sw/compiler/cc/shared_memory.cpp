#include "sw/compiler/cc/shared_memory.hpp"

#include <fmt/core.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sw/compiler/cc/debug_info.hpp"
#include "sw/compiler/cc/error.hpp"
#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

constexpr std::uint64_t dynamic_alignment = 16;

class Layout {
 public:
  Layout(llvm::Module& module, std::vector<Kernel>& kernels) : module_(module) {
    for (Kernel& kernel : kernels) {
      for (Function* function : reachable_from(*module.getFunction(kernel.name))) {
        callers_[function].push_back(&kernel);
      }
    }
  }

  void run() {
    std::vector<GlobalVariable*> variables;
    for (GlobalVariable& variable : module_.globals()) {
      if (variable.getAddressSpace() == shared_space) variables.push_back(&variable);
    }
    if (variables.empty()) return;
    removeFromUsedLists(module_, [&](Constant* used) { return is_contained(variables, used); });
    convertUsersOfConstantsToInstructions(
        SmallVector<Constant*>(variables.begin(), variables.end()));

    // What many kernels share goes first, and then the widely aligned, so that few gaps are left.
    std::multimap<std::pair<std::size_t, Align>, GlobalVariable*, std::greater<>> fixed;
    GlobalVariable* dynamic = nullptr;
    for (GlobalVariable* variable : variables) {
      if (variable->isDeclaration()) {
        dynamic = variable;
      } else {
        fixed.emplace(std::pair(users_of(*variable).size(), alignment_of(*variable)), variable);
      }
    }
    for (const auto& [order, variable] : fixed) place(*variable);
    if (dynamic) place_dynamic(*dynamic);
    for (GlobalVariable* variable : variables) variable->eraseFromParent();
  }

 private:
  /// As much as its size allows without a gap, up to that of the widest access.
  Align alignment_of(const GlobalVariable& variable) const {
    const DataLayout& layout = module_.getDataLayout();
    return std::max(variable.getAlign().value_or(layout.getABITypeAlign(variable.getValueType())),
                    commonAlignment(Align(dynamic_alignment),
                                    layout.getTypeAllocSize(variable.getValueType())));
  }

  const std::vector<Kernel*>& kernels_running(const User& user) {
    const auto* instruction = dyn_cast<Instruction>(&user);
    if (!instruction)
      throw CompileError("the address of shared memory cannot initialise a variable");
    return callers_[instruction->getFunction()];
  }

  SetVector<Kernel*> users_of(const GlobalVariable& variable) {
    SetVector<Kernel*> kernels;
    for (const User* user : variable.users()) kernels.insert_range(kernels_running(*user));
    return kernels;
  }

  static std::uint64_t end_of(ArrayRef<Kernel*> kernels) {
    std::uint32_t end = 0;
    for (const Kernel* kernel : kernels) end = std::max(end, kernel->shared_bytes);
    return end;
  }

  static Constant* address(const GlobalVariable& variable, std::uint64_t offset) {
    return ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(variable.getContext()), HEDDLE_SHARED_BASE + offset),
        variable.getType());
  }

  void place(GlobalVariable& variable) {
    const SetVector<Kernel*> kernels = users_of(variable);
    const std::uint64_t offset = alignTo(end_of(kernels.getArrayRef()), alignment_of(variable));
    const std::uint64_t end =
        offset + module_.getDataLayout().getTypeAllocSize(variable.getValueType());
    if (end > HEDDLE_WINDOW_BYTES) {
      throw CompileError(fmt::format("{} ends at byte {} of shared memory, and no card has over {}",
                                     variable.getName().str(), end, HEDDLE_WINDOW_BYTES));
    }
    for (Kernel* kernel : kernels) kernel->shared_bytes = end;
    SetVector<Function*> functions;
    for (User* user : variable.users()) functions.insert(cast<Instruction>(user)->getFunction());
    for (Function* function : functions) {
      describe_shared_variable(variable, *function, HEDDLE_SHARED_BASE + offset);
    }
    variable.replaceAllUsesWith(address(variable, offset));
  }

  /// Every `extern __shared__` array starts where its kernel's static variables end. Kernels that
  /// reach one through the same function must therefore end at the same place.
  void place_dynamic(GlobalVariable& variable) {
    const Align alignment = std::max(alignment_of(variable), Align(dynamic_alignment));
    for (bool moved = true; std::exchange(moved, false);) {
      for (const User* user : variable.users()) {
        const std::uint64_t end = alignTo(end_of(kernels_running(*user)), alignment);
        for (Kernel* kernel : kernels_running(*user)) {
          moved |= std::exchange(kernel->shared_bytes, end) != end;
        }
      }
    }
    for (Use& use : make_early_inc_range(variable.uses())) {
      use.set(address(variable, end_of(kernels_running(*use.getUser()))));
    }
  }

  llvm::Module& module_;
  std::map<const Function*, std::vector<Kernel*>> callers_;
};

}  // namespace

void merge_dynamic_shared_memory(llvm::Module& module) {
  GlobalVariable* first = nullptr;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != shared_space || !variable.isDeclaration()) continue;
    if (!first) {
      first = &variable;
      continue;
    }
    first->setAlignment(std::max(first->getAlign().valueOrOne(), variable.getAlign().valueOrOne()));
    variable.replaceAllUsesWith(first);
    variable.eraseFromParent();
  }
}

void lay_out_shared_memory(llvm::Module& module, std::vector<Kernel>& kernels) {
  Layout(module, kernels).run();
}

}  // namespace heddle::compiler
