#include <gmock/gmock.h>

#include <numeric>

#include "tests/models/sm/rig.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint32_t sentinel = 0xDEADBEEF;

Job guarded(std::string source, unsigned threads = 32, unsigned groups = 1) {
  return {.source = std::move(source),
          .group_size = {threads, 1, 1},
          .groups = groups,
          .data = Words(threads * groups + 40, sentinel)};
}

Fault fault_of(const Job& job) {
  std::optional<Fault> first;
  for_each_machine(job, [&](const Job& variant) {
    const Fault fault = run(variant).fault.value_or(Fault{});
    if (!first) first = fault;
    EXPECT_EQ(fault.kind, first->kind);
  });
  return *first;
}

TEST(Threads, EachRunsOnceAndNoSurplusLaneActs) {
  for (const unsigned threads : {18, 63, 67}) {
    const Job job = guarded("setup; lw t0, 0(s2); add t0, t0, s1; put t0; ret", threads, 20);
    expect_everywhere(job, threads * 20, [](unsigned id) { return sentinel + id; });
  }
}

TEST(Threads, HaveIdsInThreeDimensionsAtAnyWarpSize) {
  for (const char* warp_size : {"1", "5", "64"}) {
    Job job = guarded(R"(
      ld s0, 0(a0); csrr t0, local_id; csrr t1, 0xCC1; csrr t2, 0xCC2
      sh2add t3, t2, t1; sh1add t3, t3, t3; add t3, t3, t0; sh2add s2, t3, s0
      slli t1, t1, 8; slli t2, t2, 16; or t0, t0, t1; or t0, t0, t2; put t0; ret)");
    job.group_size = {3, 4, 2};
    job.settings["sm.warp_size"] = warp_size;
    expect_everywhere(job, 24, [](unsigned i) { return i % 3 | i / 3 % 4 << 8U | i / 12 << 16U; });
  }
}

TEST(Threads, StartWithClearRegistersAndSharedMemory) {
  Job job = guarded(R"(
    setup; li t1, shared; lw t0, 0(t1); barrier; or t0, t0, s5; put t0
    li s5, 7; sw s5, 0(t1); ret)",
                    64, 40);
  job.shared_bytes = 4;
  expect_everywhere(job, 64 * 40, [](unsigned) { return 0; });
}

TEST(Threads, HaveARoundingModeEach) {
  // 1 + 2^-24 is a tie: it goes down to even, and up in mode 3.
  const Job job = guarded(R"(
    setup; andi t0, s1, 1; sh1add t0, t0, t0; fsrm t0
    li t1, 0x3F800000; li t2, 0x33800000; fadd.s t1, t1, t2; put t1; ret)");
  expect_everywhere(job, 32, [](unsigned id) { return 0x3F800000 + id % 2; });
}

TEST(Threads, HavePrivateStacksForRecursion) {
  Job job = guarded(R"(
      setup; andi a1, s1, 7; mv s3, ra; jal sum; put a1; mv ra, s3; ret
    sum:
      rejoin 1f; beqz a1, 1f
      addi sp, sp, -16; sd ra, 0(sp); sw a1, 8(sp); addi a1, a1, -1; jal sum
      lw t0, 8(sp); add a1, a1, t0; ld ra, 0(sp); addi sp, sp, 16
    1: ret)",
                    70, 2);
  job.stack_bytes = 7 * 16;
  expect_everywhere(job, 140, [](unsigned id) { return id % 8 * (id % 8 + 1) / 2; });
}

TEST(Memory, AMisalignedPrivateWordStraddlesGranules) {
  Job job = guarded(R"(
    setup; li t0, 0x01020300; add t0, t0, s1; sw t0, -10(sp); lw t1, -10(sp); lbu t2, -7(sp)
    add t1, t1, t2; put t1; ret)");
  job.stack_bytes = 16;
  expect_everywhere(job, 32, [](unsigned id) { return 0x01020300 + id + 1; });
}

TEST(Memory, OnePointerReachesEverySpace) {
  Job job = guarded(R"(
      setup; andi t0, s1, 3; mv t1, s2; beqz t0, 1f
      addi t1, sp, -4; addi t0, t0, -1; beqz t0, 1f
      li t1, shared; sh2add t1, s1, t1; addi t0, t0, -1; beqz t0, 1f
      ld t1, 8(a0); sh2add t1, s1, t1
    1: li t2, -1; sync_warp t2
      sw s1, 0(t1); lw t3, 0(t1); addi t3, t3, 5; put t3; ret)");
  job.stack_bytes = 16;
  job.shared_bytes = 128;
  expect_everywhere(job, 32, [](unsigned id) { return id + 5; });
}

TEST(Memory, TheHostIsReachedInRunsOfBytes) {
  Job job = guarded(R"(
    setup; ld t1, 8(a0); sh2add t2, s1, t1; lw t0, 0(t2); put t0; sh3add t2, s1, t1
    sw s1, 128(t2); ret)");
  std::iota(job.host_data.begin(), job.host_data.end(), 1000);
  expect_everywhere(job, 32, [](unsigned id) { return 1000 + id; });
  const Outcome outcome = run(job);
  EXPECT_EQ(outcome.counters.at("lsu.host_requests"), 1 + 32);
  EXPECT_THAT(Words(&outcome.host_data[31], &outcome.host_data[36]),
              ElementsAre(1031, 0, 1033, 1, 1035));
}

