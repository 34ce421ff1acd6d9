#include "tests/models/sm/rig.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <deque>

#include "heddle/support/clock.hpp"
#include "heddle/support/context.hpp"
#include "heddle/support/observer.hpp"
#include "models/divergence/mechanisms.hpp"
#include "models/memory/vram.hpp"
#include "models/scheduler/schedulers.hpp"
#include "models/support/timing_port.hpp"
#include "platforms/card/sm_slot.hpp"
#include "tests/harness/simulation.hpp"
#include "tests/models/sm/assembler.hpp"

namespace heddle::test {
namespace {

constexpr std::uint64_t code_base =
    HEDDLE_VRAM_BASE + HEDDLE_VIEW_MODULES * HEDDLE_VIEW_BYTES + 0x1000;
constexpr std::uint64_t data_offset = 0x100000;
constexpr std::uint64_t stacks_offset = 0x1000000;
constexpr Cycle watch_cycles = 10000;

/// Answers after a fixed time: in the call, or later if its capacity is finite.
class FixedLatency final : public Sleeper, public TimingTarget::Owner {
 public:
  TimingTarget port{"port", *this};
  std::function<void(Payload&)> act = [](Payload&) {};

  FixedLatency(const sc_core::sc_module_name& name, const Clock& clock, unsigned latency,
               unsigned capacity)
      : Sleeper(name), clock_(clock), latency_(latency), capacity_(capacity) {}

  Ticks serve(unsigned /*port*/, Payload& payload, Ticks time) override {
    if (capacity_ != 0 && held_.size() == capacity_) return no_room;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    act(payload);
    const Ticks done = clock_.ticks_of(clock_.cycle_at_ticks(time) + latency_);
    if (capacity_ == 0) return done;
    held_.push_back({&payload, done});
    wake_at(done);
    return answer_later;
  }

 private:
  void wake() override {
    for (; !held_.empty() && held_.front().time <= present_ticks(); held_.pop_front()) {
      port.answer(*held_.front().payload, present_ticks());
    }
    if (!held_.empty()) wake_at(held_.front().time);
    port.retry_at(present_ticks());
  }

  const Clock& clock_;
  unsigned latency_;
  unsigned capacity_;
  std::deque<TimedPayload> held_;
};

Context& configured(Context& context, const Job& job) {
  add_schedulers(context.policies);
  add_divergence_mechanisms(context.policies);
  context.config.set("sm.clock_mhz", "1000");
  for (const auto& [key, value] : job.settings) context.config.set(key, value);
  return context;
}

class Rig final : public Sleeper, public WorkSource, public CacheControl, public Tracer {
 public:
  Rig(const sc_core::sc_module_name& name, const Job& job) : Sleeper(name), job_(job) {
    sm_.work_source.bind(*this);
    sm_.l1_control.bind(*this);
    sm_.l1.bind(l1_.port.socket);
    sm_.code.bind(code_.port.socket);
    sm_.host.bind(host_.port.socket);
    sm_.vram.bind(vram_.buffers);
    context_.tracer = this;
    l1_.act = [this](Payload& payload) { note_line(payload); };
    host_.act = [this](Payload& payload) { access_host(payload); };
    if (job.customise) job.customise(slot_);
    context_.policies.declare_all(context_.config, context_.counters);
    context_.config.refuse_unknown_keys();
  }

  Outcome run() {
    wake_at(0);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    load();
    outcome_.occupancy = launch_.occupancy = sm_.occupancy(launch_.descriptor);
    if (launch_.occupancy.groups == 0) return outcome_;
    sm_.begin_launch(launch_);
    wake_at(0);
    if (job_.abort_at != 0) restart();
    for (int round = 0; round < 100 && !outcome_.fault && finished_ < job_.groups; ++round) {
      sc_core::sc_start(clock_.time_of(watch_cycles * (round + 1)));
      if (!outcome_.fault && finished_ < job_.groups) outcome_.fault = sm_.evidence_of_hang();
      sm_.watch();
    }
    EXPECT_TRUE(outcome_.fault || finished_ == job_.groups) << "the launch never ends";
    sm_.end_launch();
    return results();
  }

  void group_finished(unsigned /*sm*/, Cycle cycle) override {
    ++finished_;
    launch_.last_cycle = cycle;
    wake_at(present_ticks());
  }
  void faulted(const Fault& fault) override {
    if (fault.kind == HEDDLE_FAULT_STRAY_LOAD) return outcome_.stray_loads.push_back(fault);
    outcome_.fault = fault;
  }
  void begin_launch(unsigned /*shared_bytes*/) override {}
  unsigned capacity_lines() const override { return 0; }
  void issued(const Issue& issue) override {
    outcome_.issues.push_back({issue.slot, index_of(issue.pc), issue.lanes, issue.cycle});
  }
  void accessed(const Access& access, Cycle /*cycle*/) override {
    outcome_.accesses.emplace_back(access.origin, access.lanes);
  }

