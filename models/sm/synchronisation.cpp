#include "models/sm/synchronisation.hpp"

#include <algorithm>
#include <array>

#include "models/isa/matrix.hpp"
#include "models/sm/hang_watch.hpp"

namespace heddle {
namespace {

using isa::Each;
using isa::Instruction;
using isa::Kind;
using isa::LaneMask;

/// The warp operation that each lane is at. Lanes may meet at different instructions.
using Operations = std::array<const Instruction*, isa::max_lanes>;

LaneMask mask_of(const Warp& warp, const Instruction& operation, unsigned lane) {
  const unsigned source = operation.kind == Kind::shuffle ? operation.rs3 : operation.rs2;
  return (warp.registers.value(source, lane) | isa::lane_bit(lane)) & warp.paths.live();
}

/// The lanes of `waiting` whose whole mask waits too, in the same operation with the same mask.
LaneMask complete_teams(const Warp& warp, const Operations& operations, LaneMask waiting) {
  LaneMask complete = 0;
  while (waiting != 0) {
    const unsigned first = isa::lowest_lane(waiting);
    const LaneMask team = mask_of(warp, *operations[first], first);
    LaneMask agreeing = 0;
    for (const unsigned lane : Each{team & waiting}) {
      const bool agrees = operations[lane]->kind == operations[first]->kind &&
                          mask_of(warp, *operations[lane], lane) == team;
      agreeing |= LaneMask{agrees} << lane;
    }
    if (agreeing == team) complete |= team;
    waiting &= ~agreeing;
  }
  return complete;
}

/// Every result is worked out before any is written, since rd may be a source too.
void carry_out(Warp& warp, const Operations& operations, LaneMask lanes) {
  std::array<std::uint64_t, isa::max_lanes> values;
  LaneMask votes = 0;
  for (const unsigned lane : Each{lanes}) {
    values[lane] = warp.registers.value(operations[lane]->rs1, lane);
    votes |= LaneMask{values[lane] != 0} << lane;
  }
  for (const unsigned lane : Each{lanes}) {
    const Instruction& operation = *operations[lane];
    if (operation.rd == 0) continue;
    const LaneMask team = mask_of(warp, operation, lane);
    std::uint64_t result = votes & team;
    if (operation.kind == Kind::shuffle) {
      const std::uint64_t source = warp.registers.value(operation.rs2, lane);
      const bool takes_part = source < isa::max_lanes && (team & isa::lane_bit(source)) != 0;
      result = values[takes_part ? source : lane];
    }
    warp.result_row(operation.rd)[lane] = result;
  }
}

template <class Value>
void shuffle_row(const Value* values, const std::uint64_t* sources, LaneMask team, Value* results) {
  std::array<Value, isa::max_lanes> shuffled;
  if (team == isa::first_lanes(isa::packed_lanes)) {
    for (unsigned lane = 0; lane < isa::packed_lanes; ++lane) {
      const std::uint64_t source = sources[lane];
      shuffled[lane] = values[source < isa::packed_lanes ? source : lane];
    }
    std::copy_n(shuffled.begin(), isa::packed_lanes, results);
    return;
  }
  for (const unsigned lane : Each{team}) {
    const std::uint64_t source = sources[lane];
    const bool takes_part = source < isa::max_lanes && (team & isa::lane_bit(source)) != 0;
    shuffled[lane] = values[takes_part ? source : lane];
  }
  for (const unsigned lane : Each{team}) results[lane] = shuffled[lane];
}

bool are_alike(const std::uint64_t* row, LaneMask lanes) {
  const std::uint64_t first = row[isa::lowest_lane(lanes)];
  std::uint64_t differing = 0;
  if (lanes == isa::first_lanes(isa::packed_lanes)) {
    for (unsigned lane = 0; lane < isa::packed_lanes; ++lane) differing |= row[lane] ^ first;
  } else {
    for (const unsigned lane : Each{lanes}) differing |= row[lane] ^ first;
  }
  return differing == 0;
}

/// Whether all running lanes have one mask, which names just them. CUDA's masks are worked out from
/// each lane's number, so they are seldom known to be uniform.
bool is_one_team(const Warp& warp, int masks) {
  const isa::Registers& registers = warp.registers;
  const LaneMask team = warp.paths.active();
  if ((registers.value(masks, isa::lowest_lane(team)) & warp.paths.live()) != team) return false;
  return (registers.forms(masks) & isa::form::uniform) != 0 || are_alike(warp.row(masks), team);
}

/// The usual case of carry_out().
bool try_as_one_team(Warp& warp, const Instruction& operation) {
  if (!is_one_team(warp, operation.kind == Kind::shuffle ? operation.rs3 : operation.rs2)) {
    return false;
  }
  isa::Registers& registers = warp.registers;
  const LaneMask team = warp.paths.active();
  if (operation.rd == 0) return true;
  if (operation.kind != Kind::shuffle) {
    const std::uint64_t* const values = warp.row(operation.rs1);
    LaneMask votes = 0;
    for (const unsigned lane : Each{team}) votes |= LaneMask{values[lane] != 0} << lane;
    warp.write(operation.rd, votes);
    return true;
  }
  const std::uint64_t* const sources = warp.row(operation.rs2);
  constexpr isa::Forms words = isa::form::narrow | isa::form::low;
  if (registers.is_whole(team) && (registers.forms(operation.rs1) & words) == words) {
    shuffle_row(registers.words(operation.rs1), sources, team, registers.words(operation.rd));
    registers.forms(operation.rd) = words;
  } else {
    const std::uint64_t* const values = warp.row(operation.rs1);
    shuffle_row(values, sources, team, warp.result_row(operation.rd));
  }
  return true;
}

[[noreturn]] void report_deadlock(const WorkGroup& group, const Warp& first, const Warp& second,
                                  const char* detail) {
  Fault fault{.kind = HEDDLE_FAULT_DEADLOCK, .detail = detail};
  describe_paths(first, 0, fault);
  if (&second != &first) describe_paths(second, 0, fault);
  for (const Warp& warp : group.warps) {
    if (&warp != &first && &warp != &second) describe_paths(warp, 0, fault);
  }
  throw GuestFault(std::move(fault));
}

}  // namespace

Synchronisation::Synchronisation(Config& config, AddressSpace& memory)
    : one_barrier_(config.flag("sm.barriers_must_match", true,
                               "Threads meet only at the same barrier, as OpenCL and CUDA demand; "
                               "if false, any two barriers meet")),
      memory_(memory) {}

void Synchronisation::barrier(Warp& warp) const {
  warp.at_barrier |= warp.paths.active();
  warp.paths.block();
  settle(warp);
}

void Synchronisation::warp_operation(Warp& warp, const Instruction& instruction) const {
  if (try_as_one_team(warp, instruction)) {
    warp.paths.step(instruction.length);
    return;
  }
  const LaneMask active = warp.paths.active();
  Operations operations;
  operations.fill(&instruction);
  if (complete_teams(warp, operations, active) == active) {
    carry_out(warp, operations, active);
    warp.paths.step(instruction.length);
    return;
  }
  warp.paths.block();
  complete_warp_operations(warp);
  settle(warp);
}

void Synchronisation::matrix_operation(Warp& warp, const Instruction& instruction) const {
  const LaneMask active = warp.paths.active();
  if ((isa::matrix_teams_of(active) & warp.paths.live()) == active) [[likely]] {
    carry_out_matrix(warp, instruction, active);
    warp.paths.step(instruction.length);
    return;
  }
  warp.paths.block();
  complete_matrix_operations(warp);
  settle(warp);
}

void Synchronisation::complete_matrix_operations(Warp& warp) const {
  for (const unsigned first : {0U, isa::matrix_lanes}) {
    const LaneMask team = isa::matrix_teams_of(isa::lane_bit(first)) & warp.paths.live();
    std::uint64_t pc = 0;
    LaneMask arrived = 0;
    for (const Path& path : warp.paths.blocked()) {
      if ((path.lanes & team) == 0 || (arrived != 0 && path.pc != pc)) continue;
      pc = path.pc;
      arrived |= path.lanes & team;
    }
    if (team == 0 || arrived != team) continue;
    const Instruction& instruction = warp.launch->code.at(pc);
    if (!instruction.is_listed()) continue;
    carry_out_matrix(warp, instruction, team);
    warp.paths.release(team, instruction.length);
  }
}

/// `lanes` are all that live of one team or both. The others of those teams supply zeros.
void Synchronisation::carry_out_matrix(Warp& warp, const Instruction& instruction,
                                       LaneMask lanes) const {
  if (instruction.kind == Kind::load_matrix) return memory_.load_matrix(warp, instruction, lanes);
  const LaneMask teams = isa::matrix_teams_of(lanes);
  for (const unsigned lane : Each{teams & ~lanes}) {
    for (const unsigned source : instruction.sources()) {
      if (source != 0) warp.result_row(source)[lane] = 0;
    }
  }
  instruction.function(instruction, warp.registers.lanes_for(instruction, teams));
}

void Synchronisation::lanes_ended(Warp& warp) const {
  if (!warp.paths.blocked().empty()) complete_matrix_operations(warp);
  complete_warp_operations(warp);
  settle(warp);
}

void Synchronisation::complete_warp_operations(Warp& warp) {
  Operations operations;
  LaneMask waiting = 0;
  for (const Path& path : warp.paths.blocked()) {
    const Instruction& operation = warp.launch->code.at(path.pc);
    if (operation.is_listed()) continue;
    for (const unsigned lane : Each{path.lanes & ~warp.at_barrier}) {
      operations[lane] = &operation;
      waiting |= isa::lane_bit(lane);
    }
  }
  LaneMask complete = complete_teams(warp, operations, waiting);
  carry_out(warp, operations, complete);
  while (complete != 0) {
    const unsigned length = operations[isa::lowest_lane(complete)]->length;
    LaneMask alike = 0;
    for (const unsigned lane : Each{complete}) {
      if (operations[lane]->length == length) alike |= isa::lane_bit(lane);
    }
    warp.paths.release(alike, length);
    complete &= ~alike;
  }
}

void Synchronisation::settle(Warp& warp) const {
  if (warp.paths.active() == 0 && --warp.group->running_warps == 0) pass_barrier(*warp.group);
}

/// Nothing in the group can run, so every live thread has to be at the barrier.
void Synchronisation::pass_barrier(WorkGroup& group) const {
  const auto first = std::ranges::find(group.warps, false, &Warp::ended);
  if (first == group.warps.end()) return;
  for (const Warp& warp : group.warps) {
    if (warp.at_barrier != warp.paths.live()) {
      report_deadlock(group, warp, warp, "a warp operation waits for lanes that cannot come");
    }
    for (const Path& path : warp.paths.blocked()) {
      if (one_barrier_ && path.pc != (*first).paths.blocked().front().pc) {
        report_deadlock(group, *first, warp, "a work-group's threads wait at different barriers");
      }
    }
  }
  for (Warp& warp : group.warps) {
    if (warp.ended()) continue;
    warp.paths.release(std::exchange(warp.at_barrier, 0));
    ++group.running_warps;
  }
  ++group.barriers_passed;
}

}  // namespace heddle
