#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "heddle/support/launch.hpp"
#include "models/isa/step.hpp"
#include "models/sm/issue_counters.hpp"
#include "models/sm/reductions.hpp"
#include "models/support/progress.hpp"

namespace heddle {

/// A launch as one SM holds it. Each of its warps points here, so that the parts which carry out
/// instructions belong to no launch.
struct ResidentLaunch {
  ResidentLaunch(Launch& launch, unsigned warp_size);

  std::uint32_t offset_of(const isa::Instruction& instruction) const {
    return (&instruction - instructions) * KernelCode::instruction_bytes;
  }
  InstructionProfile& profile_of(const isa::Instruction& instruction) const {
    return profile[&instruction - instructions];
  }
  bool contains(std::uint64_t pc) const {
    return pc % isa::word_bytes == 0 && pc - code_base < code_bytes;
  }
  const isa::Step& step_of(const isa::Instruction& instruction) const {
    return steps[&instruction - instructions];
  }
  /// Counts that many issues of an instruction, which had `lanes` in all.
  void count(const isa::Step& step, std::uint64_t issues, std::uint64_t lanes) {
    InstructionProfile& entry = profile[step.index];
    const unsigned work = static_cast<unsigned>(step.work), flops = step.flops;
    entry.issues += issues;
    entry.active_lanes += lanes;
    counts.issued[work] += issues;
    counts.threads += lanes;
    counts.flops[work] += lanes * flops;
  }

  // What every instruction needs of the launch and its code, a step nearer.
  const std::uint64_t code_base;
  const std::uint64_t code_bytes;
  const isa::Instruction* const instructions;
  const isa::Step* const steps;
  InstructionProfile* const profile;
  const Payer number;
  bool needs_care = false;  ///< a probe watches it, or one of its warps has used frm
  const std::span<const std::byte> arguments;

  Launch& whole;
  const heddle_launch& descriptor;
  const KernelCode& code;

  std::array<std::vector<isa::Word>, 3> local_ids;  ///< a register row for each warp of a group
  bool stray_load_reported = false;
  bool code_is_new = false;  ///< to the instruction cache
  bool has_visited = false;  ///< one of its work-groups has come to this SM
  bool is_halted = false;    ///< by a fault
  IssueCounts counts;        ///< not yet published
  Reductions reductions;

  const bool is_sampled = whole.mode == Mode::sampled;
  unsigned accesses_to_skip = 0;          ///< see gauge.hpp
  std::vector<std::uint8_t> stays_in_sm;  ///< by instruction: its last access that was skimmed did
  Progress progress;                      ///< its work-groups' chains are added as they leave
};

inline bool has_started_all_groups(const Launch& launch) {
  const auto& count = launch.descriptor.group_count;
  return launch.groups_started >= std::uint64_t{count[0]} * count[1] * count[2];
}

}  // namespace heddle
