#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <numeric>

#include "tests/models/sm/rig.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

constexpr unsigned page_words = 1024;

/// Its data are counting words. `a1` points to them, and `t0` is the thread's number.
Job managed_job(const std::string& pages, const std::string& source) {
  Job job{.source = "ld a1, 0(a0); csrr t0, 0xCC4\n" + source + "\nret",
          .data = Words(pages.size() * page_words)};
  std::iota(job.data.begin(), job.data.end(), 0);
  job.pages = pages;
  return job;
}

/// Thread i gets the address of word i / 4 of page i % 4 in `t1`.
const std::string spread =
    "andi t1, t0, 3; slli t1, t1, 12; andi t2, t0, -4; add t1, t1, t2; add t1, t1, a1\n";

/// What a word of four pages becomes if each of 64 threads adds `amount` to its own.
std::function<std::uint32_t(unsigned)> spread_sum(unsigned amount) {
  return [amount](unsigned word) { return word + (word % page_words < 16 ? amount : 0); };
}

TEST(Paging, EachLaneTakesEffectOnceWhereverItsPageIs) {
  for (const char* pages : {"----", "v-rb", "bbbb", "rrrr"}) {
    for (const char* increment :
         {"lw t2, 0(t1); addi t2, t2, 5; sw t2, 0(t1)", "li t2, 5; amoadd.w zero, t2, (t1)",
          "mv t2, t1; lw t2, 0(t2); addi t2, t2, 5; amomax.w t2, t2, (t1)",
          "1: lr.w t2, (t1); addi t2, t2, 5; sc.w t2, t2, (t1); bnez t2, 1b"}) {
      SCOPED_TRACE(fmt::format("{}: {}", pages, increment));
      Job job = managed_job(pages, spread + increment);
      job.group_size = {64, 1, 1};
      job.settings = {{"mmu.ideal", "false"}, {"sm.divergence", "independent"}};
      expect_everywhere(job, 4 * page_words, spread_sum(5));
    }
  }
}

TEST(Paging, AWarpGoesOnThoughItsPagesNeverFitAtOnce) {
  Job job = managed_job("----", spread + "lw t2, 0(t1); addi t2, t2, 1; sw t2, 0(t1)");
  job.group_size = {64, 1, 1};
  job.frames = 1;
  expect_everywhere(job, 4 * page_words, spread_sum(1));
}

TEST(Paging, FaultsSayWhatTheyNeedAndInstructionsCountOnce) {
  for (const bool fast : {false, true}) {
    Job job = managed_job("-r-", R"(lw t2, 0(a1); li t1, 4096; add a1, a1, t1; lw t2, 0(a1)
                                    sw t2, 4(a1); add a1, a1, t1; amoor.w t2, t2, (a1))");
    job.fast = fast;
    const Outcome outcome = run(job);
    EXPECT_THAT(outcome.batches,
                ElementsAre(ElementsAre(0), ElementsAre(0x1001), ElementsAre(0x2003)));
    EXPECT_EQ(outcome.counters.at("mmu.faults"), 3);
    EXPECT_EQ(outcome.counters.at("sm.warp_instructions"), 10);
    EXPECT_EQ(outcome.counters.at("sm.thread_instructions"), 320);
    // The fault buffer gathers for 1000 cycles, from the start of the SM's turn.
    EXPECT_NEAR(outcome.counters.at("stall.page_fault"), fast ? 0 : 3000, 3 * 32);
  }
}

TEST(Paging, OtherWarpsGoOnWhileOneIsParked) {
  Job job = managed_job("-v", "srli t0, t0, 5; slli t0, t0, 12; add a1, a1, t0; lw t2, 0(a1)");
  job.group_size = {64, 1, 1};
  job.settings = {{"sm.schedulers", "1"}};
  std::vector<std::pair<unsigned, bool>> returns;
  for (const Issued& issue : run(job).issues) {
    if (issue.index == 6) returns.emplace_back(issue.slot, issue.cycle > 1000);
  }
  EXPECT_THAT(returns, ElementsAre(std::pair{1, false}, std::pair{0, true}));
}

