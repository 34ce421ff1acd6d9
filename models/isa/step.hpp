#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "heddle/isa/instruction.hpp"
#include "models/isa/registers.hpp"

namespace heddle::isa {

struct Step;

/// As a LaneFunction, but on registers in any form. No lane may have set `frm`.
using StepFunction = LaneMask (*)(const Step&, Registers&, LaneMask active);

/// Carries out a plain load or store for a packed warp, whose addresses are `offsets` from `origin`
/// in the host's memory.
using MoveFunction = void (*)(const Step&, Registers&, LaneMask active, std::byte* origin,
                              const Word* offsets, const Layout&);

/// What an SM needs at hand of an instruction, so as to run many of them in a row.
struct alignas(64) Step {
  StepFunction function = nullptr;  ///< for a `compute`, a `branch`, or a `jump` that steers
  MoveFunction move = nullptr;      ///< for most loads and stores
  const Instruction* instruction = nullptr;
  std::int64_t immediate = 0;
  std::int16_t rd = 0, row1 = 0, row2 = 0, row3 = 0;
  std::uint32_t index = 0;  ///< of its first word in the code
  /// From here up to the next step that is no `compute` and has no `move`.
  std::uint32_t steps_in_block = 0, words_in_block = 0;
  Kind kind = Kind::illegal;
  Work work = Work::control;
  std::uint8_t words = 0;
  std::uint8_t bytes = 0;
  std::uint8_t elements = 1;
  std::uint8_t flops = 0;
  /// Of a load: to the step that first reads its result, if that comes in its block and before any
  /// other load. Otherwise 0.
  std::uint8_t words_to_use = 0;
  bool has_constant = false;
  bool is_plain_compute = false;  ///< with no constant
  bool is_single_load = false;    ///< of one register
  bool steers = false;            ///< a branch, a jump with no link, or a change of priority

  unsigned length() const { return words * word_bytes; }
  /// Among the steps of a whole code.
  const Step* next() const { return this + words; }
};

/// `vectors` are those that the instruction was decoded for. It must outlive the step.
Step make_step(const Instruction& instruction, HostVectors vectors = best_host_vectors());
/// A step for each, and one with no instruction at the end.
std::vector<Step> make_steps(std::span<const Instruction> code);

}  // namespace heddle::isa
