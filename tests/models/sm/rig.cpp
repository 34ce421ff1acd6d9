#include "tests/models/sm/rig.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <deque>
#include <set>

#include "heddle/support/atomic_op.hpp"
#include "heddle/support/clock.hpp"
#include "heddle/support/context.hpp"
#include "heddle/support/observer.hpp"
#include "models/divergence/mechanisms.hpp"
#include "models/scheduler/schedulers.hpp"
#include "platforms/card/sm_slot.hpp"
#include "tests/harness/simulation.hpp"
#include "tests/models/sm/assembler.hpp"
#include "tests/models/sm/fixed_latency.hpp"
#include "tests/models/sm/paged_memory.hpp"

namespace heddle::test {
namespace {

constexpr std::uint64_t code_base =
    HEDDLE_VRAM_BASE + HEDDLE_VIEW_MODULES * HEDDLE_VIEW_BYTES + 0x1000;
constexpr std::uint64_t data_offset = 0x100000;
constexpr std::uint64_t stacks_offset = 0x1000000;
/// From one launch's code, or data, to the next one's.
constexpr std::uint64_t launch_stride = 0x10000;
constexpr Cycle watch_cycles = 10000;

Context& configured(Context& context, const Job& job) {
  add_schedulers(context.policies);
  add_divergence_mechanisms(context.policies);
  add_replacement_policies(context.policies);
  context.config.set("sm.clock_mhz", "1000");
  context.config.set("mmu.ideal", "true");
  for (const auto& [key, value] : job.settings) context.config.set(key, value);
  return context;
}

struct Run {
  enum class State { waiting, open, over };

  const Job& job;
  Launch launch;
  std::uint64_t data_offset;
  State state = State::waiting;
  Cycle restart_at = job.abort_at != 0 ? job.abort_at : never;
  unsigned finished = 0;
  Outcome outcome;

  unsigned index_of(std::uint64_t pc) const { return (pc - launch.code->base()) / 4; }
};

class Rig final : public Sleeper, public WorkSource, public CacheControl, public Tracer {
 public:
  Rig(const sc_core::sc_module_name& name, const std::vector<Job>& jobs)
      : Sleeper(name), jobs_(jobs), job_(jobs.front()) {
    sm_.work_source.bind(*this);
    sm_.l1_control.bind(*this);
    sm_.l1.bind(l1_.port.socket);
    sm_.code.bind(code_.port.socket);
    sm_.host.bind(host_.port.socket);
    sm_.regions.bind(memory_.mmu.map.regions);
    sm_.translations.bind(memory_.mmu.tlb.input(0));
    sm_.paging.bind(memory_.mmu);
    memory_.mmu.tlb.memory().bind(walks_.port.socket);
    context_.tracer = this;
    l1_.act = [this](Payload& payload) { note_line(payload); };
    host_.act = [this](Payload& payload) { access_host(payload); };
    if (job_.customise) job_.customise(slot_);
    context_.policies.declare_all(context_.config, context_.counters);
    context_.config.refuse_unknown_keys();
  }

  std::vector<Outcome> run() {
    wake_at(0);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    memory_.start();
    memory_.mmu.add_buffer(HEDDLE_VRAM_BASE + stacks_offset, stacks_offset);
    for (const Job& job : jobs_) load(job);
    wake_at(0);
    for (int round = 0; round < 100 && !is_over(); ++round) {
      sc_core::sc_start(clock_.time_of(watch_cycles * (round + 1)));
      end_faults_and_hangs();
      sm_.watch();
    }
    EXPECT_TRUE(is_over()) << "a launch never ends";
    std::vector<Outcome> outcomes;
    outcomes.reserve(runs_.size());
    for (Run& run : runs_) outcomes.push_back(results(run));
    return outcomes;
  }

  void group_finished(const Launch& launch, unsigned /*sm*/, Cycle cycle) override {
    Run& run = run_of(launch.number);
    ++run.finished;
    run.launch.last_cycle = cycle;
    wake_at(present_ticks());
  }
  void faulted(const Launch& launch, const Fault& fault) override {
    Outcome& outcome = run_of(launch.number).outcome;
    if (fault.kind == HEDDLE_FAULT_STRAY_LOAD) return outcome.stray_loads.push_back(fault);
    EXPECT_FALSE(outcome.fault) << "a launch went on after its fault";
    outcome.fault = fault;
  }
  void signalled(const Launch& launch, Cycle cycle) override {
    run_of(launch.number).outcome.signals.push_back(cycle);
  }

