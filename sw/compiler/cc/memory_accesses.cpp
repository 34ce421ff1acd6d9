#include "sw/compiler/cc/memory_accesses.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "sw/compiler/cc/ir.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

/// One access moves up to four registers, so a vector of many narrow elements goes in whole words.
Type* in_whole_registers(const Instruction& access) {
  const auto* vector = dyn_cast<FixedVectorType>(getLoadStoreType(&access));
  if (!vector || vector->getScalarSizeInBits() < 8 || vector->getNumElements() <= 4 ||
      access.isVolatile())
    return nullptr;
  const std::uint64_t bytes = vector->getPrimitiveSizeInBits() / 8;
  const std::uint64_t width = MinAlign(MinAlign(bytes, 4), getLoadStoreAlignment(&access).value());
  if (8 * width <= vector->getScalarSizeInBits()) return nullptr;
  return FixedVectorType::get(IntegerType::get(access.getContext(), 8 * width), bytes / width);
}

/// The words go one by one, since LLVM would take a vector of them for the vector that it was.
void widen(Instruction& access) {
  auto* wide = cast_or_null<FixedVectorType>(in_whole_registers(access));
  if (!wide) return;
  IRBuilder<> builder(&access);
  auto* store = dyn_cast<StoreInst>(&access);
  Value* words =
      store ? builder.CreateBitCast(store->getValueOperand(), wide) : PoisonValue::get(wide);
  for (const unsigned index : seq(wide->getNumElements())) {
    const unsigned offset = index * wide->getScalarSizeInBits() / 8;
    Value* place =
        builder.CreatePtrAdd(getLoadStorePointerOperand(&access), builder.getInt64(offset));
    const Align alignment = commonAlignment(getLoadStoreAlignment(&access), offset);
    Instruction* part = nullptr;
    if (store) {
      part =
          builder.CreateAlignedStore(builder.CreateExtractElement(words, index), place, alignment);
    } else {
      part = builder.CreateAlignedLoad(wide->getElementType(), place, alignment);
      words = builder.CreateInsertElement(words, part, index);
    }
    part->copyMetadata(access, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
                                LLVMContext::MD_nontemporal});
  }
  replace(access, store ? nullptr : builder.CreateBitCast(words, access.getType()));
}

}  // namespace

void tune_memory_accesses(llvm::Module& module) {
  MDBuilder metadata(module.getContext());
  MDNode* shared = MDNode::get(
      module.getContext(),
      metadata.createAnonymousAliasScope(metadata.createAnonymousAliasScopeDomain(), "shared"));
  for (Function& function : module) {
    for (Instruction& access : make_early_inc_range(instructions(function))) {
      const Value* pointer = getLoadStorePointerOperand(&access);
      const unsigned space = pointer ? space_of(*pointer) : generic_space;
      if (space == generic_space) continue;
      const unsigned kind =
          space == shared_space ? LLVMContext::MD_alias_scope : LLVMContext::MD_noalias;
      access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind), shared));
      widen(access);
    }
  }
}

}  // namespace heddle::compiler
