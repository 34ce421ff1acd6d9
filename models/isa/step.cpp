#include "models/isa/step.hpp"

#include <algorithm>
#include <utility>

#include "models/isa/packed.hpp"

namespace heddle::isa {
namespace {

LaneMask skip_step(const Step&, Registers&, LaneMask) { return 0; }
LaneMask take_always(const Step&, Registers&, LaneMask active) { return active; }

LaneMask run_on_any_host(const Step& step, Registers& registers, LaneMask active) {
  const Instruction& instruction = *step.instruction;
  return instruction.function(instruction, registers.lanes_for(instruction, active));
}

StepFunction function_of(const Instruction& instruction, HostVectors vectors) {
  if (instruction.kind == Kind::compute && instruction.rd == 0) return skip_step;
  return vectors != HostVectors::none ? packed_function(instruction) : run_on_any_host;
}

/// Not if it discards an element, or stores its own base, whose words cannot be in two forms.
bool can_be_packed(const Instruction& access) {
  const bool loads = access.kind == Kind::load;
  const int barred = loads ? 0 : access.row1;
  for (unsigned element = 1; element < access.elements; ++element) {
    if (access.further[element - 1] == barred) return false;
  }
  return (loads ? access.rd : access.row2) != barred;
}

unsigned words_to_use(const Step& load) {
  constexpr unsigned most_words = 32;
  const Step* const last = &load + std::min(load.words_in_block, most_words);
  for (const Step* step = load.next(); step <= last && step->instruction != nullptr;
       step = step->next()) {
    bool reads = false;
    step->instruction->for_each_read(
        [&](unsigned number) { reads |= std::cmp_equal(number, load.rd); });
    if (reads) return step - &load;
    if (step->kind == Kind::load) break;
  }
  return 0;
}

}  // namespace

Step make_step(const Instruction& instruction, HostVectors vectors) {
  Step step{.instruction = &instruction,
            .immediate = instruction.immediate,
            .rd = instruction.rd,
            .row1 = instruction.row1,
            .row2 = instruction.row2,
            .row3 = instruction.row3,
            .kind = instruction.kind,
            .work = instruction.work,
            .words = static_cast<std::uint8_t>(instruction.length / word_bytes),
            .bytes = instruction.bytes,
            .elements = instruction.elements,
            .flops = instruction.flops,
            .has_constant = instruction.constant.source != 0};
  if (step.kind == Kind::compute || step.kind == Kind::branch) {
    step.function = function_of(instruction, vectors);
  }
  step.is_plain_compute = step.kind == Kind::compute && !step.has_constant;
  if (step.kind == Kind::jump && step.rd == 0) step.function = take_always;
  step.steers = (step.function != nullptr && step.kind != Kind::compute) ||
                (step.kind >= Kind::raise_priority && step.kind <= Kind::set_priority);
  const bool is_plain = step.kind == Kind::load || step.kind == Kind::store;
  if (is_plain && vectors != HostVectors::none && can_be_packed(instruction)) {
    step.move = packed_move(instruction);
    step.is_single_load = step.kind == Kind::load && step.elements == 1;
  }
  return step;
}

std::vector<Step> make_steps(std::span<const Instruction> code) {
  const HostVectors vectors = best_host_vectors();
  std::vector<Step> steps(code.size() + 1);
  steps.back().index = code.size();
  for (std::size_t index = code.size(); index-- > 0;) {
    Step& step = steps[index] = make_step(code[index], vectors);
    step.index = index;
    if (step.kind != Kind::compute && step.move == nullptr) continue;
    step.steps_in_block = step.next()->steps_in_block + 1;
    step.words_in_block = step.next()->words_in_block + step.words;
    if (step.kind == Kind::load) step.words_to_use = words_to_use(step);
  }
  return steps;
}

}  // namespace heddle::isa