  void begin_launch(unsigned shared_bytes) override {
    l1_orders_.push_back("empty beside " + std::to_string(shared_bytes));
  }
  void carve_out(unsigned shared_bytes) override {
    l1_orders_.push_back("carve out " + std::to_string(shared_bytes));
  }
  void forget_global_lines() override { l1_orders_.emplace_back("forget global"); }
  unsigned capacity_lines() const override { return 0; }
  unsigned free_mshrs(Ticks time) const override {
    return l1_.room() - (time == 0 ? 0 : job_.busy_mshrs);
  }

  void issued(const Issue& issue) override {
    Run& run = run_of(issue.launch->number);
    run.outcome.issues.push_back({issue.slot, run.index_of(issue.pc), issue.lanes, issue.cycle});
  }
  void accessed(const Access& access, Cycle /*cycle*/) override {
    run_of(access.origin.launch).outcome.accesses.emplace_back(access.origin, access.lanes);
  }
  void group_left(const Stay& stay) override {
    run_of(stay.launch.number).outcome.stays.push_back({stay.slot, stay.start, stay.end});
  }

 private:
  Run& run_of(std::uint64_t number) { return runs_.at(number - 1); }
  bool is_over() const {
    return std::ranges::all_of(runs_, [](const Run& run) { return run.state == Run::State::over; });
  }
  /// If not, the rig wakes then.
  bool has_come(Cycle cycle) {
    if (cycle == never) return false;
    if (clock_.ticks_of(cycle) <= present_ticks()) return true;
    wake_at(clock_.ticks_of(cycle));
    return false;
  }

  void wake() override {
    for (Run& run : runs_) {
      if (run.state == Run::State::waiting && has_come(run.job.start_at)) begin(run);
      if (run.state == Run::State::open) end_if_due(run);
    }
    for (Run& run : runs_) {
      Launch& launch = run.launch;
      while (run.state == Run::State::open && launch.groups_started < run.job.groups &&
             sm_.has_room(launch)) {
        sm_.start_group(launch, {static_cast<std::uint32_t>(launch.groups_started++), 0, 0});
      }
    }
  }

  void begin(Run& run) {
    run.state = Run::State::open;
    run.launch.first_cycle = run.launch.last_cycle = clock_.now();
    run.launch.groups_started = run.finished = 0;
    context_.counters.open(run.launch.number, run.launch.counters);
    sm_.begin_launch(run.launch);
  }

  void end(Run& run, Cycle cycle) {
    run.state = Run::State::over;
    run.launch.last_cycle = cycle;
    sm_.end_launch(run.launch);
    context_.counters.close(run.launch.number);
  }

  void end_if_due(Run& run) {
    if (has_come(run.restart_at)) {
      end(run, std::exchange(run.restart_at, never));
      std::ranges::copy(run.job.data, data(run).begin());
      begin(run);
    } else if (has_come(run.job.stop_at)) {
      end(run, run.job.stop_at);
    } else if (run.finished == run.job.groups && !run.outcome.fault && run.restart_at == never &&
               has_come(run.launch.last_cycle)) {
      end(run, run.launch.last_cycle);
    }
  }

  /// Only now and then, so that the warps of a launch with a fault stand beside others' for long.
  void end_faults_and_hangs() {
    const auto is_open = [](const Run& run) { return run.state == Run::State::open; };
    const bool one_faulted = std::ranges::any_of(
        runs_, [&](const Run& run) { return is_open(run) && run.outcome.fault; });
    for (Run& run : runs_) {
      if (one_faulted || !is_open(run)) continue;
      const std::optional<Fault> hang = sm_.evidence_of_hang(run.launch);
      if (hang && !hang->sites.empty()) run.outcome.fault = hang;
    }
    for (Run& run : runs_) {
      if (is_open(run) && run.outcome.fault) end(run, clock_.now());
    }
    wake_at(present_ticks());
  }

