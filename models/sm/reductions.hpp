#pragma once

#include <algorithm>

#include "heddle/isa/instruction.hpp"
#include "heddle/support/cycle.hpp"

namespace heddle {

/// An atomic whose result is not used. Its warp may end before it is done, but its launch may not.
inline bool is_reduction(const isa::Instruction& instruction) {
  return instruction.kind == isa::Kind::atomic && instruction.rd == 0;
}

/// Those that one launch has sent to L2 from an SM.
class Reductions {
 public:
  /// One that was answered at once.
  void note(Cycle done) { done_ = std::max(done_, done); }
  void begin() { ++unanswered_; }
  void finish(Cycle done) {
    --unanswered_;
    note(done);
  }
  /// When all are done; `never` while that is not known.
  Cycle done() const { return unanswered_ == 0 ? done_ : never; }

 private:
  unsigned unanswered_ = 0;
  Cycle done_ = 0;
};

}  // namespace heddle
