// The macros in assembler.cpp spell the prefixes from docs/isa.md, apart from the model's own
// table.
#include <gmock/gmock.h>

#include <numeric>

#include "tests/models/sm/rig.hpp"

namespace heddle::test {
namespace {

Job numbered(std::string source) {
  Job job{.source = std::move(source), .registers = 255, .shared_bytes = 512, .stack_bytes = 32};
  std::iota(job.data.begin(), job.data.end(), 0);
  return job;
}

TEST(Prefixes, NameRegistersUpTo255ApartFromTheirLowerNamesakes) {
  expect_everywhere(numbered(R"(
      setup; li x31, 1000; li x5, 7
      extend rd=255; addi x31, s1, 100
      extend rd=37, rs1=255; slli x5, x31, 1
      extend rd=64, rs1=37, rs3=255; madd x0, x5, x5, x31
      extend rs1=64, rs2=200; add t1, x0, x8
      add t1, t1, x31; put t1; ret)"),
                    32, [](unsigned id) { return 2 * (id + 100) * 7 + id + 100 + 1000; });
}

TEST(Prefixes, LanesThatPartAtAPrefixedBranchMeetAgain) {
  const Job job = numbered(R"(
      setup; extend rd=40; andi x8, s1, 1
      extend rs1=40; rejoin 2f; bnez x8, 1f
      extend rd=41; li x9, 10; j 2f
    1: extend rd=41; li x9, 20
    2: li t0, -1; extend rd=42, rs1=41; shuffle x10, x9, x0, t0
      extend rs1=41, rs2=42; add t1, x9, x10; put t1; ret)");
  expect_everywhere(job, 32, [](unsigned id) { return id % 2 != 0 ? 30 : 20; });
}

TEST(Prefixes, TakeNoIssueSlot) {
  const Outcome outcome =
      run(numbered("extend rd=40; li x8, 1; literal 2, 5; fadd.s t0, t1, x0; ret"));
  EXPECT_EQ(outcome.counters.at("sm.warp_instructions"), 3);
  EXPECT_EQ(outcome.between(0, 2), 1);
  EXPECT_EQ(outcome.counters.at("rf.reads"), 2);  // t1 and ra
}

TEST(Prefixes, GiveLiteralsAndArgumentsAsOperands) {
  expect_everywhere(numbered(R"(
      csrr s1, global_id; argument 2, 0; sh2add s2, s1, x0
      literal 2, -100000; madd t0, s1, x0, s1
      andi t1, s1, 1; literal 3, 77; select t0, t1, t0, x0
      literal 2, 5; bge s1, x0, 1f; li t0, 3
    1: put t0; ret)"),
                    32, [](unsigned id) { return id < 5        ? 3
                                                 : id % 2 != 0 ? id * -99999U
                                                               : 77; });
}

TEST(Prefixes, ThatMakeNoSenseAreIllegal) {
  for (const char* source :
       {"extend rs2=40; addi t0, t0, 1", "vector 5, 6, 7; ld t0, 0(a0)", "vector 5; add t0, t0, t0",
        "extend rd=40; barrier", "literal 1, 3; jalr x0", "extend hint=1; add t0, t0, t0"}) {
    const Outcome outcome = run(numbered(source + std::string("; ret")));
    EXPECT_EQ(outcome.fault.value_or(Fault{}).kind, HEDDLE_FAULT_ILLEGAL_INSTRUCTION) << source;
  }
}

TEST(Vectors, MoveFourWordsThroughEverySpace) {
  expect_everywhere(numbered(R"(
      setup; slli s3, s1, 4; add s2, s0, s3; li s4, shared; add s4, s4, s3; ld s5, 8(a0); add s5, s5, s3
      vector 100, 6, 7; lw t0, 0(s2)
      vector 6, 100, 5; sw t2, 0(s4)
      vector 200; ld t0, 0(s4)
      vector 200; sd t0, -16(sp)
      vector 6, 7, 28; lw t0, -16(sp)
      vector 6, 7, 28; sw t0, 0(s5); fence
      vector 33, 34, 35; lw t4, 0(s5)
      vector 33, 34, 35; sw t4, 0(s2); ret)"),
                    128, [](unsigned index) { return index ^ 3; });
}

TEST(Vectors, AreOneAccessWhoseEveryElementIsAwaited) {
  const Outcome outcome = run(numbered(
      "setup; slli s3, s1, 4; add s2, s0, s3; vector 6, 7, 28; lw t0, 0(s2); mv t4, t3; ret"));
  EXPECT_EQ(outcome.counters.at("lsu.accesses"), 1);
  EXPECT_EQ(outcome.counters.at("lsu.lines"), 32 * 16 / 128);
  EXPECT_GE(outcome.between(5, 7), 100);
}

TEST(Vectors, MustBeAlignedToTheirSize) {
  const Outcome outcome = run(numbered("ld s0, 0(a0); vector 6, 7, 28; lw t0, 8(s0); ret"));
  EXPECT_EQ(outcome.fault.value_or(Fault{}).kind, HEDDLE_FAULT_MISALIGNED_VECTOR);
}

TEST(ConstantCache, ServesOneAddressACycleAfterItsMisses) {
  // The lanes ask for 4 addresses, 32 bytes apart. The second load finds all of them.
  Job job = numbered(R"(
      setup; andi t0, s1, 3; slli t0, t0, 5; add s2, s0, t0
      extend hint=3; lw t1, 0(s2); mv t1, t1
      extend hint=3; lw t2, 0(s2); mv t2, t2; ret)");
  job.settings = {{"constant.latency", "10"}, {"constant.miss_latency", "50"}};
  const Outcome outcome = run(job);
  EXPECT_EQ(outcome.counters.at("constant.misses"), 4);
  EXPECT_EQ(outcome.counters.at("constant.hits"), 4);
  EXPECT_EQ(outcome.counters.at("lsu.accesses"), 0);
  EXPECT_EQ(outcome.between(6, 8), 3 + 50 + 10);
  EXPECT_EQ(outcome.between(9, 11), 3 + 10);
}

TEST(ConstantCache, AnArgumentTakesItsLatencyUnlessItIsAnOperand) {
  Job job = numbered("ld t0, 0(a0); mv t1, t0; argument 1, 0; mv t2, x0; mv t3, t2; ret");
  job.settings = {{"constant.latency", "10"}};
  const Outcome outcome = run(job);
  EXPECT_EQ(outcome.between(0, 1), 10);
  EXPECT_EQ(outcome.counters.at("stall.constant"), 9);
  EXPECT_EQ(outcome.between(2, 5), 4);
}

}  // namespace
}  // namespace heddle::test