  std::span<std::uint32_t> data(const Run& run) {
    return {reinterpret_cast<std::uint32_t*>(memory_.tables->bytes + run.data_offset),
            run.job.data.size()};
  }

  void load(const Job& job) {
    const std::uint64_t place = runs_.size() * launch_stride;
    runs_.push_back({job,
                     {.number = runs_.size() + 1, .mode = job_.fast ? Mode::fast : Mode::timed},
                     data_offset + (job.uses_first_data ? 0 : place)});
    Run& run = runs_.back();
    const std::uint64_t address =
        job.pages.empty() ? HEDDLE_VRAM_BASE + run.data_offset : HEDDLE_MANAGED_BASE;
    if (!job.pages.empty()) memory_.manage(run.data_offset, job.pages, job.frames);
    if (!job.uses_first_data) {
      memory_.mmu.add_buffer(address, job.data.size() * 4);
      std::ranges::copy(job.data, data(run).begin());
    }

    Launch& launch = run.launch;
    const Assembled& kernel = assemble(job.source);
    const std::span joins(reinterpret_cast<const heddle_join*>(kernel.joins.data()),
                          kernel.joins.size() / sizeof(heddle_join));
    launch.code = std::make_shared<KernelCode>(code_base + place, kernel.code, joins);
    launch.profile.resize(launch.code->size());
    const std::array<std::uint64_t, 2> arguments{address, HEDDLE_HOST_BASE};
    const std::span bytes = std::as_bytes(std::span(arguments));
    launch.arguments.assign(bytes.begin(), bytes.end());
    launch.descriptor = {.entry = code_base + place,
                         .stacks = HEDDLE_VRAM_BASE + stacks_offset,
                         .group_count = {job.groups, 1, 1},
                         .registers = job.registers,
                         .stack_bytes = job.stack_bytes,
                         .shared_bytes = job.shared_bytes};
    std::ranges::copy(job.group_size, launch.descriptor.group_size);
    run.outcome.occupancy = launch.occupancy = sm_.occupancy(launch.descriptor);
    if (launch.occupancy.groups == 0) run.state = Run::State::over;
  }

  Outcome results(Run& run) {
    Outcome& outcome = run.outcome;
    if (outcome.occupancy.groups == 0) return outcome;
    outcome.data.assign(data(run).begin(), data(run).end());
    outcome.host_data = host_data_;
    outcome.batches = memory_.batches;
    outcome.cycles = run.launch.last_cycle;
    outcome.counters = context_.counters.totals();
    for (const auto& [name, total] : outcome.counters) {
      outcome.own_counters[name] = run.launch.counters[name];
    }
    outcome.l1_orders = l1_orders_;
    outcome.profile = run.launch.profile;
    if (outcome.fault) {
      for (Fault::Site& site : outcome.fault->sites) site.pc = run.index_of(site.pc);
      for (std::uint64_t& call : outcome.fault->backtrace) call = run.index_of(call);
    }
    return outcome;
  }

  void note_line(Payload& payload) {
    LineAccess& line = *payload.get_extension<LineAccess>();
    line.missed =
        payload.is_read() && (!job_.l1_keeps_lines || kept_.insert(payload.get_address()).second);
    EXPECT_EQ(line.payer, line.origin.launch);
    Run& run = run_of(line.origin.launch);
    run.outcome.line_origins.push_back(line.origin);
    run.outcome.line_bytes.push_back(line.written);
    run.outcome.lines.push_back({static_cast<unsigned>(payload.get_address() - run.data_offset),
                                 line.sectors, line.whole, line.atomic_turns});
  }

  void access_host(Payload& payload) {
    std::span bytes = std::as_writable_bytes(std::span(host_data_));
    std::uint64_t offset = payload.get_address();
    if (offset >= PagedMemory::window) {
      bytes = std::as_writable_bytes(data(runs_.front()));
      offset -= PagedMemory::window + data_offset;
    }
    const unsigned length = payload.get_data_length();
    if (offset > bytes.size() || offset + length > bytes.size()) {
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    } else if (AtomicOp::of(payload) != nullptr && job_.host_has_atomics) {
      AtomicOp::of(payload)->carry_out(payload, &bytes[offset]);
    } else if (payload.is_read()) {
      std::memcpy(payload.get_data_ptr(), &bytes[offset], length);
    } else {
      std::memcpy(&bytes[offset], payload.get_data_ptr(), length);
    }
  }

