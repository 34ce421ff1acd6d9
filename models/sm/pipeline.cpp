#include "models/sm/pipeline.hpp"

#include <algorithm>
#include <bit>

namespace heddle {

using isa::Kind;
using isa::Step;

namespace {

/// The registers of more threads than this overflow a usual host's L2.
constexpr unsigned threads_in_host_cache = 4096;
/// For which a product whose operands cause no wait holds back the ready warps that want its unit.
constexpr unsigned rival_product_cycles = 64;

}  // namespace

Pipeline::Pipeline(Core& core, tlm::tlm_initiator_socket<>& l1, RegisterPort& registers,
                   SharedPort& shared)
    : core_(core),
      registers_(registers),
      shared_(shared),
      load_store_unit_(l1, core.setup, core.commons, core.clock, core.tickets, core.memory,
                       core.tlb,
                       [this](bool was_translating) { resume_accesses(was_translating); }),
      agenda_(core.shape.schedulers),
      view_(core, stages_),
      // An RTX A6000 holds five (Huerta et al., "Analyzing Modern NVIDIA GPU cores", 2025).
      queues_(core.shape.schedulers,
              AccessQueue(core.setup.config.integer(
                  "lsu.queue", 5, {1, 64}, "instructions",
                  "Accesses of one scheduler that can wait for the load/store unit"))),
      slots_(core.shape.warps),
      tenancies_(core.shape.groups),
      run_ahead_(core.setup.config.integer(
          "sm.run_ahead", 32, {0, 1024}, "cycles",
          "How far an SM may run ahead of simulated time, to save events; 0 is lock step")),
      collectors_(core.setup.config.integer(
          "rf.collectors", 2, {1, 64}, "instructions",
          "Instructions of one scheduler that can gather their operands at once")),
      overflows_host_cache_(core.shape.count * core.shape.warps * core.shape.warp_size >
                            threads_in_host_cache),
      data_path_cycles_(core.setup.counters, "lsu.busy_cycles", "cycles",
                        "Time for which the data path of L1 and shared memory was held"),
      texture_queue_(core.setup.config.integer(
          "texture.queue", 8, {1, AccessQueue::most_places}, "instructions",
          "Instructions of an SM that can wait for its texture unit")) {
  const unsigned schedulers = core.shape.schedulers;
  const unsigned warps_each = divide_up(core.shape.warps, schedulers);
  core.setup.config.require(warps_each <= max_warps_per_scheduler, {"sm.warps", "sm.schedulers"},
                            "a scheduler can have at most 64 warps");
  stages_.reserve(schedulers);
  while (stages_.size() < schedulers) {
    stages_.emplace_back(core.setup.config, core.setup.counters, warps_each,
                         agenda_[stages_.size()]);
  }
  for (Warp& warp : core.residents.warps()) {
    Slot& slot = slots_[warp.slot];
    slot.warp = &warp;
    slot.stage_number = warp.slot % schedulers;
    slot.stage = &stages_[slot.stage_number];
    slot.number = warp.slot / schedulers;
  }
}

void Pipeline::take_on(WorkGroup& group, Cycle cycle) {
  const Tracer* const tracer = core_.listeners.tracer();
  tenancies_[group.slot] = {.busy_warps = static_cast<unsigned>(group.warps.size())};
  for (const Warp& warp : group.warps) {
    Slot& slot = slots_[warp.slot];
    slot.open_tickets = 0;
    slot.has_stored = slot.awaits_bus = false;
    slot.is_traced = tracer != nullptr && tracer->follows(group.id, warp.index);
    slot.not_before = {cycle, Stall::idle};
    slot.waiting_since = cycle;
    slot.code_line = 0;
    slot.scoreboard.clear(warp.rows);
    slot.stage->add(slot.number, warp, arrivals_++, cycle);
    prepare(slot, cycle);
  }
}

Cycle Pipeline::run(Cycle now) {
  view_.enter(now);
  if (overflows_host_cache_) prefetch_stages();
  collect_answers(now);
  if (overflows_host_cache_) prefetch_first_issues(now);
  const Cycle next = run_ahead(now);
  view_.leave();
  return next;
}

/// The simulator's inner loop. All that it calls is inlined, but for the rare steps marked so.
[[gnu::flatten]] Cycle Pipeline::run_ahead(Cycle now) {
  for (const Cycle horizon = now + run_ahead_;;) {
    issue_cycle(now);
    // The work distributor answers the end of a group at once, so the SM must wait for it.
    const bool group_ends = next_group_end_ <= now;
    if (group_ends) finish_groups(now);

    const Cycle next = std::min(next_group_end_, agenda_.earliest());
    if (next > horizon || group_ends) {
      core_.alarm.pass(now);
      return next;
    }
    now = std::max(next, now + 1);
    view_.enter(now);
  }
}

/// The stages take turns, from the one after that which last used a unit that all share.
inline void Pipeline::issue_cycle(Cycle now) {
  const unsigned first = last_sharing_stage_ + 1;
  for (const unsigned turn : isa::Each{std::rotr(agenda_.due_by(now), first)}) {
    const unsigned index = (first + turn) % Agenda::most_stages;
    // An earlier stage's access may have closed the memory pipe.
    if (agenda_[index] > now) continue;
    IssueStage& stage = stages_[index];
    Slot* slot = nullptr;
    try {
      const auto [number, step] = stage.select(now);
      if (number != no_warp) {
        slot = &slots_[slot_number(index, number)];
        issue(*slot, *step, now);
      }
      stage.look_ahead(now + 1);
      if (overflows_host_cache_) prefetch_next_issue(index);
    } catch (const GuestFault& found) {
      halt(stage, slot, found.fault, now);
    } catch (const Abandoned&) {
      pass_over_abandoned(stage, now);
    }
  }
}

/// Each of the common kinds has a path of its own, on which the host can predict the rest.
inline void Pipeline::issue(Slot& slot, const Step& step, Cycle now) {
  last_sharing_stage_ =
      either(core_.units[step.work].is_shared, slot.stage_number, last_sharing_stage_);
  if (slot.is_traced) [[unlikely]] {
    trace(slot, now);
  }
  if (step.kind == Kind::compute) {
    issue_arithmetic(slot, step, now);
  } else if (step.kind == Kind::branch) {
    issue_branch(slot, step, now);
  } else if (accesses_memory(step.kind)) {
    issue_memory(slot, step, now);
  } else {
    issue_other(slot, step, now);
  }
}

inline void Pipeline::issue_arithmetic(Slot& slot, const Step& step, Cycle now) {
  const auto [lanes, conflict] = carry_out(slot, step, now);
  slot.scoreboard.write(step.rd, {use_unit(slot, step, now, conflict), Stall::dependency});
  finish_issue(slot, step, lanes, now);
}

inline void Pipeline::issue_branch(Slot& slot, const Step& step, Cycle now) {
  const auto [lanes, conflict] = carry_out(slot, step, now);
  slot.not_before = {use_unit(slot, step, now, conflict), Stall::branch};
  if (slot.stage->wants_branches()) announce_branch(slot, *step.instruction, lanes);
  finish_issue(slot, step, lanes, now);
}

inline void Pipeline::issue_memory(Slot& slot, const Step& step, Cycle now) {
  const auto [lanes, conflict] = carry_out(slot, step, now);
  finish_issue(slot, step, lanes, now, issue_access(slot, *step.instruction, now, now + conflict));
}

inline void Pipeline::issue_other(Slot& slot, const Step& step, Cycle now) {
  const WorkGroup& group = *slot.warp->group;
  const unsigned barriers_passed = group.barriers_passed;
  const auto [lanes, conflict] = carry_out(slot, step, now);
  const Cycle done = use_unit(slot, step, now, conflict);
  slot.scoreboard.write(step.rd, {done, Stall::dependency});
  const bool has_rivals = step.work == isa::Work::tensor && conflict + 2 <= collectors_ &&
                          slot.stage->put_off(Pipe::tensor, now, rival_product_cycles);
  issue_control(slot, *step.instruction, lanes, now, done);
  finish_issue(slot, step, lanes, now);
  if (has_rivals) slot.stage->wake_by(now);
  if (group.barriers_passed != barriers_passed) {
    leave_barrier(group, now + core_.units[step.work].latency, now);
  }
}

/// Counts it, lets it take effect, and reads its operands.
inline Pipeline::Issued Pipeline::carry_out(Slot& slot, const Step& step, Cycle now) {
  Warp& warp = *slot.warp;
  const Cycle next_cycle = now + 1;
  warp.launch->profile[step.index].cycles += next_cycle - slot.waiting_since;
  warp.launch->count(step, 1, warp.paths.active_count());
  ++warp.issued;
  slot.waiting_since = next_cycle;
  slot.not_before = {next_cycle, Stall::dependency};
  const isa::LaneMask lanes = warp.paths.active();
  core_.executor.carry_out(warp, step, now);
  return {lanes, registers_.cycles_for(warp, step, now)};
}

inline void Pipeline::finish_issue(Slot& slot, const Step& step, isa::LaneMask lanes, Cycle now,
                                   bool goes_on) {
  if (step.has_constant && step.instruction->constant.bank == isa::Bank::constants) [[unlikely]] {
    await_constant(slot, *step.instruction, lanes, now);
  }
  slot.stage->plan(now);
  if (goes_on) prepare(slot, now);
}

/// Gives the cycle of the result.
inline Cycle Pipeline::use_unit(Slot& slot, const Step& step, Cycle now, unsigned conflict) {
  const Units::Timing& unit = core_.units[step.work];
  if (unit.is_shared) [[unlikely]] {
    occupy_for_all(unit, now);
  } else {
    // Operands are gathered while the unit is still busy with the instruction before.
    const Cycle free = now + std::max(unit.interval + collectors_, conflict + 2) - collectors_;
    slot.stage->occupy(unit.pipe, free);
  }
  return now + conflict + unit.latency;
}

[[gnu::noinline]] void Pipeline::occupy_for_all(const Units::Timing& unit, Cycle now) {
  for (IssueStage& stage : stages_) stage.yield(unit.pipe, now + unit.sm_interval);
}

[[gnu::noinline]] void Pipeline::leave_barrier(const WorkGroup& group, Cycle cycle, Cycle now) {
  for (const Warp& warp : group.warps) {
    if (slots_[warp.slot].held_for == Stall::barrier) resume(slots_[warp.slot], cycle, now);
  }
}

/// `done` is when the operands are there for a tensor unit, and when the FP64 unit has its result.
[[gnu::noinline]] void Pipeline::issue_matrix(Slot& slot, const isa::Instruction& instruction,
                                              isa::LaneMask lanes, Cycle now, Cycle done) {
  if (instruction.work == isa::Work::tensor) {
    const unsigned interval = core_.commons.tensor.interval_of(instruction, lanes);
    slot.stage->occupy(Pipe::tensor,
                       std::max(now + interval + collectors_, done + 2) - collectors_);
    done += interval + core_.commons.tensor.latency();
  }
  slot.scoreboard.write_all(instruction, {done, Stall::dependency});
}

void Pipeline::issue_control(Slot& slot, const isa::Instruction& instruction, isa::LaneMask lanes,
                             Cycle now, Cycle done) {
  if (holds_warp(instruction, slot.warp->paths.uses_priorities())) {
    slot.not_before = {done, instruction.kind == Kind::barrier ? Stall::barrier : Stall::branch};
  } else if (instruction.kind == Kind::shuffle) {
    // The values cross the warp on shared memory's data path.
    const Cycle start = std::max(now, data_path_free_);
    occupy_data_path(start, 1);
    slot.scoreboard.write(instruction.rd,
                          {start + core_.commons.shared_banks.latency(), Stall::dependency});
  } else if (instruction.kind == Kind::matrix) {
    issue_matrix(slot, instruction, lanes, now, done);
  } else if (instruction.kind == Kind::fence && std::exchange(slot.has_stored, false)) {
    const Cycle sent = std::max(done, data_path_free_);
    slot.not_before = {sent + core_.memory_sketch.figures.l2_latency, Stall::memory};
  }
}

[[gnu::noinline]] void Pipeline::trace(const Slot& slot, Cycle now) const {
  Tracer* const tracer = core_.listeners.tracer();
  if (tracer == nullptr) return;
  const Warp& warp = *slot.warp;
  const auto reason = static_cast<unsigned>(slot.stage->waited_for(slot.number));
  tracer->issued({core_.index, warp.slot, warp.group->id, warp.index, warp.paths.pc(),
                  warp.paths.active(), slot.waiting_since, stall_reasons[reason].name, now,
                  &warp.launch->whole});
}

/// Tells the warp's stage what it will issue next, and when it can.
inline void Pipeline::prepare(Slot& slot, Cycle now) {
  const Paths& paths = slot.warp->paths;
  if (paths.active() == 0) return stop(slot, now);
  const Step& next = Executor::fetch_step(*slot.warp);
  if (!slot.scoreboard.is_simple(next) || next.kind == Kind::fence ||
      core_.instruction_cache.line_of(paths.pc()) != slot.code_line) {
    return prepare_with_care(slot, now);
  }
  const Wait wait = later(slot.scoreboard.wait_for_fields(next), slot.not_before);
  // Only a warp that is split can have another path to turn to while it waits for memory.
  const bool may_turn =
      zero_unless(wait.reason() == Stall::memory, paths.live() ^ paths.active()) != 0;
  may_turn ? prepare_with_care(slot, now) : offer(slot, next, wait);
}

[[gnu::noinline]] void Pipeline::prepare_with_care(Slot& slot, Cycle now) {
  const Paths& paths = slot.warp->paths;
  Wait wait = slot.scoreboard.wait_for(Executor::fetch_step(*slot.warp), paths.active(), now);
  if (wait.reason() == Stall::memory && !paths.runnable().empty()) {
    wait = try_other_paths(slot, wait, now);
  }
  const Step& next = Executor::fetch_step(*slot.warp);
  if (wait.until() == unknown_cycle || (next.kind == Kind::fence && slot.open_tickets != 0)) {
    return hold(slot, Stall::memory);
  }
  if (const std::uint64_t line = core_.instruction_cache.line_of(paths.pc());
      line != slot.code_line) {
    slot.code_line = line;
    const ResidentLaunch& launch = *slot.warp->launch;
    const std::uint64_t last =
        core_.instruction_cache.line_of(launch.code_base + launch.code_bytes - 1);
    const Cycle fetched = core_.instruction_cache.request(line, last, now);
    if (fetched == unknown_cycle) return hold(slot, Stall::fetch);
    if (fetched > now) slot.not_before = later(slot.not_before, {fetched, Stall::fetch});
  }
  offer(slot, next, later(wait, slot.not_before));
}

[[gnu::always_inline]] inline void Pipeline::offer(Slot& slot, const Step& next, Wait wait) {
  slot.stage->offer(slot.number, slot.warp->paths, next, wait, core_.units[next.work].pipe);
}

/// Turns to a path that need not wait as long for memory, if the mechanism allows. Changing paths
/// takes as long as a branch.
[[gnu::noinline]] Wait Pipeline::try_other_paths(Slot& slot, Wait wait, Cycle now) {
  const Cycle changed =
      std::max(now + core_.units[isa::Work::control].latency, slot.not_before.until());
  const KernelCode& code = slot.warp->launch->code;
  Paths& paths = slot.warp->paths;
  const auto step_at = [&](std::uint64_t pc) -> const Step& {
    return slot.warp->launch->steps[code.index_of(pc)];
  };
  const auto is_sooner = [&](const Path& path) {
    return code.contains(path.pc) &&
           slot.scoreboard.wait_for(step_at(path.pc), path.lanes, now).until() < wait.until();
  };
  if (wait.until() <= changed || !paths.overtake(is_sooner)) return wait;
  slot.not_before = later(slot.not_before, {changed, Stall::branch});
  return slot.scoreboard.wait_for(step_at(paths.pc()), paths.active(), now);
}

[[gnu::noinline]] void Pipeline::stop(Slot& slot, Cycle now) {
  if (!slot.warp->ended()) {
    hold(slot, Stall::barrier);
    slot.stage->scheduler().on_barrier(slot.number);
    return;
  }
  slot.stage->remove(slot.number);
  if (slot.open_tickets == 0) retire(slot, now + 1);
}

void Pipeline::hold(Slot& slot, Stall reason) {
  slot.held_for = reason;
  slot.stage->hold(slot.number, reason);
}

void Pipeline::resume(Slot& slot, Cycle cycle, Cycle now) {
  charge(slot);
  slot.not_before = later(slot.not_before, {cycle, std::exchange(slot.held_for, Stall::idle)});
  slot.stage->release(slot.number);
  prepare(slot, now);
}

}  // namespace heddle