TEST(Paging, ALongWaitForAPageIsNoHang) {
  // The second warp spins until the first has got its page.
  Job job = managed_job("v-", R"(srli t0, t0, 5; beqz t0, 2f
                                 1: lw t2, 0(a1); beqz t2, 1b; ret
                                 2: li t1, 4096; add t1, t1, a1; lw t2, 0(t1); sw t2, 0(a1))");
  job.group_size = {64, 1, 1};
  job.settings = {{"mmu.fault_delay_ns", "70000"}};
  for (const bool fast : {false, true}) {
    job.fast = fast;
    const Outcome outcome = run(job);
    EXPECT_FALSE(outcome.fault);
    EXPECT_EQ(outcome.data[0], page_words);
  }
}

TEST(Paging, AMisalignedAccessMaySpanAnyTwoPages) {
  for (const char* pages : {"vb", "bv", "--", "b-", "bb"}) {
    SCOPED_TRACE(pages);
    Job job = managed_job(pages,
                          "li t1, 4092; add a1, a1, t1; ld t2, 0(a1); rori t2, t2, 32\n"
                          "sd t2, 0(a1)");
    job.group_size = {1, 1, 1};
    job.settings = {{"sm.divergence", "stack"}};
    expect_everywhere(job, page_words + 1, [](unsigned word) {
      return word < page_words - 1 ? word : 2 * page_words - 1 - word;
    });
  }
}

TEST(Paging, ACancelledFaultIsFatalAtItsLane) {
  for_each_machine(managed_job("--x-", spread + "sw t0, 0(t1)"), [](const Job& job) {
    const Outcome outcome = run(job);
    ASSERT_TRUE(outcome.fault);
    EXPECT_EQ(outcome.fault->kind, HEDDLE_FAULT_STORE);
    EXPECT_EQ(outcome.fault->address, HEDDLE_MANAGED_BASE + 0x2000);
    EXPECT_EQ(outcome.fault->sites.at(0).lanes, 1 << 2);
    EXPECT_EQ(outcome.fault->sites.at(0).pc, 7);
    EXPECT_EQ(outcome.data, job.data);
  });
}

TEST(Paging, AStoreOutsideTheBufferIsFatalWithoutAPageFault) {
  for (const char* pages : {"-", "v", "r", "b"}) {
    Job job = managed_job(pages, "sh t0, 399(a1)");
    job.data.resize(100);
    const Outcome outcome = run(job);
    ASSERT_TRUE(outcome.fault) << pages;
    EXPECT_EQ(outcome.fault->kind, HEDDLE_FAULT_STORE);
    EXPECT_TRUE(outcome.batches.empty());
  }
}

TEST(Paging, AnAbortForgetsParkedWarps) {
  Job job = managed_job("v-bb", spread +
                                    "li t2, 7; amoxor.w t3, t2, (t1); amoxor.w t3, t2, (t1)\n"
                                    "amoadd.w t3, t2, (t1)");
  job.group_size = {64, 1, 1};
  job.abort_at = 500;
  for (const bool fast : {false, true}) {
    job.fast = fast;
    const Outcome outcome = run(job);
    EXPECT_FALSE(outcome.fault);
    for (unsigned word = 0; word < job.data.size(); ++word) {
      ASSERT_EQ(outcome.data[word], spread_sum(7)(word)) << word;
    }
  }
}

TEST(Translation, AMissDelaysALoadAndIsNamedInTheStalls) {
  const auto outcome_with = [](const char* ideal) {
    // Each load needs the one before. With one entry, the third misses as well.
    Job job = managed_job("vv", R"(li t1, 4096; add t1, t1, a1
                                   lw t2, 0(a1); lw t2, 0(t1); lw t2, 0(a1); lw t2, 4(a1); mv t3, t2)");
    job.settings = {{"mmu.ideal", ideal}, {"tlb.entries", "1"}};
    return run(job);
  };
  const Outcome ideal = outcome_with("true");
  const Outcome real = outcome_with("false");
  const std::array<Cycle, 4> added{9 + 4 * 100, 9 + 100, 9, 0};
  for (unsigned load = 4; load < 8; ++load) {
    EXPECT_EQ(real.between(load, load + 1) - ideal.between(load, load + 1), added.at(load - 4));
  }
  EXPECT_EQ(real.counters.at("stall.translation"), 409 + 109 + 9);
  EXPECT_EQ(real.counters.at("stall.memory"), ideal.counters.at("stall.memory"));
  EXPECT_EQ(real.own_counters.at("tlb.hits"), 1);
  EXPECT_EQ(real.own_counters.at("tlb.misses"), 3);
  EXPECT_EQ(real.own_counters.at("mmu.walk_reads"), 5);
}

