#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include "sw/compiler/cc/backend/steps.hpp"
#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

isa::CacheHint hint_of(const MachineInstr& access) {
  using enum isa::CacheHint;
  if (access.memoperands_empty()) return none;
  const MachineMemOperand& memory = **access.memoperands_begin();
  if (const PseudoSourceValue* own = memory.getPseudoValue()) {
    return own->isConstantPool() || own->isJumpTable() ? constant : none;
  }
  const Value* pointer = memory.getValue();
  const unsigned space = pointer ? space_of(*pointer) : memory.getAddrSpace();
  if (space == shared_space || (pointer && isa<AllocaInst>(getUnderlyingObject(pointer))))
    return none;
  if (space == constant_space) return access.mayLoad() ? constant : none;
  if (memory.isVolatile() || memory.isAtomic()) return coherent;
  if (memory.isNonTemporal()) return streaming;

  const StringRef usual =
      access.getMF()
          ->getFunction()
          .getFnAttribute(access.mayLoad() ? load_operator_attribute : store_operator_attribute)
          .getValueAsString();
  if (usual == "cg" || usual == "cv" || usual == "wt") return coherent;
  return usual == "cs" || usual == "lu" ? streaming : none;
}

}  // namespace heddle::compiler
