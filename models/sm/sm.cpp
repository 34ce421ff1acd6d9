#include "models/sm/sm.hpp"

#include <sysc/kernel/sc_spawn.h>

#include <utility>
#include <vector>

#include "models/isa/host_float_mode.hpp"
#include "models/sm/fast_runner.hpp"
#include "models/sm/pipeline.hpp"

namespace heddle {

struct Sm::Parts : tlm::tlm_bw_transport_if<> {
  Parts(Sm& owner, const Setup& setup, unsigned index, Listeners listeners,
        MemorySketch& memory_sketch)
      : sm(owner),
        core{setup,
             index,
             listeners,
             memory_sketch,
             [this](std::uint64_t address) { return find_vram(address); },
             [this](const Fault& fault) { sm.work_source->faulted(*launch, fault); },
             [this](WorkGroup& group, Cycle cycle) { finish(group, cycle); },
             [this](const Warp& warp, Cycle cycle) {
               sm.work_source->signalled(warp.launch->whole, cycle);
             },
             owner.host},
        registers(owner.registers, core.clock, core.shape),
        shared(owner.shared, core.clock),
        pipeline(core, owner.l1, registers, shared),
        fast_runner(core) {}

  std::optional<Region> find_vram(std::uint64_t address) const {
    if (!HEDDLE_IS_VRAM(address)) return std::nullopt;
    tlm::tlm_generic_payload payload;
    payload.set_read();
    payload.set_address(address - HEDDLE_VRAM_BASE);
    tlm::tlm_dmi dmi;
    if (!sm.vram->get_direct_mem_ptr(payload, dmi)) return std::nullopt;
    return Region{reinterpret_cast<std::byte*>(dmi.get_dmi_ptr()),
                  HEDDLE_VRAM_BASE + dmi.get_start_address(),
                  dmi.get_end_address() - dmi.get_start_address() + 1, dmi.is_write_allowed()};
  }

  void finish(WorkGroup& group, Cycle cycle) {
    core.residents.release(group, cycle);
    core.executor.publish();
    if (Tracer* const tracer = core.listeners.tracer()) {
      tracer->group_ran(core.index, group.slot, group.id, group.started, cycle);
    }
    sm.work_source->group_finished(*launch, core.index, cycle);
  }

  void admit(const GroupId& group, Cycle cycle) {
    core.watch.saw_progress();
    try {
      runner->start_group(core.residents.admit(group, cycle));
    } catch (const GuestFault& found) {
      failure = found.fault;
    }
  }

  void run(Cycle now) {
    for (const GroupId& group : std::exchange(arrivals, {})) admit(group, now);
    if (failure) throw GuestFault(*std::exchange(failure, std::nullopt));
    const isa::HostFloatMode float_mode;
    core.alarm.wake_by(runner->run(now));
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*payload*/,
                                     tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) override {
    core.memory.forget_vram();
  }

  Sm& sm;
  Core core;
  RegisterPort registers;
  SharedPort shared;
  Pipeline pipeline;
  FastRunner fast_runner;

  // With a plain target the SM runs in a thread, which may be waiting in the middle of a cycle.
  bool has_thread = false;
  bool turn_is_due = false;
  sc_core::sc_event turn;
  std::vector<GroupId> arrivals;  ///< for the thread to admit between cycles

