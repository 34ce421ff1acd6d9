// `__managed__` variables. The runtime gives each its place in managed memory, so both sides reach
// it through a pointer.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Notes which variables are managed. In code with no host program they are like any others.
void mark_managed_variables(llvm::Module& module);

/// Replaces each by a heddle::compiler::ManagedVariable, whose address the runtime fills in.
void redirect_managed_on_device(llvm::Module& device);

/// Makes each use ask the runtime, the first time, where the variable is.
void redirect_managed_on_host(llvm::Module& host);

}  // namespace heddle::compiler
