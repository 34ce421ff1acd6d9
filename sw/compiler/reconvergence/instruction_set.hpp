// The card's tables of instructions, for code that also uses LLVM.
#pragma once

#include <llvm/Support/Casting.h>

#include "heddle/isa/lanes.hpp"
#include "models/isa/csrs.hpp"
#include "models/isa/encodings.hpp"

// The namespace heddle::isa would hide LLVM's function of that name.
namespace heddle::compiler {
using llvm::isa;
}
namespace heddle::reconvergence {
using llvm::isa;
}