TEST(Memory, AtomicsAndReservationsCountEveryThread) {
  Job job = guarded(R"(
      setup; li t0, 1; amoadd.w x0, t0, (s0); addi s0, s0, 4
    1: lr.w t1, (s0); addi t1, t1, 2; sc.w t2, t1, (s0); bnez t2, 1b
      ret)",
                    40, 3);
  expect_everywhere(job, 2, [](unsigned word) { return sentinel + 120 * (word + 1); });
}

TEST(Barrier, WaitsForAWarpThatStartsLate) {
  Job job = guarded(R"(
      setup; li t1, shared; csrr t0, warp_id; addi t0, t0, -7; bnez t0, 2f
      li t2, 300
    1: addi t2, t2, -1; bnez t2, 1b
      li t2, 42; sw t2, 0(t1)
    2: barrier; lw t0, 0(t1); put t0; ret)",
                    256, 2);
  job.shared_bytes = 4;
  job.settings["swl.warps"] = "1";
  expect_everywhere(job, 512, [](unsigned) { return 42; });
}

TEST(Barrier, DoesNotWaitForThreadsThatHaveEnded) {
  const Job job = guarded(R"(
      setup; andi t0, s1, 1; srli t1, s1, 6; or t0, t0, t1; rejoin 1f; bnez t0, 1f
      barrier; put s1; barrier
    1: ret)",
                          96);
  expect_everywhere(job, 64, [](unsigned id) { return id % 2 == 0 ? id : sentinel; });
}

TEST(Barrier, DifferentOnesNeverMeetUnlessAllowed) {
  Job job =
      guarded("setup; andi t0, s1, 32; bnez t0, 1f; barrier; ret; 1: barrier; put s1; ret", 64);
  const Fault fault = fault_of(job);
  EXPECT_EQ(fault.kind, HEDDLE_FAULT_DEADLOCK);
  ASSERT_EQ(fault.sites.size(), 2);
  EXPECT_EQ(fault.sites[0].pc, 5);
  EXPECT_EQ(fault.sites[1].pc, 7);
  EXPECT_EQ(fault.sites[1].state, "at a barrier");

  job.settings["sm.barriers_must_match"] = "false";
  expect_everywhere(job, 64, [](unsigned id) { return id < 32 ? sentinel : id; });
}

TEST(WarpOperation, AShuffleOntoItsSourceAfterABranch) {
  const Job job = guarded(R"(
      setup; mv t0, s1; andi t1, s1, 1; beqz t1, 1f
      addi t0, t0, 100
    1: xori t1, s1, 1; li t2, -1; shuffle t0, t0, t1, t2; put t0; ret)");
  expect_everywhere(job, 32, [](unsigned id) { return id % 2 == 0 ? id + 101 : id - 1; });
}

TEST(WarpOperation, MeetsAcrossInstructionsAndIgnoresEndedLanes) {
  const Job job = guarded(R"(
      setup; li t2, -1; andi t0, s1, 2; li t1, 24; bgeu s1, t1, 2f
      andi t1, s1, 1; beqz t1, 1f
      ballot t3, t0, t2; put t3; ret
    1: ballot t4, t0, t2; put t4
    2: ret)");
  expect_everywhere(job, 24, [](unsigned) { return 0xCCCCCC; });
}

TEST(WarpOperation, KeepsTeamsWithDifferentMasksApart) {
  const Job job = guarded(R"(
    setup; andi t0, s1, 16; li t2, 0xFFFF; sll t2, t2, t0; li t1, 1; ballot t3, t1, t2; put t3; ret)");
  expect_everywhere(job, 32, [](unsigned id) { return 0xFFFFU << (id & 16U); });
}

TEST(WarpOperation, AgainstABarrierIsADeadlock) {
  const Fault fault =
      fault_of(guarded("setup; li t2, -1; beqz s1, 1f; sync_warp t2; 1: barrier; ret"));
  EXPECT_EQ(fault.kind, HEDDLE_FAULT_DEADLOCK);
  EXPECT_EQ(fault.sites.size(), 2);
}

TEST(Fault, NamesTheLaneAndTheAddress) {
  Job job = guarded("setup; put s1; ret", 64, 2);
  job.data.resize(101);
  const Fault fault = fault_of(job);
  EXPECT_EQ(fault.kind, HEDDLE_FAULT_STORE);
  EXPECT_EQ(fault.address % 0x1000, 404);
  EXPECT_EQ(fault.sites.at(0).group[0], 1);
  EXPECT_EQ(fault.sites.at(0).warp, 1);
  EXPECT_EQ(fault.sites.at(0).lanes, 1U << 5U);
  EXPECT_EQ(fault.sites.at(0).pc, 3);
}

