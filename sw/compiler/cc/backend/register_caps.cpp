#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "sw/compiler/cc/backend/backend.hpp"
#include "sw/compiler/cc/code_generator.hpp"
#include "sw/compiler/cc/instructions.hpp"
#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

/// The threads that the source says must fit an SM together; 0 if it does not.
std::uint64_t threads_to_fit(const Function& kernel) {
  std::uint64_t threads = kernel.getFnAttributeAsParsedInteger(launch_bound_attribute);
  if (const MDNode* size = kernel.getMetadata("reqd_work_group_size")) {
    threads = 1;
    for (const MDOperand& side : size->operands()) {
      threads *= mdconst::extract<ConstantInt>(side)->getLimitedValue(1 << 20);
    }
  }
  // Each of four schedulers has its own share of the registers, and whole warps.
  constexpr unsigned warp = 32, schedulers = 4;
  const std::uint64_t groups =
      std::max<std::uint64_t>(1, kernel.getFnAttributeAsParsedInteger(least_groups_attribute));
  return alignTo(alignTo(threads, warp) * groups, schedulers * warp);
}

/// As in nvcc, launch bounds override -maxrregcount.
unsigned cap_of_kernel(const Function& kernel, const Settings& settings) {
  constexpr unsigned granule = 8;
  std::uint64_t cap = kernel.getFnAttributeAsParsedInteger(register_cap_attribute, UINT_MAX);
  if (const std::uint64_t threads = threads_to_fit(kernel)) {
    cap = settings.register_file / threads;
    if (cap > 2 * granule) cap = alignDown(cap, granule);
  }
  return std::clamp<std::uint64_t>(cap, fewest_registers, settings.max_registers);
}

/// The code generator never uses gp and tp, and cannot do without ra, sp, s0 and a0 to a7.
/// Of the rest, it loses saved and temporary registers in turn.
std::string features_for(unsigned cap) {
  static constexpr unsigned spare[] = {27, 31, 26, 30, 25, 29, 24, 28, 23,
                                       22, 7,  21, 20, 6,  19, 18, 5,  9};
  std::vector<std::string> features = isa_features();
  for (unsigned i = 0; i + cap < usable_base_registers; ++i) {
    features.push_back("+reserve-x" + std::to_string(spare[i]));
  }
  return join(features, ",");
}

}  // namespace

void cap_registers(llvm::Module& module, const Settings& settings) {
  // What no kernel calls yet, the code generator may.
  unsigned least = settings.max_registers;
  std::map<const Function*, unsigned> caps;
  for (Function& kernel : make_filter_range(module, is_kernel)) {
    const unsigned cap = cap_of_kernel(kernel, settings);
    least = std::min(least, cap);
    for (const Function* function : reachable_from(kernel)) {
      unsigned& own = caps.try_emplace(function, cap).first->second;
      own = std::min(own, cap);
    }
  }
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const unsigned cap =
        caps.try_emplace(&function, least).first->second - uses_thread_word(module);
    function.addFnAttr(register_cap_attribute, std::to_string(cap));
    if (cap < usable_base_registers) function.addFnAttr("target-features", features_for(cap));
  }
}

unsigned register_cap_of(const Function& function) {
  return function.getFnAttributeAsParsedInteger(register_cap_attribute, usable_base_registers);
}

}  // namespace heddle::compiler
