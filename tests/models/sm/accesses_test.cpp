#include <gmock/gmock.h>

#include <random>

#include "models/sm/access_shapes.hpp"
#include "tests/models/sm/rig.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using Settings = std::map<std::string, std::string>;

constexpr auto in_shared = "li s0, shared";
constexpr auto in_vram = "ld s0, 0(a0)";
const Settings ampere{{"lsu.path_bytes", "128"}, {"shared.counts_increments", "true"}};

/// `access` is instruction 5. It finds s0 + lane * `bytes` in t0, and `bytes` in t1.
Outcome strided(unsigned bytes, const std::string& base, const std::string& access,
                Settings settings = {}) {
  settings.emplace("sm.schedulers", "1");
  return run({.source = base + "; csrr t0, lane_id; li t1, " + std::to_string(bytes) +
                        "; mul t0, t0, t1; add t0, t0, s0; " + access + "; mv t3, t2; ret",
              .data = Words(2048),
              .settings = settings,
              .shared_bytes = 8192});
}

TEST(SharedMemory, TakesAPassForEachWordInTheBusiestBank) {
  for (const auto& [words, passes] :
       {std::pair{0, 1}, {1, 1}, {2, 2}, {32, 32}, {33, 1}, {48, 16}}) {
    const Outcome outcome = strided(4 * words, in_shared, "lw t2, 0(t0)");
    EXPECT_EQ(outcome.counters.at("shared.accesses"), 1);
    EXPECT_EQ(outcome.counters.at("shared.passes"), passes);
    EXPECT_EQ(outcome.counters.at("shared.conflicts"), passes - 1);
    EXPECT_EQ(outcome.counters.at("lsu.busy_cycles"), 2 * passes);
    EXPECT_EQ(outcome.between(5, 6), 24 + 2 * (passes - 1));
    EXPECT_EQ(outcome.counters.at("stall.shared_memory"), 23 + 2 * (passes - 1));
    EXPECT_EQ(outcome.profile[5].conflicts, passes - 1);
  }
}

TEST(SharedMemory, AWiderPathHalvesPassesButNotInstructions) {
  EXPECT_EQ(strided(4, in_shared, "lw t2, 0(t0)", ampere).counters.at("lsu.busy_cycles"), 2);
  EXPECT_EQ(strided(32, in_shared, "lw t2, 0(t0)", ampere).counters.at("lsu.busy_cycles"), 8);
}

TEST(SharedMemory, WideAccessesGoInPartsOfAWarp) {
  // `element` turns the lane's number, in t0, into that of its element.
  const auto passes = [](unsigned bytes, const std::string& element, const char* access) {
    const std::string prefix = bytes == 16 ? "vector 28, 29, 30; " : "vector 28; ";
    const Outcome outcome = run(
        {.source = "csrr t0, lane_id; " + element + "; slli t0, t0, " + (bytes == 16 ? "4" : "3") +
                   "; li t1, shared; add t0, t0, t1; " + prefix + access + " t2, 0(t0); ret",
         .shared_bytes = 8192});
    return outcome.counters.at("shared.passes");
  };
  EXPECT_EQ(passes(8, "nop", "lw"), 2);
  EXPECT_EQ(passes(16, "nop", "lw"), 4);
  EXPECT_EQ(passes(16, "slli t0, t0, 1", "lw"), 8);
  EXPECT_EQ(passes(8, "andi t0, t0, 15", "lw"), 2) << "halves share no words";
  EXPECT_EQ(passes(16, "andi t0, t0, 7", "lw"), 4);
  EXPECT_EQ(passes(8, "li t0, 0", "lw"), 1);
  EXPECT_EQ(passes(16, "li t0, 0", "lw"), 2);
  EXPECT_EQ(passes(16, "li t0, 0", "sw"), 4) << "only loads are packed";
  EXPECT_EQ(passes(16, "srli t0, t0, 1", "lw"), 2) << "lane n is as lane n ^ 1";
  EXPECT_EQ(passes(16, "andi t0, t0, 1", "lw"), 2) << "lane n is as lane n ^ 2";
  EXPECT_EQ(passes(16, "andi t0, t0, 3", "lw"), 4);
}

TEST(SharedMemory, SixteenBanksServeHalfAWarp) {
  const Settings g80{{"shared.banks", "16"}, {"lsu.path_bytes", "32"}};
  for (const auto& [words, passes] : {std::pair{0, 2}, {1, 2}, {2, 4}, {16, 32}, {17, 2}}) {
    const Outcome outcome = strided(4 * words, in_shared, "lw t2, 0(t0)", g80);
    EXPECT_EQ(outcome.counters.at("shared.passes"), passes);
    EXPECT_EQ(outcome.counters.at("lsu.busy_cycles"), 2 * passes);
  }
}

