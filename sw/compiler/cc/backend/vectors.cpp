#include <llvm/Analysis/AliasAnalysis.h>

#include "sw/compiler/cc/backend/steps.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

/// How many other accesses may lie between the elements of a vector.
constexpr int farthest = 64;

/// Makes vectors of a block's loads, or stores, of neighbouring words that are known to be aligned.
class Merger {
 public:
  Merger(MachineCode& code, AAResults& aliases, MachineBasicBlock& block)
      : code_(code), aliases_(aliases) {
    for (MachineInstr& instruction : block) {
      if (instruction.mayLoadOrStore() || instruction.hasOrderedMemoryRef()) note(instruction);
    }
  }

  void run() {
    for (const unsigned elements : {4, 2}) {
      for (const int first : seq<int>(accesses_.size())) try_vector(first, elements);
    }
  }

 private:
  /// A register or a stack slot.
  using Base = std::tuple<bool, unsigned, unsigned>;
  /// What the elements of a vector have in common.
  using Family = std::tuple<Base, isa::Kind, unsigned, bool, isa::CacheHint>;

  struct Access {
    MachineInstr* instruction;  ///< null once it is a part of a vector that lies elsewhere
    std::optional<Family> family;
    std::int64_t offset = 0;
  };

  void note(MachineInstr& instruction) {
    Access& access = accesses_.emplace_back(Access{&instruction});
    const Shape* shape = code_.catalogue.shape_of(instruction);
    if (!shape || !shape->moves_data() || !instruction.hasOneMemOperand() ||
        (*instruction.memoperands_begin())->isAtomic() || !instruction.getOperand(2).isImm() ||
        code_.meaning_of(instruction.getOperand(0)) != 0) {
      return;
    }
    const MachineOperand& address = instruction.getOperand(1);
    const Base base = address.isFI() ? Base(true, address.getIndex(), 0)
                                     : Base(false, address.getReg().id(), address.getSubReg());
    const isa::Instruction& decoded = shape->decoded;
    access.family = {base, decoded.kind, decoded.bytes, decoded.sign_extends, hint_of(instruction)};
    access.offset = instruction.getOperand(2).getImm();
    places_[{*access.family, access.offset}].push_back(static_cast<int>(accesses_.size()) - 1);
    auto& best = aligned_[base];
    best = std::max(best, {(*instruction.memoperands_begin())->getAlign(), access.offset});
  }

  std::optional<int> nearest(int to, const Family& family, std::int64_t offset) const {
    const auto found = places_.find({family, offset});
    if (found == places_.end()) return std::nullopt;
    std::optional<int> best;
    for (const int place : make_range(lower_bound(found->second, to - farthest),
                                      upper_bound(found->second, to + farthest))) {
      if (accesses_[place].family && (!best || std::abs(place - to) < std::abs(*best - to)))
        best = place;
    }
    return best;
  }

  bool can_move(int from, int to, ArrayRef<int> members) {
    const MachineInstr& moved = *accesses_[from].instruction;
    return all_of(seq_inclusive(std::min(from, to), std::max(from, to)), [&](int place) {
      const MachineInstr* other = accesses_[place].instruction;
      return !other || is_contained(members, place) ||
             (!other->hasOrderedMemoryRef() && !moved.mayAlias(&aliases_, *other, true));
    });
  }

  void try_vector(int first, unsigned elements) {
    if (!accesses_[first].family) return;
    const Family family = *accesses_[first].family;
    const auto& [base, kind, size, sign_extends, hint] = family;
    const std::int64_t offset = accesses_[first].offset;
    const auto [alignment, aligned_offset] = aligned_.at(base);
    const unsigned bytes = elements * size;
    if (bytes > isa::most_access_bytes ||
        commonAlignment(alignment, offset - aligned_offset) < bytes)
      return;

    SmallVector<int> members{first};
    while (members.size() < elements) {
      const auto next = nearest(first, family, offset + static_cast<int>(members.size() * size));
      if (!next) return;
      members.push_back(*next);
    }
    const int place = kind == isa::Kind::load ? *min_element(members) : *max_element(members);
    if (all_of(members, [&](int member) { return can_move(member, place, members); })) {
      merge(members, place, bytes);
    }
  }

  void merge(ArrayRef<int> members, int place, unsigned bytes) {
    MachineInstr& vector = *accesses_[members.front()].instruction;
    MachineInstr& there = *accesses_[place].instruction;
    if (&there != &vector) vector.moveBefore(&there);
    const MachineMemOperand& element = **vector.memoperands_begin();
    AAMDNodes aliasing = element.getAAInfo();
    auto flags = element.getFlags();
    for (const int member : drop_begin(members)) {
      MachineInstr& other = *accesses_[member].instruction;
      aliasing = aliasing.merge((*other.memoperands_begin())->getAAInfo());
      flags &= (*other.memoperands_begin())->getFlags();
      const MachineOperand& value = other.getOperand(0);
      vector.addOperand(MachineOperand::CreateReg(value.getReg(), value.isDef(), /*isImp=*/true));
      other.eraseFromParent();
    }
    vector.setMemRefs(code_.function, code_.function.getMachineMemOperand(
                                          element.getPointerInfo(), flags | vector_flag, bytes,
                                          element.getBaseAlign(), aliasing));
    for (const int member : members) accesses_[member] = {};
    accesses_[place].instruction = &vector;
  }

  MachineCode& code_;
  AAResults& aliases_;
  std::vector<Access> accesses_;
  std::map<std::pair<Family, std::int64_t>, std::vector<int>> places_;
  /// The best alignment that any access from each base promises, and that access's offset.
  std::map<Base, std::pair<Align, std::int64_t>> aligned_;
};

}  // namespace

void merge_accesses(MachineCode& code, AAResults& aliases) {
  for (MachineBasicBlock& block : code.function) Merger(code, aliases, block).run();
}

MutableArrayRef<MachineOperand> further_elements(MachineInstr& instruction, const Shape& shape) {
  if (instruction.memoperands_empty()) return {};
  const MachineMemOperand& access = **instruction.memoperands_begin();
  if ((access.getFlags() & vector_flag) == 0) return {};
  return {instruction.implicit_operands().begin(),
          access.getSize().getValue() / shape.decoded.bytes - 1};
}

}  // namespace heddle::compiler
