#include <gmock/gmock.h>

#include "tests/models/mmu/rig.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

Page large(unsigned number) { return {own + number * large_page, 21}; }

std::unique_ptr<MmuRig> rig_with_pages(const Settings& settings = {},
                                       FixedMemory::Style style = FixedMemory::Style::completes) {
  auto rig = MmuRig::make(settings, style);
  for (unsigned page = 0; page < 64; ++page)
    rig->tables->map(large(page).first(), 0, Tables::read, 1);
  return rig;
}

Ticks ask(MmuRig& rig, Page page, unsigned sm = 0) {
  return rig.tlbs[sm].look_up(page, present_ticks(), {});
}

/// The nanoseconds that one look-up takes on an idle MMU.
double time_of(MmuRig& rig, Page page, unsigned sm = 0) {
  sc_core::sc_start(1, sc_core::SC_US);
  const double start = MmuRig::ns(present_ticks());
  const Ticks time = ask(rig, page, sm);
  if (time != answer_later) return MmuRig::ns(time) - start;
  sc_core::sc_start();
  return rig.fills.back() - start;
}

TEST(Tlb, EachLevelCostsItsOwnTimeWhateverL2AnswersLike) {
  using enum FixedMemory::Style;
  for (const auto style : {completes, responds_on_return, responds_later, four_phases, blocking}) {
    const auto rig = rig_with_pages({}, style);
    EXPECT_EQ(time_of(*rig, large(0)), 9 + 3 * 100);
    EXPECT_EQ(time_of(*rig, large(0)), 0);
    EXPECT_EQ(time_of(*rig, large(0), 1), 9);
    EXPECT_EQ(time_of(*rig, large(1)), 9 + 100);
    EXPECT_EQ(rig->count("tlb.hits"), 1);
    EXPECT_EQ(rig->count("tlb.misses"), 3);
    EXPECT_EQ(rig->count("shared_tlb.hits"), 1);
    EXPECT_EQ(rig->count("shared_tlb.misses"), 2);
    EXPECT_EQ(rig->count("mmu.walks"), 2);
    EXPECT_EQ(rig->count("mmu.walk_reads"), 4);
  }
}

TEST(Tlb, AWalkReadsTheLinesOfItsEntries) {
  const auto rig = MmuRig::make();
  const std::uint64_t address = (17ULL << 39) + (33ULL << 30) + (49 << 21) + (65 << 12);
  rig->tables->map(address, 0, Tables::read);
  EXPECT_EQ(time_of(*rig, {address, 12}), 9 + 4 * 100);
  // 16 entries share a line, and the tables were made from the root down.
  const auto line = [](unsigned table, unsigned number) {
    return FixedMemory::Seen{tlm::TLM_READ_COMMAND, MmuRig::root + 4096 * table + 128 * number,
                             128};
  };
  EXPECT_THAT(rig->l2.seen, ElementsAre(line(0, 1), line(1, 2), line(2, 3), line(3, 4)));
}

TEST(Tlb, TheWalkCacheHoldsSoManyUpperEntries) {
  for (const auto& [entries, reads] : {std::pair{"1", 4 + 4 + 4}, {"4", 4 + 2 + 1}}) {
    const auto rig = MmuRig::make({{"mmu.walk_cache", entries}});
    for (const std::uint64_t address : {managed, managed + large_page, managed + small_page}) {
      rig->tables->map(address, 0, Tables::read);
      time_of(*rig, {address, 12});
    }
    EXPECT_EQ(rig->count("mmu.walk_reads"), reads);
  }
}

TEST(Tlb, MissesOfOnePageShareAWalk) {
  const auto rig = rig_with_pages();
  for (const unsigned sm : {0, 0, 1, 0}) EXPECT_EQ(ask(*rig, large(0), sm), answer_later);
  sc_core::sc_start();
  EXPECT_THAT(rig->fills, ElementsAre(309, 309));
  EXPECT_EQ(rig->count("tlb.misses"), 2);
  EXPECT_EQ(rig->count("tlb.merges"), 2);
  EXPECT_EQ(rig->count("shared_tlb.misses"), 2);
  EXPECT_EQ(rig->count("mmu.walks"), 1);
}

TEST(Tlb, WalksQueueForWalkers) {
  const auto rig = rig_with_pages({{"mmu.walkers", "2"}});
  for (unsigned page = 0; page < 5; ++page) ask(*rig, large(page));
  sc_core::sc_start();
  EXPECT_THAT(rig->fills, ElementsAre(309, 309, 409, 409, 509));
}