  const std::vector<Job>& jobs_;
  const Job& job_;  ///< the first, which describes the machine
  Context context_;
  const Clock clock_{1000};
  MemorySketch sketch_{{job_.memory_latency, job_.memory_latency, job_.memory_latency}};
  SmCommons commons_{configured(context_, job_), sketch_};
  SmSlot slot_{"slot", context_, 0, context_.listeners(), commons_};
  Sm& sm_ = slot_.sm;
  PagedMemory memory_{context_, sketch_.figures};
  FixedLatency walks_{"walks", clock_, job_.memory_latency, 0};
  FixedLatency l1_{"l1", clock_, job_.memory_latency, job_.memory_capacity};
  FixedLatency code_{"code", clock_, job_.fetch_latency, job_.memory_capacity};
  FixedLatency host_{"host", clock_, 1000, job_.memory_capacity};
  Words host_data_ = job_.host_data;
  std::vector<std::string> l1_orders_;
  std::set<std::uint64_t> kept_;
  std::deque<Run> runs_;
};

}  // namespace

Cycle Outcome::between(unsigned first, unsigned second) const {
  const auto cycle_of = [&](unsigned index) {
    return issues.at(std::ranges::find(issues, index, &Issued::index) - issues.begin()).cycle;
  };
  return cycle_of(second) - cycle_of(first);
}

std::vector<isa::LaneMask> Outcome::masks_at(unsigned index) const {
  std::vector<isa::LaneMask> masks;
  for (const Issued& issue : issues) {
    if (issue.index == index) masks.push_back(issue.lanes);
  }
  return masks;
}

Outcome run(const Job& job) { return run_together({job}).front(); }

std::vector<Outcome> run_together(const std::vector<Job>& jobs) {
  fresh_simulation();
  return std::make_unique<Rig>("rig", jobs)->run();
}

void for_each_machine(const Job& job, const std::function<void(const Job&)>& check) {
  for (const std::string mechanism : {"independent", "priority", "stack", "minpc"}) {
    Job variant = job;
    if (variant.settings.emplace("sm.divergence", mechanism).first->second != mechanism) continue;
    for (const std::string how :
         {"gto", "lrr", "oldest", "two-level", "swl", "ccws", "cawa", "mascar", "fast"}) {
      SCOPED_TRACE(mechanism);
      SCOPED_TRACE(how);
      variant.fast = how == "fast";
      if (!variant.fast) variant.settings["sm.scheduler"] = how;
      variant.memory_capacity = variant.memory_capacity == 0 ? 2 : 0;
      check(variant);
    }
  }
}

void expect_everywhere(const Job& job, unsigned count,
                       const std::function<std::uint32_t(unsigned)>& expected) {
  Words wanted = job.data;
  for (unsigned index = 0; index < count; ++index) wanted[index] = expected(index);
  for_each_machine(job, [&](const Job& variant) {
    const Outcome outcome = run(variant);
    EXPECT_FALSE(outcome.fault) << outcome.fault->kind << ' ' << outcome.fault->detail;
    EXPECT_EQ(outcome.data, wanted);
    std::uint64_t slots = variant.fast ? 0 : outcome.counters.at("sm.warp_instructions");
    for (const auto& [name, value] : outcome.counters) slots += name.starts_with("stall.") * value;
    EXPECT_EQ(slots, outcome.counters.at("sm.issue_slots"));
    EXPECT_EQ(slots, variant.fast ? 0 : outcome.cycles * 4);
    for (const auto& [name, total] : outcome.counters) {
      const bool is_drivers =
          name == "mmu.invalidations" || name == "mmu.replays" || name == "mmu.reported_faults";
      EXPECT_EQ(outcome.own_counters.at(name), is_drivers ? 0 : total) << name;
    }
  });
}

}  // namespace heddle::test
