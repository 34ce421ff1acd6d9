#include "models/sm/sm.hpp"

#include <sysc/kernel/sc_spawn.h>

#include <utility>
#include <vector>

#include "models/isa/host_float_mode.hpp"
#include "models/sm/fast_runner.hpp"
#include "models/sm/launch_caches.hpp"
#include "models/sm/pipeline.hpp"
#include "models/sm/sampled_runner.hpp"

namespace heddle {

struct Sm::Parts final : Paging::Client {
  Parts(Sm& owner, const Setup& setup, unsigned index, Listeners listeners, SmCommons& commons)
      : sm(owner),
        core{setup,
             index,
             listeners,
             commons,
             [this](const Launch& launch, const Fault& fault) {
               sm.work_source->faulted(launch, fault);
             },
             [this](ResidentLaunch& launch, const Fault& fault, Cycle at) {
               halt(launch, fault, at);
             },
             [this](WorkGroup& group, Cycle cycle) { finish(group, cycle); },
             [this](const Warp& warp, Cycle cycle) {
               sm.work_source->signalled(warp.launch->whole, cycle);
             },
             owner.host,
             owner.regions,
             owner.paging},
        registers(owner.registers, core.clock, setup.counters, core.shape),
        shared(owner.shared, core.clock, setup.counters),
        pipeline(core, owner.l1, registers, shared),
        sampled_runner(core, pipeline),
        caches(core, owner.l1_control) {}

  Runner& runner_for(Mode mode) {
    if (mode == Mode::timed) return pipeline;
    if (mode == Mode::sampled) return sampled_runner;
    if (fast_runner == nullptr) fast_runner = std::make_unique<FastRunner>(core);
    return *fast_runner;
  }

  void publish(ResidentLaunch& launch) { core.issue_counters.publish(launch.whole, launch.counts); }

  void finish(WorkGroup& group, Cycle cycle) {
    const Charge charge(core.setup.counters, group.launch->number);
    if (group.launch->is_sampled) SampledRunner::note_end(group, cycle);
    core.residents.release(group, cycle);
    publish(*group.launch);
    if (Tracer* const tracer = core.listeners.tracer()) {
      tracer->group_left(
          {group.launch->whole, core.index, group.slot, group.id, group.started, cycle});
    }
    const Launch& launch = group.launch->whole;
    if (core.host.has_posted_writes(launch) && has_started_all_groups(launch)) {
      held_endings.push_back(&launch);
    } else {
      sm.work_source->group_finished(launch, core.index, cycle);
    }
  }

  void announce_held_endings(Cycle now) {
    std::erase_if(held_endings, [&](const Launch* launch) {
      if (core.host.has_posted_writes(*launch)) return false;
      sm.work_source->group_finished(*launch, core.index, now);
      return true;
    });
  }

  /// Hands a work-group that has been admitted to the runner.
  void start(WorkGroup& group) {
    const Charge charge(core.setup.counters, group.launch->number);
    try {
      runner->start_group(group);
    } catch (const GuestFault& found) {
      core.tickets.fail(*group.launch, found.fault);
    }
  }

  /// The thread may lag behind simulated time, and so behind a launch's beginning.
  void start_arrivals(Cycle now) {
    for (WorkGroup* const group : std::exchange(arrivals, {})) {
      if (const Cycle first = group->launch->whole.first_cycle; first > now) {
        arrivals.push_back(group);
        core.alarm.wake_by(first);
      } else {
        group->started = now;
        start(*group);
      }
    }
  }

  void drop(ResidentLaunch& launch, Cycle cycle) {
    const Charge charge(core.setup.counters, launch.number);
    runner->drop(launch, cycle);
    core.tickets.drop(launch);
    core.parked.drop(launch);
    core.host.drop(launch);
    std::erase(held_endings, &launch.whole);
    std::erase_if(arrivals, [&](const WorkGroup* group) { return group->belongs_to(launch); });
  }