  Launch* launch = nullptr;
  Runner* runner = nullptr;
  bool halted = true;
  std::optional<Fault> failure;  ///< found outside the SM's process, which is to report it
  std::shared_ptr<const KernelCode> cached_code;
};

Sm::Sm(const sc_core::sc_module_name& name, const Setup& setup, unsigned index, Listeners listeners,
       MemorySketch& memory_sketch)
    : sc_module(name),
      parts_(std::make_unique<Parts>(*this, setup, index, listeners, memory_sketch)) {
  vram.bind(*parts_);
  parts_->core.instruction_cache.memory.bind(code);

  using SC_CURRENT_USER_MODULE = Sm;
  SC_METHOD(wake);
  sensitive << parts_->core.alarm.event();
  dont_initialize();
}

Sm::~Sm() = default;

void Sm::end_of_elaboration() {
  if (std::cmp_not_equal(schedulers.size(), parts_->core.shape.schedulers)) {
    SC_REPORT_ERROR("heddle/sm", "more or fewer schedulers are bound than sm.schedulers says");
  }
  for (int number = 0; number < schedulers.size(); ++number) {
    parts_->pipeline.attach(number, *schedulers[number]);
  }
  parts_->registers.meet_target();
  parts_->shared.meet_target();
  parts_->has_thread = parts_->registers.is_plain() || parts_->shared.is_plain();
  if (!parts_->has_thread) return;
  sc_core::sc_spawn_options options;
  options.set_stack_size(1 << 20);
  sc_core::sc_spawn([this] { take_turns(); }, "take_turns", &options);
}

Occupancy Sm::occupancy(const heddle_launch& descriptor) const {
  return parts_->core.residents.occupancy(descriptor);
}

void Sm::begin_launch(Launch& launch) {
  Core& core = parts_->core;
  core.residents.begin_launch(launch).needs_care = core.executor.is_probed();
  l1_control->begin_launch(core.residents.shared_in_use());
  core.l1_lines = l1_control->capacity_lines();
  core.code_is_new = std::exchange(parts_->cached_code, launch.code) != launch.code;
  if (core.code_is_new) core.instruction_cache.clear();

  parts_->launch = &launch;
  parts_->halted = false;
  parts_->runner = &parts_->pipeline;
  if (launch.mode == Mode::fast) parts_->runner = &parts_->fast_runner;
  const isa::HostFloatMode float_mode;
  parts_->runner->begin_launch(launch);
}

bool Sm::has_room(const Launch& launch) const {
  return parts_->arrivals.size() +
             std::ranges::count(parts_->core.residents.groups(), true, &WorkGroup::resident) <
         launch.occupancy.groups;
}

void Sm::start_group(Launch& /*launch*/, const GroupId& group) {
  Core& core = parts_->core;
  const Cycle cycle = std::max(core.alarm.first_free_cycle(), parts_->launch->first_cycle);
  parts_->has_thread ? parts_->arrivals.push_back(group) : parts_->admit(group, cycle);
  core.alarm.wake_by(cycle);
}

void Sm::end_launch(Launch& /*launch*/) {
  if (parts_->launch == nullptr) return;
  Core& core = parts_->core;
  const Cycle cycle = std::exchange(parts_->launch, nullptr)->last_cycle;
  parts_->runner->end_launch(cycle);
  core.residents.end_launch(cycle);
  core.executor.publish();
  core.tickets.end_launch();
  core.watch.saw_progress();
  core.alarm.cancel();
  parts_->registers.abandon();
  parts_->shared.abandon();
  parts_->arrivals.clear();
  parts_->halted = true;
  parts_->failure.reset();
}

void Sm::watch() {
  parts_->core.executor.publish();
  parts_->core.watch.start(parts_->core.residents.groups());
}

std::optional<Fault> Sm::evidence_of_hang(const Launch& /*launch*/) const {
  return parts_->core.watch.evidence(parts_->core.residents.groups());
}

void Sm::set_probe(WarpProbe* probe) { parts_->core.executor.set_probe(probe); }

std::span<WorkGroup> Sm::groups() { return parts_->core.residents.groups(); }

std::span<std::byte> Sm::peek(const Warp& warp, unsigned lane, std::uint64_t address) {
  return parts_->core.memory.peek(warp, lane, address);
}

void Sm::wake() {
  if (!parts_->has_thread) return take_turn();
  parts_->turn_is_due = true;
  parts_->turn.notify();
}

void Sm::take_turns() {
  for (;;) {
    while (!std::exchange(parts_->turn_is_due, false)) wait(parts_->turn);
    parts_->core.alarm.silence();
    try {
      take_turn();
    } catch (const Abandoned&) {
      continue;  // end_launch() has tidied up
    }
  }
}

void Sm::take_turn() {
  // The process may have been ready to run when end_launch() cancelled its alarm.
  if (!parts_->core.alarm.is_set()) return;
  const Cycle now = parts_->core.alarm.ring();
  if (parts_->halted) return;
  try {
    parts_->run(now);
  } catch (const GuestFault& found) {
    parts_->halted = true;
    work_source->faulted(*parts_->launch, found.fault);
  }
}

}  // namespace heddle
