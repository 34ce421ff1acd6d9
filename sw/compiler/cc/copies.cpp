#include "sw/compiler/cc/copies.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace heddle::compiler {

using namespace llvm;

namespace {

/// A copy or fill of at most this many registers needs no loop.
constexpr std::uint64_t most_unrolled = 32;
constexpr std::uint64_t register_bytes = 8, widest_access = 16;

/// A copy or fill, in the widest pieces that its alignment allows.
class Copy {
 public:
  explicit Copy(MemIntrinsic& call)
      : call_(call), transfer_(dyn_cast<MemTransferInst>(&call)), builder_(&call) {
    alignment_ = std::min(call.getDestAlign().valueOrOne(), Align(widest_access));
    if (transfer_) alignment_ = std::min(alignment_, transfer_->getSourceAlign().valueOrOne());
  }

  void expand() {
    const auto* length = dyn_cast<ConstantInt>(call_.getLength());
    const std::uint64_t width = std::min(alignment_.value(), register_bytes);
    if (length && length->getZExtValue() <= most_unrolled * width) {
      unroll(length->getZExtValue(), width);
    } else {
      loop();
    }
    call_.eraseFromParent();
  }

 private:
  Value* read(Value* offset, std::uint64_t bytes, Align alignment) {
    Type* type = builder_.getIntNTy(8 * bytes);
    if (transfer_) {
      return builder_.CreateAlignedLoad(type,
                                        builder_.CreatePtrAdd(transfer_->getRawSource(), offset),
                                        alignment, call_.isVolatile());
    }
    return builder_.CreateMul(builder_.CreateZExt(cast<MemSetInst>(call_).getValue(), type),
                              builder_.getInt(APInt::getSplat(8 * bytes, APInt(8, 1))));
  }

  void write(Value* offset, Value* value, Align alignment) {
    builder_.CreateAlignedStore(value, builder_.CreatePtrAdd(call_.getRawDest(), offset), alignment,
                                call_.isVolatile());
  }

  /// All is read before any is written, so the two places may overlap.
  void unroll(std::uint64_t length, std::uint64_t width) {
    SmallVector<std::pair<std::uint64_t, Value*>> pieces;
    for (std::uint64_t offset = 0; offset < length; offset += width) {
      width = std::min(width, std::bit_floor(length - offset));
      pieces.emplace_back(
          offset, read(builder_.getInt64(offset), width, commonAlignment(alignment_, offset)));
    }
    for (const auto& [offset, value] : pieces) {
      write(builder_.getInt64(offset), value, commonAlignment(alignment_, offset));
    }
  }

  void loop() {
    Value* length = builder_.CreateZExt(call_.getLength(), builder_.getInt64Ty());
    const unsigned zeros = computeKnownBits(length, call_.getDataLayout()).countMinTrailingZeros();
    const Align width(std::uint64_t{1} << std::min({zeros, Log2(alignment_), transfer_ ? 4U : 3U}));
    Value* count = builder_.CreateLShr(length, Log2(width));
    Value* goes_down = builder_.getFalse();
    if (isa<MemMoveInst>(call_)) {
      const auto address = [&](Value* pointer) {
        return builder_.CreatePtrToInt(pointer, length->getType());
      };
      goes_down =
          builder_.CreateICmpUGT(address(call_.getRawDest()), address(transfer_->getRawSource()));
    }
    Instruction* place =
        isa<ConstantInt>(count)
            ? &call_
            : SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(count), &call_, false);
    auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, place->getIterator());
    builder_.SetInsertPoint(body->getParent(), body->getIterator());
    if (!isa<Constant>(goes_down) || cast<Constant>(goes_down)->isOneValue()) {
      index = builder_.CreateSelect(goes_down, builder_.CreateAdd(count, builder_.CreateNot(index)),
                                    index);
    }
    Value* offset = builder_.CreateShl(index, Log2(width));
    write(offset, read(offset, width.value(), width), width);
  }

  MemIntrinsic& call_;
  MemTransferInst* transfer_;
  IRBuilder<> builder_;
  Align alignment_;
};

}  // namespace

void expand_copies(llvm::Module& module) {
  std::vector<MemIntrinsic*> calls;
  for (Function& function : module) {
    for (Instruction& each : instructions(function)) {
      if (auto* call = dyn_cast<MemIntrinsic>(&each)) calls.push_back(call);
    }
  }
  for (MemIntrinsic* call : calls) Copy(*call).expand();
}

}  // namespace heddle::compiler
