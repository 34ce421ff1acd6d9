#pragma once

#include "sw/compiler/client/settings.hpp"

namespace llvm {
class Function;
class Module;
class TargetPassConfig;
}  // namespace llvm

namespace heddle::compiler {

/// Of the first 32, all but x0, gp and tp.
constexpr unsigned usable_base_registers = 29;

/// Once, before any code is generated.
void install_backend();

/// Gives each function the least of the caps of the kernels that reach it.
void cap_registers(llvm::Module& module, const Settings& settings);
unsigned register_cap_of(const llvm::Function& function);

/// Adds our steps to LLVM's, and takes out those of LLVM's that would misread them.
void add_backend(llvm::TargetPassConfig& passes, const Settings& settings);

}  // namespace heddle::compiler