TEST(SharedMemory, LanesOfAnAtomicTakeTurnsUnlessTheyCombine) {
  const auto cycles = [](const char* access, const Settings& settings) {
    return strided(0, in_shared, access, settings).counters.at("lsu.busy_cycles");
  };
  EXPECT_EQ(cycles("li t1, 1; amoadd.w x0, t1, (t0)", {}), 32 * 2);
  EXPECT_EQ(cycles("li t1, 1; amoadd.w x0, t1, (t0)", ampere), 2);
  EXPECT_EQ(cycles("li t1, 2; amoadd.w x0, t1, (t0)", ampere), 32 * 2);
  EXPECT_EQ(cycles("li t1, 1; amoadd.w t2, t1, (t0)", ampere), 32 * 2);
  EXPECT_EQ(cycles("amoadd.w t2, t1, (s0)", {}), 2);
}

TEST(Coalescer, MakesARequestForEachLine) {
  const auto lines = [](unsigned stride, const char* access) {
    return strided(stride, in_vram, access).lines;
  };
  using Line = LineSeen;
  EXPECT_THAT(lines(0, "lw t2, 40(t0)"), ElementsAre(Line{0, 0b0010, 0, 0}));
  EXPECT_THAT(lines(4, "sw t2, 8(t0)"), ElementsAre(Line{0, 15, 14, 0}, Line{128, 1, 0, 0}));
  EXPECT_THAT(lines(8, "sw t2, 0(t0)"), ElementsAre(Line{0, 15, 0, 0}, Line{128, 15, 0, 0}));
  EXPECT_THAT(lines(4, "xori t0, t0, 4; sw t2, 0(t0)"), ElementsAre(Line{0, 15, 15, 0}));
  EXPECT_THAT(lines(4, "andi t0, t0, -16; amoor.w t2, t1, (t0)"), ElementsAre(Line{0, 15, 0, 4}));
  EXPECT_EQ(lines(128, "lw t2, 126(t0)").size(), 33);
}

TEST(Coalescer, NamesTheBytesOfSectorsThatAStoreDoesNotFill) {
  const Outcome run = strided(4, in_vram, "sw t2, 8(t0)");
  EXPECT_EQ(run.line_bytes.at(0).of_sector[0], 0xFFFFFF00);
  EXPECT_EQ(run.line_bytes.at(1).of_sector[0], 0x000000FF);
  EXPECT_EQ(strided(16, in_vram, "sh t2, 4(t0)").line_bytes.at(3).of_sector[2], 0x00300030);
}

TEST(AccessShapes, RecallWhatWouldBeWorkedOutAfresh) {
  using enum isa::Addresses::Pattern;
  Config config;
  const SharedBanks path(config);
  const L1Banks banks(config, path);
  std::mt19937 random(5);
  for (const unsigned line_bytes : {32, 128, 256}) {
    Coalescer coalescer(line_bytes), fresh(line_bytes);
    AccessShapes shapes(coalescer, banks, line_bytes);
    for (int round = 0; round < 20'000; ++round) {
      const unsigned bytes = 1U << random() % 5, step = random() % 2 * bytes;
      const unsigned pitch = std::array{0U, 8 * step, 8 * bytes, 1024U}[random() % 4];
      const std::uint64_t first = HEDDLE_VRAM_BASE + random() % 4 * 4096 + random() % 20 * bytes;
      isa::Addresses addresses{.lowest = first, .highest = first + 3 * pitch + 7 * step};
      for (unsigned lane = 0; lane < 32; ++lane) {
        addresses.of_lane[lane] = first + lane / 8 * pitch + lane % 8 * step;
      }
      addresses.in_blocks = step == 0 ? uniform : contiguous;
      addresses.pattern = pitch == 8 * step ? addresses.in_blocks : scattered;
      const Access access{{.kind = isa::Kind::load, .bytes = static_cast<std::uint8_t>(bytes)},
                          isa::first_lanes(32),
                          addresses};

      const AccessShapes::Shape shape = shapes.of(access);
      const std::span expected = fresh.lines_of(access);
      ASSERT_EQ(shape.cost.cycles, banks.cost_of(access, expected).cycles);
      ASSERT_TRUE(std::ranges::equal(shape.lines, expected,
                                     [&](auto line, auto other) {
                                       return line.address + shape.moved_by == other.address &&
                                              line.sectors == other.sectors;
                                     }))
          << "round " << round;
    }
  }
}