  void halt(ResidentLaunch& launch, const Fault& fault, Cycle cycle) {
    launch.is_halted = true;
    drop(launch, cycle);
    sm.work_source->faulted(launch.whole, fault);
  }

  void run(Cycle now) {
    // A runner with several launches says whose each piece of work is.
    const Charge charge(core.setup.counters, core.residents.launches().front().number);
    if (!arrivals.empty()) start_arrivals(now);
    if (core.tickets.has_failures()) {
      for (const auto& [launch, fault] : core.tickets.take_failures()) halt(*launch, fault, now);
    }
    if (!held_endings.empty()) announce_held_endings(now);
    const isa::HostFloatMode float_mode;
    turn_began = now;
    const Cycle next = runner->run(now);
    turn_began = never;
    core.alarm.wake_by(next);
  }

  /// The cycle at which to take account of a launch's beginning or end: none that other launches'
  /// warps have yet to reach.
  Cycle reached(Cycle cycle) {
    if (core.residents.launches().size() == 1) return cycle;
    return std::min({cycle, turn_began, core.alarm.due()});
  }

  void shot_down(std::uint64_t first, std::uint64_t last) override {
    core.tlb.drop(first, last);
    core.watch.saw_progress();
  }
  void replayed() override { core.parked.replay(); }
  void cancelled(std::uint64_t page) override { core.parked.cancel(page); }

  Sm& sm;
  Core core;
  RegisterPort registers;
  SharedPort shared;
  Pipeline pipeline;
  std::unique_ptr<FastRunner> fast_runner;  ///< it is large, so only once a launch needs it
  SampledRunner sampled_runner;
  LaunchCaches caches;
  Runner* runner = nullptr;
  /// A launch's last work-groups end only once the host has taken their writes, or refused one.
  std::vector<const Launch*> held_endings;

