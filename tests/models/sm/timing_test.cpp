#include <gmock/gmock.h>
#include <tlm_utils/simple_target_socket.h>

#include "heddle/scheduler/tlm_scheduler.hpp"
#include "platforms/card/sm_slot.hpp"
#include "tests/models/sm/rig.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;
using Settings = std::map<std::string, std::string>;

Outcome one_warp(const std::string& source, Settings settings = {}) {
  settings.emplace("sm.schedulers", "1");
  return run({.source = source + "; ret", .settings = settings, .shared_bytes = 8192});
}

TEST(Pipeline, ADependentInstructionWaitsForTheLatency) {
  const std::map<std::string, std::string> instructions{
      {"integer", "add t0, t1, t2"}, {"multiply", "mul t0, t1, t2"}, {"divide", "div t0, t1, t2"},
      {"fp32", "fadd.s t0, t1, t2"}, {"fp64", "fadd.d t0, t1, t2"},  {"special", "rcp t0, t1"},
      {"convert", "fcvt.s.w t0, t1"}};
  for (const auto& [unit, instruction] : instructions) {
    const Outcome outcome =
        one_warp(instruction + "; beqz t0, 1f; 1: nop", {{"unit." + unit + ".latency", "77"}});
    EXPECT_EQ(outcome.between(0, 1), 77) << unit;
    EXPECT_EQ(outcome.counters.at("stall.dependency"), 76) << unit;
    EXPECT_EQ(outcome.counters.at("stall.branch"), 4) << unit;
    EXPECT_EQ(outcome.counters.at("sm.issued." + unit), unit == "integer" ? 2 : 1);
    EXPECT_EQ(outcome.counters.at("sm.issued.control"), 2);
    EXPECT_EQ(outcome.profile[1].cycles, 77);
  }
}

TEST(Pipeline, ANarrowUnitIsHeldButCountsEachInstructionOnce) {
  const Outcome outcome = one_warp(".rept 100; fmadd.s t0, t1, t2, t3; .endr",
                                   {{"unit.fp32.interval", "4"}, {"unit.fp32.latency", "1"}});
  EXPECT_EQ(outcome.between(0, 99), 99 * 4);
  EXPECT_EQ(outcome.counters.at("sm.issued.fp32"), 100);
  EXPECT_EQ(outcome.counters.at("sm.flops"), 100 * 32 * 2);
  EXPECT_EQ(outcome.counters.at("stall.unit_busy"), 99 * 3);
}

TEST(Pipeline, IntegerAndFloatOverlapUnlessUnified) {
  const char* const mixed = "add t0, t1, t2; fadd.s t3, t1, t2";
  EXPECT_EQ(one_warp(mixed).between(0, 1), 1);
  EXPECT_EQ(one_warp(mixed, {{"sm.unified_alu", "true"}}).between(0, 1), 2);
}

TEST(Pipeline, AMultiplyTakesThePipeThatItIsGiven) {
  const char* const source = "fadd.s t3, t1, t2; mul t0, t1, t2; add t4, t1, t2";
  const auto gaps = [&](const char* pipe) {
    const Outcome outcome = one_warp(source, {{"unit.multiply.pipe", pipe}});
    return std::pair<int, int>(outcome.between(0, 1), outcome.between(1, 2));
  };
  EXPECT_EQ(gaps("fp32"), std::pair(2, 1));
  EXPECT_EQ(gaps("integer"), std::pair(1, 2));
  EXPECT_EQ(gaps("own"), std::pair(1, 1));
}

TEST(Pipeline, ABranchCanTakeTheIntegerPipe) {
  const char* const source = "add t0, t1, t2; beqz t1, 1f; 1: nop";
  EXPECT_EQ(one_warp(source).between(0, 1), 1);
  EXPECT_EQ(one_warp(source, {{"unit.control.pipe", "integer"}}).between(0, 1), 2);
}

TEST(Pipeline, AllSchedulersShareTheFp64Unit) {
  const auto cycles = [](unsigned warps, const char* shared) {
    return run({.source =
                    ".rept 25; .irp rd, t0, t1, t2, t3; fadd.d \\rd, a1, a2; .endr; .endr; ret",
                .group_size = {32 * warps, 1, 1},
                .settings = {{"unit.fp64.shared", shared}}})
        .cycles;
  };
  // Two lanes take a warp in 16 cycles.
  EXPECT_NEAR(cycles(1, "true"), 100 * 16, 16);
  EXPECT_NEAR(cycles(4, "true"), 400 * 16, 16);
  EXPECT_NEAR(cycles(1, "false"), 100 * 64, 64);
}

