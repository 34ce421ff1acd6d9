#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

/// Expands memcpy, memmove and memset in line. It runs after the optimiser, which makes more.
void expand_copies(llvm::Module& module);

}  // namespace heddle::compiler