  // With a plain target the SM runs in a thread, which may be waiting in the middle of a cycle.
  bool has_thread = false;
  bool turn_is_due = false;
  sc_core::sc_event turn;
  Cycle turn_began = never;
  std::vector<WorkGroup*> arrivals;  ///< for the thread to start between cycles
};

Sm::Sm(const sc_core::sc_module_name& name, const Setup& setup, unsigned index, Listeners listeners,
       SmCommons& commons)
    : sc_module(name), parts_(std::make_unique<Parts>(*this, setup, index, listeners, commons)) {
  parts_->core.tlb.below.bind(translations);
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
  parts_->pipeline.attach(schedulers, *l1_control[0]);
  paging->attach(*parts_);
  parts_->registers.meet_target();
  parts_->shared.meet_target();
  parts_->has_thread = parts_->registers.is_plain() || parts_->shared.is_plain();
  if (!parts_->has_thread) return;
  sc_core::sc_spawn_options options;
  options.set_stack_size(1 << 20);
  sc_core::sc_spawn([this] { take_turns(); }, "take_turns", &options);
}

Occupancy Sm::occupancy(const heddle_launch& descriptor) const {
  return parts_->core.residents.room().occupancy(descriptor);
}

void Sm::begin_launch(Launch& launch) {
  Core& core = parts_->core;
  ResidentLaunch& resident = core.residents.begin_launch(launch);
  resident.needs_care = core.executor.is_probed();
  parts_->caches.begin_launch(resident);
  parts_->runner = &parts_->runner_for(launch.mode);
  parts_->runner->begin_launch(parts_->reached(launch.first_cycle));
  parts_->pipeline.announce(&WarpScheduler::on_launch_begin, launch);
}

bool Sm::has_room(const Launch& launch) const { return parts_->core.residents.room().fits(launch); }

void Sm::start_group(Launch& launch, const GroupId& group) {
  Core& core = parts_->core;
  ResidentLaunch& resident = *core.residents.find(launch);
  const Charge charge(core.setup.counters, resident.number);
  const Cycle cycle = std::max(core.alarm.first_free_cycle(), launch.first_cycle);
  core.watch.saw_progress();
  parts_->caches.visit(resident);
  WorkGroup& admitted = core.residents.admit(resident, group, cycle);
  if (resident.is_halted) return;
  parts_->has_thread ? parts_->arrivals.push_back(&admitted) : parts_->start(admitted);
  core.alarm.wake_by(cycle);
}

void Sm::end_launch(Launch& launch) {
  Core& core = parts_->core;
  ResidentLaunch* const resident = core.residents.find(launch);
  if (resident == nullptr) return;
  const Cycle cycle = parts_->reached(launch.last_cycle);
  if (resident->has_visited) parts_->drop(*resident, cycle);
  parts_->runner->end_launch(cycle);
  parts_->publish(*resident);
  parts_->pipeline.announce(&WarpScheduler::on_launch_end, launch);
  parts_->caches.end_launch(*resident);
  core.residents.end_launch(*resident);
  core.watch.saw_progress();
  if (core.residents.launches().empty()) core.alarm.cancel();
}

void Sm::skim(double pace) { parts_->sampled_runner.skim(pace); }

void Sm::time(double pace) { parts_->sampled_runner.time(pace); }

void Sm::pause(Cycle now, Cycle cycles) { parts_->sampled_runner.pause(now, cycles); }

void Sm::add_progress(const Launch& launch, Cycle now, Progress& sum) {
  ResidentLaunch& resident = *parts_->core.residents.find(launch);
  parts_->publish(resident);
  parts_->sampled_runner.add_progress(resident, now, sum);
}

void Sm::watch() {
  for (ResidentLaunch& launch : parts_->core.residents.launches()) parts_->publish(launch);
  parts_->core.watch.start(parts_->core.residents.groups());
}

std::optional<Fault> Sm::evidence_of_hang(const Launch& launch) const {
  if (!parts_->held_endings.empty()) return std::nullopt;
  return parts_->core.watch.evidence(parts_->core.residents.groups(), launch);
}

bool Sm::is_at_rest() const {
  return parts_->turn_began == never && parts_->pipeline.is_at_rest() &&
         parts_->core.instruction_cache.is_at_rest();
}

void Sm::power_on() {
  Core& core = parts_->core;
  core.alarm.cancel();
  parts_->caches.power_on();
  core.residents.renew_mechanisms(core.setup);
  core.executor.renew_custom_units(core.setup);
  parts_->pipeline.power_on();
  parts_->fast_runner.reset();
}

void Sm::replace_scheduler(unsigned number, WarpScheduler& scheduler) {
  parts_->pipeline.attach(number, scheduler);
}

void Sm::set_probe(WarpProbe* probe) { parts_->core.executor.set_probe(probe); }

std::span<WorkGroup> Sm::groups() { return parts_->core.residents.groups(); }

std::span<std::byte> Sm::peek(const Warp& warp, unsigned lane, std::uint64_t address) {
  return parts_->core.memory.peek(warp, lane, address);
}

void Sm::add_unsettled(Cycle cycle, Unsettled& sum) {
  sum.issues.add_custom(parts_->core.units);
  Residents& residents = parts_->core.residents;
  std::uint64_t idle_slots = parts_->pipeline.idle_slots(cycle);
  for (const ResidentLaunch& launch : residents.launches()) {
    IssueCounts counts = launch.counts;
    counts.stall(Stall::idle) += std::exchange(idle_slots, 0);
    sum.issues.publish(launch.whole, counts);
  }
  for (const WorkGroup& group : residents.groups()) {
    if (!group.resident || group.started >= cycle) continue;
    sum.warp_cycles += (cycle - group.started) * group.warps.size();
  }
}

const L1History& Sm::l1_history() const { return parts_->caches.history(); }

std::uint64_t Sm::offset_into_vram(std::uint64_t address) {
  return address + parts_->core.memory.placement_of(address).distance;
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
    take_turn();
  }
}

void Sm::take_turn() {
  // The process may have been ready to run when end_launch() cancelled its alarm.
  if (parts_->core.alarm.due() == never) return;
  const Cycle now = parts_->core.alarm.ring();
  if (!parts_->core.residents.launches().empty()) parts_->run(now);
}

}  // namespace heddle