 private:
  void restart() {
    sc_core::sc_start(clock_.time_of(job_.abort_at));
    launch_.first_cycle = launch_.last_cycle = job_.abort_at;
    sm_.end_launch();
    std::ranges::copy(job_.data, data().begin());
    started_ = finished_ = 0;
    sm_.begin_launch(launch_);
    wake_at(present_ticks());
  }

  static unsigned index_of(std::uint64_t pc) { return (pc - code_base) / 4; }

  void wake() override {
    while (started_ < job_.groups && started_ - finished_ < launch_.occupancy.groups) {
      sm_.start_group({started_++, 0, 0});
      launch_.groups_started = started_;
    }
  }

  std::span<std::uint32_t> data() {
    Payload payload;
    payload.set_address(data_offset);
    tlm::tlm_dmi dmi;
    sm_.vram->get_direct_mem_ptr(payload, dmi);
    return {reinterpret_cast<std::uint32_t*>(dmi.get_dmi_ptr()), job_.data.size()};
  }

  void load() {
    vram_.add_buffer(data_offset, job_.data.size() * 4);
    vram_.add_buffer(stacks_offset, stacks_offset);
    std::ranges::copy(job_.data, data().begin());
    outcome_.host_data = job_.host_data;

    const Assembled& kernel = assemble(job_.source);
    const std::span joins(reinterpret_cast<const heddle_join*>(kernel.joins.data()),
                          kernel.joins.size() / sizeof(heddle_join));
    launch_.code = std::make_shared<KernelCode>(code_base, kernel.code, joins);
    launch_.profile.resize(launch_.code->size());
    const std::array<std::uint64_t, 2> arguments{HEDDLE_VRAM_BASE + data_offset, HEDDLE_HOST_BASE};
    const std::span bytes = std::as_bytes(std::span(arguments));
    launch_.arguments.assign(bytes.begin(), bytes.end());
    launch_.descriptor = {.entry = code_base,
                          .stacks = HEDDLE_VRAM_BASE + stacks_offset,
                          .group_count = {job_.groups, 1, 1},
                          .registers = job_.registers,
                          .stack_bytes = job_.stack_bytes,
                          .shared_bytes = job_.shared_bytes};
    std::ranges::copy(job_.group_size, launch_.descriptor.group_size);
  }

  Outcome results() {
    outcome_.data.assign(data().begin(), data().end());
    outcome_.cycles = launch_.last_cycle;
    outcome_.counters = context_.counters.totals();
    outcome_.profile = launch_.profile;
    if (outcome_.fault) {
      for (Fault::Site& site : outcome_.fault->sites) site.pc = index_of(site.pc);
      for (std::uint64_t& call : outcome_.fault->backtrace) call = index_of(call);
    }
    return outcome_;
  }

  void note_line(Payload& payload) {
    LineAccess& line = *payload.get_extension<LineAccess>();
    line.missed = payload.is_read();
    outcome_.line_origins.push_back(line.origin);
    outcome_.line_bytes.push_back(line.written);
    outcome_.lines.push_back({static_cast<unsigned>(payload.get_address() - data_offset),
                              line.sectors, line.whole, line.atomic_turns});
  }

  void access_host(Payload& payload) {
    const std::span bytes = std::as_writable_bytes(std::span(outcome_.host_data));
    const unsigned length = payload.get_data_length();
    if (payload.get_address() + length > bytes.size()) {
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    } else if (payload.is_read()) {
      std::memcpy(payload.get_data_ptr(), &bytes[payload.get_address()], length);
    } else {
      std::memcpy(&bytes[payload.get_address()], payload.get_data_ptr(), length);
    }
  }

  const Job& job_;
  Context context_;
  const Clock clock_{1000};
  MemorySketch sketch_{{job_.memory_latency, job_.memory_latency, job_.memory_latency}};
  SmSlot slot_{"slot", configured(context_, job_), 0, context_.listeners(), sketch_};
  Sm& sm_ = slot_.sm;
  Vram vram_{"vram", context_};
  FixedLatency l1_{"l1", clock_, job_.memory_latency, job_.memory_capacity};
  FixedLatency code_{"code", clock_, job_.fetch_latency, job_.memory_capacity};
  FixedLatency host_{"host", clock_, 1000, job_.memory_capacity};
  Launch launch_{.number = 1, .mode = job_.fast ? Mode::fast : Mode::timed};
  Outcome outcome_;
  unsigned started_ = 0;
  unsigned finished_ = 0;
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

Outcome run(const Job& job) {
  fresh_simulation();
  return std::make_unique<Rig>("rig", job)->run();
}

void for_each_machine(const Job& job, const std::function<void(const Job&)>& check) {
  for (const std::string mechanism : {"independent", "priority", "stack", "minpc"}) {
    Job variant = job;
    if (variant.settings.emplace("sm.divergence", mechanism).first->second != mechanism) continue;
    for (const std::string how : {"gto", "lrr", "oldest", "two-level", "swl", "ccws", "fast"}) {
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
  });
}

}  // namespace heddle::test