TEST(Pipeline, MultiplyAddsOfThreeRegistersReachThePeak) {
  // An outer product with all its registers in one of the scheduler's two banks.
  const Job job{.source = R"(.rept 50; .irp sum, x6, x8, x10, x12, x14, x16, x18, x20
                             fmadd.s \sum, x22, x24, \sum; .endr; .endr; ret)",
                .group_size = {128, 1, 1},
                .settings = {{"unit.fp32.interval", "1"}}};
  const Outcome outcome = run(job);
  EXPECT_NEAR(outcome.cycles, 400, 8);
  EXPECT_EQ(outcome.counters.at("rf.reads"), 4 * (3 + 399 + 1));

  Job without_reuse = job;
  without_reuse.settings["rf.reuse"] = "false";
  EXPECT_NEAR(run(without_reuse).cycles, 400 * 1.5, 8);
}

TEST(Pipeline, ACollectorHidesAShortConflictFromTheUnit) {
  const auto gap = [](const char* collectors) {
    return one_warp("fmadd.s t0, x9, x17, x25; fadd.s t1, x10, x11",
                    {{"unit.fp32.interval", "1"}, {"rf.collectors", collectors}})
        .between(0, 1);
  };
  EXPECT_EQ(gap("1"), 2);
  EXPECT_EQ(gap("2"), 1);
}

TEST(Pipeline, OperandsInOneBankTakeTurns) {
  const Settings one_port{{"rf.ports", "1"}};
  const Outcome apart = one_warp("fmadd.s t0, x9, x10, x11; mv t1, t0", one_port);
  const Outcome together = one_warp("fmadd.s t0, x9, x17, x25; mv t1, t0", one_port);
  EXPECT_EQ(apart.between(0, 1), 4);
  EXPECT_EQ(together.between(0, 1), 4 + 2);
  EXPECT_EQ(together.counters.at("rf.conflict_cycles"), 2);
  EXPECT_EQ(together.counters.at("rf.reads"), 3 + 1 + 1);
  EXPECT_EQ(together.counters.at("rf.writes"), 2);
}

TEST(Pipeline, AccountsForIdleSchedulersBarriersAndResidency) {
  const Outcome outcome = run({.source = "barrier; ret", .group_size = {64, 1, 1}, .groups = 1});
  EXPECT_EQ(outcome.cycles, 6);
  EXPECT_EQ(outcome.counters.at("stall.barrier"), 2 * 4);
  EXPECT_EQ(outcome.counters.at("stall.idle"), 2 * 6);
  EXPECT_EQ(outcome.counters.at("sm.issue_slots"), 4 * 6);
  EXPECT_EQ(outcome.counters.at("sm.warp_cycles"), 2 * 6);
  EXPECT_EQ(outcome.counters.at("sm.groups_run"), 1);
}

TEST(InstructionCache, MissesOnceAndReadsAhead) {
  const auto fetching = [](const char* prefetch, unsigned capacity) {
    return run({.source = ".rept 95; beqz t0, .+4; .endr; ret",
                .settings = {{"icache.prefetch", prefetch}, {"sm.schedulers", "1"}},
                .fetch_latency = 300,
                .memory_capacity = capacity});
  };
  for (const unsigned capacity : {0, 4}) {
    EXPECT_EQ(fetching("0", capacity).counters.at("icache.misses"), 3);
    const Outcome ahead = fetching("2", capacity);
    EXPECT_EQ(ahead.counters.at("icache.misses"), 1);
    EXPECT_EQ(ahead.counters.at("icache.hits"), 2);
    EXPECT_EQ(ahead.counters.at("stall.fetch"), 300);
  }
}

TEST(Pipeline, ThroughputFollowsLittlesLaw) {
  // Each warp has one load in flight for 100 cycles, and the load/store unit takes one in 10.
  const auto cycles = [](unsigned warps) {
    return run({.source = "ld s0, 0(a0); .rept 200; lw t0, 0(s0); .endr; ret",
                .group_size = {32 * warps, 1, 1},
                .settings = {{"unit.memory.interval", "10"}, {"sm.scheduler", "lrr"}}})
        .cycles;
  };
  EXPECT_NEAR(cycles(1), 200 * 100, 300);
  EXPECT_NEAR(cycles(8), 200 * 100, 300);
  EXPECT_NEAR(cycles(20), 200 * 20 * 10, 400);
}

TEST(FastMode, EstimatesALatencyBoundAndAThroughputBoundKernel) {
  for (const unsigned threads : {32, 1024}) {
    Job job{
        .source =
            "li t1, 200; 1: .rept 8; fadd.d t0, t0, t0; .endr; addi t1, t1, -1; bnez t1, 1b; ret",
        .group_size = {threads, 1, 1},
        .settings = {{"unit.fp64.interval", "16"}}};
    const double timed = run(job).cycles;
    job.fast = true;
    EXPECT_NEAR(run(job).cycles / timed, 1, 0.15) << threads;
  }
}