TEST(Atomics, CombineOnlyIfTheCodeShowsOneAddress) {
  const auto turns = [](const char* access) {
    return strided(0, in_vram, access).lines.back().atomic_turns;
  };
  EXPECT_EQ(turns("amoadd.w t2, t0, (s0)"), 1);
  EXPECT_EQ(turns("amomax.w t2, t0, (s0)"), 1);
  EXPECT_EQ(turns("lw t0, 0(s0); add t0, t0, s0; amoadd.w t2, t1, (t0)"), 1);
  EXPECT_EQ(turns("amoswap.w t2, t0, (s0)"), 32);
  EXPECT_EQ(turns(".insn r 0x2B, 2, 0, t2, s0, t1"), 32) << "amofadd_w";
  EXPECT_EQ(turns("lw t0, 0(t0); add t0, t0, s0; amoadd.w t2, t1, (t0)"), 32) << "a histogram";
  EXPECT_EQ(turns("1: amoadd.w t2, t1, (s0); mv s0, t0; bnez t1, 1b"), 32) << "by the loop";
}

TEST(Atomics, OneWithNoResultHoldsItsLaunchButNotItsWorkGroup) {
  for (const unsigned capacity : {0, 64}) {
    const auto cycles = [&](const std::string& rd) {
      return run({.source = "ld s0, 0(a0); amoadd.w " + rd + ", s0, (s0); mv t1, t0; ret",
                  .groups = 10,
                  .settings = {{"sm.groups", "1"}},
                  .memory_latency = 1000,
                  .memory_capacity = capacity})
          .cycles;
    };
    // The argument takes 24 cycles.
    EXPECT_NEAR(cycles("t0"), 10 * (24 + 1000), 50);
    EXPECT_NEAR(cycles("x0"), 10 * 24 + 1000, 50);
  }
}

TEST(Hints, ReachL1ExceptFromTheStack) {
  const Outcome outcome = run({.source = R"(ld s0, 0(a0); extend hint=1; lw t0, 0(s0)
                                            extend hint=1; sd t0, -8(sp); ret)",
                               .stack_bytes = 16});
  EXPECT_EQ(outcome.line_origins.front().hint, isa::CacheHint::coherent);
  EXPECT_EQ(outcome.line_origins.back().hint, isa::CacheHint::none);
}

TEST(LoadStoreUnit, IsHeldByBanksTagsOrTheWidthOfThePath) {
  const auto cycles = [](unsigned stride, const Settings& settings) {
    return strided(stride, in_vram, "lw t2, 0(t0)", settings).counters.at("lsu.busy_cycles");
  };
  EXPECT_EQ(cycles(0, {}), 2) << "128 bytes go to the registers";
  EXPECT_EQ(cycles(4, {}), 2);
  EXPECT_EQ(cycles(128, ampere), 32) << "every sector is in one bank";
  EXPECT_EQ(cycles(160, ampere), 8) << "8 sectors in each bank";
  EXPECT_EQ(cycles(160, {}), 16) << "32 sectors, two at a time";
  EXPECT_EQ(cycles(160, {{"l1.tags", "1"}}), 32);
  EXPECT_EQ(strided(8, in_vram, "ld t2, 0(t0)").counters.at("lsu.busy_cycles"), 4);
}

TEST(LoadStoreUnit, AShuffleHoldsTheDataPath) {
  EXPECT_EQ(
      strided(0, in_shared, "li t4, -1; shuffle t2, t0, t1, t4").counters.at("lsu.busy_cycles"), 2);
}

TEST(LoadStoreUnit, QueuesAFewAccessesOfEachScheduler) {
  const Outcome outcome = strided(256, in_vram, "lw t2, 0(t0); lw t4, 4(t0); lw t5, 8(t0)",
                                  {{"lsu.queue", "1"}, {"unit.memory.interval", "1"}});
  EXPECT_EQ(outcome.between(5, 6), 1);
  EXPECT_EQ(outcome.between(5, 7), 32) << "when the second has left the queue";
  EXPECT_EQ(outcome.between(5, 8), 30 + 100);
  EXPECT_EQ(outcome.counters.at("lsu.accesses"), 3);
  EXPECT_EQ(outcome.counters.at("lsu.lines"), 3 * 32);
  EXPECT_EQ(outcome.counters.at("stall.memory_unit_busy"), 30);
  EXPECT_EQ(outcome.counters.at("stall.memory"), 130 - 33);
}

TEST(LoadStoreUnit, BackPressureReachesIssue) {
  const Outcome outcome =
      run({.source = "setup; sh3add s2, s1, s0; sh3add s2, s1, s2; put s1; put s1; ret",
           .memory_capacity = 1});
  // Of the first store's four lines, the last goes to L1 when the third is taken.
  EXPECT_GE(outcome.between(5, 6), 200);
  EXPECT_GE(outcome.cycles, 800);
}

TEST(LoadStoreUnit, SpillsCoalesce) {
  const Outcome outcome = run({.source = "sd a0, -8(sp); ret", .stack_bytes = 16});
  EXPECT_EQ(outcome.counters.at("lsu.lines"), 2);
}

}  // namespace
}  // namespace heddle::test