TEST(Tlb, AHitOnAPageThatIsOnItsWayWaitsForIt) {
  const auto rig = rig_with_pages();
  time_of(*rig, large(0), 1);
  const Ticks there = ask(*rig, large(0));
  EXPECT_EQ(ask(*rig, large(0)), there);
  EXPECT_GT(there, present_ticks());
}

TEST(Tlb, ReachIsEntriesTimesPages) {
  for (const auto& [pages, time] : {std::pair{4, 0}, {5, 9}, {16, 9}, {20, 109}}) {
    const auto rig = rig_with_pages(
        {{"tlb.entries", "4"}, {"shared_tlb.entries", "16"}, {"shared_tlb.ways", "4"}});
    for (int page = 0; page < pages; ++page) time_of(*rig, large(page));
    for (int page = 0; page < pages; ++page) EXPECT_EQ(time_of(*rig, large(page)), time) << pages;
  }
}

TEST(Tlb, PagesOfOneSetConflict) {
  const auto rig = rig_with_pages({{"tlb.entries", "8"}, {"tlb.ways", "2"}});
  for (const unsigned page : {0, 4, 8, 1}) time_of(*rig, large(page));
  EXPECT_EQ(time_of(*rig, large(4)), 0);
  EXPECT_EQ(time_of(*rig, large(0)), 9);
}

TEST(Tlb, ReplacementIsAPolicy) {
  for (const auto& [policy, time] : {std::pair{"lru", 0}, {"fifo", 9}}) {
    const auto rig = rig_with_pages({{"tlb.entries", "2"}, {"tlb.replacement", policy}});
    for (const unsigned page : {0, 1, 0, 2}) time_of(*rig, large(page));
    EXPECT_EQ(time_of(*rig, large(0)), time) << policy;
  }
  for (const auto& [policy, time] : {std::pair{"lru", 9}, {"fifo", 109}}) {
    const auto rig = rig_with_pages(
        {{"tlb.entries", "1"}, {"shared_tlb.entries", "2"}, {"shared_tlb.replacement", policy}});
    for (const unsigned page : {0, 1, 0, 2}) time_of(*rig, large(page));
    EXPECT_EQ(time_of(*rig, large(0)), time) << policy;
  }
}

TEST(Tlb, AnInvalidationDropsWhatOverlapsIt) {
  const auto rig = rig_with_pages();
  for (const unsigned page : {0, 1}) time_of(*rig, large(page));
  rig->mmu.invalidate(large(1).first() + small_page, small_page);
  rig->tlbs[0].drop(large(1).first() + small_page, large(1).first() + small_page);
  EXPECT_EQ(time_of(*rig, large(0)), 0);
  EXPECT_EQ(time_of(*rig, large(0), 1), 9);
  EXPECT_EQ(time_of(*rig, large(1)), 309);
}

TEST(Tlb, APrefetchGivesEachWalkerOnePage) {
  const auto rig = rig_with_pages({{"mmu.walkers", "2"}});
  for (const unsigned page : {3, 3, 64}) rig->mmu.prefetch(large(page).first() + 8, 9 * large_page);
  EXPECT_EQ(time_of(*rig, large(3)), 9);
  EXPECT_EQ(time_of(*rig, large(4)), 9);
  EXPECT_EQ(rig->count("mmu.walks"), 2);
  EXPECT_EQ(time_of(*rig, large(5)), 109);
}

TEST(Tlb, AnEstimateHasTheSameTimesButNoTrafficOrCounts) {
  const auto rig = rig_with_pages();
  EXPECT_EQ(rig->tlbs[0].estimate(large(0), {}), 309);
  EXPECT_EQ(rig->tlbs[0].estimate(large(0), {}), 0);
  EXPECT_EQ(rig->tlbs[1].estimate(large(0), {}), 9);
  EXPECT_EQ(rig->tlbs[1].estimate(large(1), {}), 109);
  EXPECT_TRUE(rig->l2.seen.empty());
  for (const auto& [name, value] : rig->context.counters.totals()) EXPECT_EQ(value, 0) << name;
}

TEST(Tlb, AnIdealOneTakesNoTime) {
  const auto rig = rig_with_pages({{"mmu.ideal", "true"}});
  EXPECT_EQ(time_of(*rig, large(0)), 0);
  EXPECT_EQ(rig->tlbs[0].estimate(large(1), {}), 0);
  EXPECT_EQ(rig->count("tlb.hits"), 1);
}

}  // namespace
}  // namespace heddle::test