class Fixed : public WarpScheduler {
 public:
  explicit Fixed(unsigned choice) : choice_(choice) {}
  unsigned pick(const Warps& /*warps*/) override { return choice_; }

 private:
  unsigned choice_;
};

Outcome scheduled_by(WarpScheduler& scheduler, Job job) {
  job.settings["sm.schedulers"] = "1";
  job.customise = [&](SmSlot& sm) { sm.bind_scheduler(scheduler); };
  return run(job);
}

TEST(Scheduler, OneThatPicksWronglyOrNeverGetsAReport) {
  Fixed wrong(3);
  const Fault unready = scheduled_by(wrong, {.source = "ret"}).fault.value();
  EXPECT_EQ(unready.kind, HEDDLE_FAULT_POLICY);
  EXPECT_THAT(unready.detail, HasSubstr("warp 3, which is not ready"));

  Fixed silent(no_warp);
  EXPECT_THAT(scheduled_by(silent, {.source = "ret"}).fault.value().detail,
              HasSubstr("no warp for 100000 cycles"));
}

TEST(Scheduler, AWarpThatIsPassedOverGetsATurn) {
  // The first warp, the only one that swl lets run, waits for a store by the second.
  const Outcome outcome =
      run({.source = R"(
                                   li t1, shared; csrr t0, warp_id; bnez t0, 2f
                                 1: lw t0, 0(t1); beqz t0, 1b; ret
                                 2: sw t0, 0(t1); ret)",
           .group_size = {64, 1, 1},
           .settings = {{"sm.schedulers", "1"}, {"sm.scheduler", "swl"}, {"swl.warps", "1"}},
           .shared_bytes = 4});
  EXPECT_FALSE(outcome.fault);
  EXPECT_EQ(outcome.counters.at("sm.forced_turns"), 4);
}

TEST(Scheduler, CyclesThatItDeclinesCountAsThrottled) {
  class Late : public WarpScheduler {
    unsigned pick(const Warps& warps) override { return warps.now < 32 ? no_warp : 0; }
  } late;
  EXPECT_EQ(scheduled_by(late, {.source = "ret"}).counters.at("stall.throttled"), 32);
}

TEST(Scheduler, ThrottlingCountsEvenWhileTheChosenWarpWaits) {
  // The second warp is ready throughout the first one's load, and then waits for its own.
  const Outcome outcome =
      run({.source = "li t0, shared; lw t0, 0(t0); mv t1, t0; ret",
           .group_size = {64, 1, 1},
           .settings = {{"sm.schedulers", "1"}, {"sm.scheduler", "swl"}, {"swl.warps", "1"}},
           .shared_bytes = 4});
  EXPECT_NEAR(outcome.counters.at("stall.throttled"), 3 + 23, 1);
  EXPECT_EQ(outcome.counters.at("stall.shared_memory"), 23);
}

class RoundRobinTarget : public sc_core::sc_module {
 public:
  TlmScheduler adapter{"adapter"};

  explicit RoundRobinTarget(const sc_core::sc_module_name& name) : sc_module(name) {
    socket_.register_nb_transport_fw(this, &RoundRobinTarget::transport);
    adapter.socket.bind(socket_);
  }

 private:
  tlm::tlm_sync_enum transport(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                               sc_core::sc_time& /*delay*/) {
    EXPECT_TRUE(payload.has_mm());
    auto& value = *reinterpret_cast<std::uint64_t*>(payload.get_data_ptr());
    if (payload.get_address() == TlmScheduler::ready) ready_ = value;
    if (payload.get_address() == TlmScheduler::choice) value = next_after(ready_, last_);
    if (payload.get_address() == TlmScheduler::issued) last_ = value;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  }

  tlm_utils::simple_target_socket<RoundRobinTarget> socket_{"socket"};
  WarpSet ready_ = 0;
  unsigned last_ = no_warp;
};

TEST(Scheduler, ATlmTargetCanBeOne) {
  Job job{.source = "setup; lw t0, 0(s2); mul t0, t0, t0; put t0; ret",
          .group_size = {256, 1, 1},
          .settings = {{"sm.schedulers", "1"}, {"sm.scheduler", "lrr"}}};
  const Outcome expected = run(job);
  job.settings["sm.scheduler"] = "gto";
  ASSERT_NE(run(job).counters, expected.counters);

  std::optional<RoundRobinTarget> target;
  job.customise = [&](SmSlot& sm) { sm.bind_scheduler(target.emplace("target").adapter); };
  EXPECT_EQ(run(job).counters, expected.counters);
}

}  // namespace
}  // namespace heddle::test