TEST(Translation, AFullQueueHoldsUpTheLoadStoreUnit) {
  Job job = managed_job("v", "sw t0, 0(a1); sw t0, 128(a1); sw t0, 256(a1)");
  job.settings = {{"mmu.ideal", "false"}, {"tlb.queue", "2"}};
  const Outcome outcome = run(job);
  EXPECT_NEAR(outcome.between(2, 4), 409, 2);
  EXPECT_NEAR(outcome.counters.at("stall.translation"), 409, 4);
  EXPECT_EQ(outcome.counters.at("tlb.merges"), 1);
}

TEST(BusAtomics, EveryOperationGivesWhatItDoesInVram) {
  for (const char* operation :
       {"amoswap.w", "amoadd.w", "amoand.w", "amoor.w", "amoxor.w", "amomin.w", "amomax.w",
        "amominu.w", "amomaxu.w", "amocas.w", "amoswap.d", "amoadd.d", "amomin.d", "amocas.d",
        ".insn r 0x2B, 2, 0,", ".insn r 0x2B, 3, 0,"}) {
    SCOPED_TRACE(operation);
    // Lanes meet at three addresses but the last two, and then store their results.
    Job job =
        managed_job("vv", fmt::format(R"(li t1, 3; remu t1, t0, t1; li t2, 30; bltu t0, t2, 1f
        mv t1, t0; 1: slli t1, t1, 3; add t1, t1, a1; li t2, -0x1234567; addi t3, t0, -9
        mul t2, t2, t3; ld t3, 0(t1); {} t3, {}
        li t1, 4096; add t1, t1, a1; sh3add t1, t0, t1; sd t3, 0(t1))",
                                      operation, operation[0] == '.' ? "t1, t2" : "t2, (t1)"));
    job.settings = {{"sm.divergence", "stack"}};
    const Outcome in_vram = run(job);
    ASSERT_FALSE(in_vram.fault);
    ASSERT_NE(in_vram.data, job.data);
    job.pages = "bv";
    expect_everywhere(job, job.data.size(), [&](unsigned word) { return in_vram.data[word]; });
  }
}

TEST(BusAtomics, AWarpSendsOneRequestAndLoopsTakeTurns) {
  for (const auto& [operation, result, retries] :
       {std::tuple{"amoadd.w", 1000U + 127 * 64, 0}, {"amoor.w", 1000U | 127, 1}}) {
    Job job{
        .source = fmt::format("ld a1, 8(a0); csrr t0, 0xCC4; {} zero, t0, (a1); ret", operation),
        .group_size = {128, 1, 1},
        .host_data = {1000},
        .memory_capacity = 8};
    const Outcome outcome = run(job);
    EXPECT_THAT(outcome.host_data, ElementsAre(result));
    EXPECT_EQ(outcome.counters.at("lsu.host_requests"), 4 + retries);
    EXPECT_EQ(outcome.counters.at("lsu.host_retries"), retries);
  }
}

TEST(BusAtomics, ATargetThatIgnoresThemIsAFault) {
  for (const char* operation : {"amoadd.w", "amomax.w", "amocas.w"}) {
    Job job{.source = fmt::format("ld a1, 8(a0); {} t1, a0, (a1); ret", operation)};
    job.host_has_atomics = false;
    const Outcome outcome = run(job);
    ASSERT_TRUE(outcome.fault);
    EXPECT_EQ(outcome.fault->kind, HEDDLE_FAULT_HOST_ATOMIC);
    EXPECT_EQ(outcome.host_data, job.host_data);
  }
}

}  // namespace
}  // namespace heddle::test