TEST(Fault, HasTheRightKind) {
  const std::vector<std::pair<const char*, heddle_fault_kind>> mistakes{
      {"lw t0, 0(x0)", HEDDLE_FAULT_LOAD},
      {"ld t0, -1(x0)", HEDDLE_FAULT_LOAD},
      {"li t0, 1 << 45; lw t0, 0(t0)", HEDDLE_FAULT_LOAD},
      {"sw t0, 0(a0)", HEDDLE_FAULT_STORE},
      {"li t0, shared; sw t0, 0(t0)", HEDDLE_FAULT_STORE},
      {"ld t0, 8(a0); sw t0, 1024(t0)", HEDDLE_FAULT_STORE},
      {"setup; addi s0, s0, 2; amoadd.w t1, t0, (s0)", HEDDLE_FAULT_MISALIGNED_ATOMIC},
      {"sd t0, -8(sp)", HEDDLE_FAULT_STACK_OVERFLOW},
      {"1: jal 1b", HEDDLE_FAULT_STACK_OVERFLOW},
      {"jr t0", HEDDLE_FAULT_FETCH},
      {"j 1f; ret; 1: nop; .end", HEDDLE_FAULT_FETCH},
      {".word 0", HEDDLE_FAULT_ILLEGAL_INSTRUCTION},
      {"frflags t0", HEDDLE_FAULT_ILLEGAL_INSTRUCTION},
      {"csrr t0, 0xCC3", HEDDLE_FAULT_ILLEGAL_INSTRUCTION},
      {"fsrmi 5; fadd.s t0, t0, t0", HEDDLE_FAULT_ILLEGAL_INSTRUCTION},
      {"ebreak", HEDDLE_FAULT_TRAP},
      {"1: j 1b", HEDDLE_FAULT_LIVELOCK},
  };
  for (const auto& [source, kind] : mistakes) {
    for (const bool fast : {false, true}) {
      const Outcome outcome = run({.source = source + std::string("\nret"), .fast = fast});
      EXPECT_EQ(outcome.fault.value_or(Fault{}).kind, kind) << source;
    }
  }
}

TEST(Fault, StackOverflowHasABacktrace) {
  Job job = guarded("jal 1f; ret; 1: addi sp, sp, -16; sd ra, 0(sp); jal 1b");
  job.stack_bytes = 32;
  const Fault fault = fault_of(job);
  EXPECT_EQ(fault.kind, HEDDLE_FAULT_STACK_OVERFLOW);
  EXPECT_THAT(fault.detail, HasSubstr("32 bytes"));
  EXPECT_THAT(fault.backtrace, ElementsAre(4, 4, 0));
}

TEST(Fault, AStrayLoadIsReportedOnceAndGoesOn) {
  Job job = guarded("setup; lw t0, -4(s2); lw t1, -8(s2); barrier; put t0; ret");
  expect_everywhere(job, 1, [](unsigned) { return 0; });
  EXPECT_EQ(run(job).stray_loads.size(), 1);
}

TEST(Hang, IsNotReportedOfALongLoop) {
  const Job job = guarded("setup; li t0, 200000; 1: addi t0, t0, -1; bnez t0, 1b; put t0; ret");
  const Outcome outcome = run(job);
  EXPECT_FALSE(outcome.fault);
  EXPECT_GT(outcome.cycles, 1000000);
}

TEST(Hang, IsReportedOfWarpsThatWaitForEachOther) {
  const Fault fault = fault_of(guarded(R"(
      setup; andi t0, s1, 32; bnez t0, 2f
    1: lw t1, 0(s0); sw t1, 0(s0); bnez t1, 1b
    2: barrier; sw x0, 0(s0); ret)",
                                       64));
  EXPECT_EQ(fault.kind, HEDDLE_FAULT_LIVELOCK);
  ASSERT_EQ(fault.sites.size(), 2);
  EXPECT_EQ(fault.sites[0].state, "spinning");
  EXPECT_EQ(fault.sites[1].state, "at a barrier");
}

TEST(Occupancy, IsLimitedByTheScarcestResource) {
  const auto fit = [](unsigned threads, unsigned registers, unsigned shared_bytes) {
    const Occupancy found = run({.source = "ret",
                                 .group_size = {threads, 1, 1},
                                 .settings = {{"sm.registers", "16384"}},
                                 .registers = registers,
                                 .shared_bytes = shared_bytes})
                                .occupancy;
    return std::to_string(found.groups) + " by " + found.limiter;
  };
  EXPECT_EQ(fit(32, 8, 0), "16 by groups");
  EXPECT_EQ(fit(129, 8, 0), "6 by warps");
  EXPECT_EQ(fit(128, 31, 0), "4 by registers");
  EXPECT_EQ(fit(64, 33, 0), "6 by registers") << "each scheduler holds 3 warps of 40";
  EXPECT_EQ(fit(32, 48, 0), "8 by registers") << "10 would fit one file";
  EXPECT_EQ(fit(32, 8, 13100), "4 by shared memory") << "it gets 52 granules of 256 bytes";
  EXPECT_EQ(fit(32, 8, 20000), "3 by shared memory");
  EXPECT_EQ(fit(1025, 8, 0), "0 by warps");
}

}  // namespace
}  // namespace heddle::test
