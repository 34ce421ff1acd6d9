#include <numeric>
#include <random>

#include "tests/sw/driver/paged_rig.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;
using testing::Pair;

constexpr std::uint64_t small_page = 4096;
constexpr std::uint64_t large_page = 2 << 20;

std::uint64_t entry_for(std::uint64_t target, std::uint64_t flags) {
  return target >> 12 << 10 | flags;
}

/// What translation adds to each step of a pointer chase through so many pages.
double cost_of_chase(Rig::Setup setup, unsigned pages, unsigned page_bytes) {
  const auto lap_with = [&](const char* ideal) {
    setup.settings["mmu.ideal"] = ideal;
    setup.settings["vram.mb"] = "4096";
    PagedRig rig(setup);
    const std::uint64_t ring = rig.allocate(std::uint64_t{pages} * page_bytes);
    EXPECT_EQ(rig.run(rig.describe("chase"), {ring, pages, page_bytes}).status, HEDDLE_OK);
    return 1.0 * rig.download(ring, 1)[0];
  };
  return (lap_with("false") - lap_with("true")) / pages;
}

TEST(Pages, APointerChaseShowsTheReachOfBothTlbs) {
  // A walk reads one entry: across the crossbar both ways, and from L2.
  constexpr unsigned shared_hit = 9;
  constexpr unsigned walk = 2 * 40 + 118;
  for (const auto& [large, bytes] : {std::pair{"true", large_page}, {"false", small_page}}) {
    const Rig::Setup setup{{{"mmu.large_pages", large}}};
    EXPECT_EQ(cost_of_chase(setup, 16, bytes), 0);
    EXPECT_EQ(cost_of_chase(setup, 17, bytes), shared_hit);
    EXPECT_EQ(cost_of_chase(setup, 1024, bytes), shared_hit);
    // One page more than its 16 ways in each of the 64 sets.
    EXPECT_NEAR(cost_of_chase(setup, 1024 + 64, bytes), shared_hit + walk, 1);
  }
}

TEST(Pages, FastModeEstimatesTheSameCosts) {
  const Rig::Setup setup{.settings = {{"shared_tlb.entries", "64"}, {"l1.kb", "0"}},
                         .mode = Mode::fast};
  EXPECT_EQ(cost_of_chase(setup, 16, large_page), 0);
  EXPECT_NEAR(cost_of_chase(setup, 64, large_page), 9, 0.5);
  EXPECT_NEAR(cost_of_chase(setup, 68, large_page), 9 + 2 * 40 + 118, 2);
}

TEST(Pages, TlbsStayWarmFromACopyToALaunchAndFromThatToTheNext) {
  PagedRig rig;
  heddle_launch number = rig.describe("number", 1, 32);
  number.stack_bytes = 0;
  const std::uint64_t buffer = rig.upload(Words(32));
  const std::uint64_t walks = rig.count("mmu.walks");
  for (const unsigned launch : {1, 2}) {
    rig.run(number, {buffer});
    EXPECT_EQ(rig.count("tlb.hits") + rig.count("tlb.misses"), launch);
  }
  EXPECT_LE(rig.count("tlb.misses"), 2) << "one for each SM";
  EXPECT_EQ(rig.count("mmu.walks"), walks);
}

TEST(Pages, TheTablesInVramMapJustThePagesOfLiveBuffers) {
  for (const auto& [large, page] : {std::pair{"true", large_page}, {"false", small_page}}) {
    PagedRig rig({{{"vram.mb", "128"}, {"mmu.large_pages", large}}, {}, Mode::fast});
    std::mt19937 random(3);
    std::map<std::uint64_t, std::uint64_t> live;
    std::vector<std::uint64_t> probes;
    for (unsigned step = 0; step < 150; ++step) {
      const std::uint64_t bytes = 1 + random() % (2 << random() % 24);
      const auto view = random() % 2 == 0 ? HEDDLE_VIEW_PROGRAM : HEDDLE_VIEW_HEAP;
      std::uint64_t address = 0;
      if (random() % 5 < 2 && !live.empty()) {
        const auto freed = live.extract(std::next(live.begin(), random() % live.size()));
        ASSERT_EQ(heddle_free(rig.device, freed.key()), HEDDLE_OK);
      } else if (heddle_allocate_in(rig.device, view, bytes, &address) == HEDDLE_OK) {
        live[address] = bytes;
        probes.insert(probes.end(), {address, address + bytes / 2, address + bytes - 1});
      }
    }
    if (page == small_page) {
      ASSERT_EQ(heddle_reset(rig.device), HEDDLE_OK);
    }
    for (const std::uint64_t probe : probes) {
      const std::uint64_t first = probe & -page;
      const bool is_used = std::ranges::any_of(live, [&](const auto& buffer) {
        return buffer.first < first + page && buffer.first + buffer.second > first;
      });
      const auto [entry, bytes] = rig.leaf_of(probe);
      EXPECT_EQ(entry, is_used ? entry_for(HEDDLE_VRAM_OFFSET(first), 0b111) : 0);
      EXPECT_TRUE(!is_used || bytes == page);
    }
    for (const auto& [address, bytes] : live) heddle_free(rig.device, address);
    rig.allocate(127 << 20);
  }
}

TEST(Pages, AllocationIsQuick) {
  PagedRig rig({.settings = {{"vram.mb", "24576"}}});
  const auto microseconds_for = [&](unsigned buffers, std::uint64_t bytes) {
    const std::uint64_t start = heddle_now_ns(rig.device);
    for (unsigned buffer = 0; buffer < buffers; ++buffer) rig.allocate(bytes);
    return (heddle_now_ns(rig.device) - start) / 1000;
  };
  // A command takes 5 us, and small buffers need but one.
  EXPECT_LT(microseconds_for(1000, 100), 1000 * 6);
  EXPECT_LT(microseconds_for(1, 23ULL << 30), 100);
  rig.expect_working();
}

TEST(Pages, OnlyAModulesVariablesAreWritable) {
  PagedRig rig;
  const std::uint64_t variables = rig.symbol("variables");
  EXPECT_EQ(rig.leaf_of(rig.module.base).first & 0b1111, 0b1011);
  EXPECT_EQ(rig.leaf_of(variables + 5000).first & 0b0111, 0b0111);
  EXPECT_EQ(rig.run(rig.describe("store_byte"), {variables + 11999}).status, HEDDLE_OK);
  for (const std::uint64_t address : {rig.module.base, rig.module.code, variables + 12000}) {
    EXPECT_EQ(rig.run(rig.describe("store_byte"), {address}).fault.kind, HEDDLE_FAULT_STORE);
    EXPECT_THAT(rig.faults.back().detail, HasSubstr("read-only"));
  }
}

TEST(Pages, ALoadWithNoPageWarnsInTheCardsOwnVramAndFaultsElsewhere) {
  PagedRig rig;
  rig.run(rig.describe("load_word"), {rig.module.code});  // makes the stacks
  const std::uint64_t freed = rig.upload(Words(1, 77));
  heddle_free(rig.device, freed);
  EXPECT_EQ(rig.run(rig.describe("load_word"), {freed}).status, HEDDLE_OK);
  EXPECT_EQ(rig.faults.back().kind, HEDDLE_FAULT_STRAY_LOAD);
  EXPECT_EQ(rig.download(rig.symbol("variables"), 1)[0], 0);
  EXPECT_EQ(rig.run({.destination = {freed}, .source = {rig.module.code}, .bytes = 4}).status,
            HEDDLE_ERROR_DMA);

  // The zeros must not outlast the next mapping.
  ASSERT_EQ(rig.upload(Words(1, 78)), freed);
  rig.run(rig.describe("load_word"), {freed});
  EXPECT_EQ(rig.download(rig.symbol("variables"), 1)[0], 78);

  EXPECT_EQ(rig.run(rig.describe("load_word"), {freed + 3 * HEDDLE_CARD_BYTES}).fault.kind,
            HEDDLE_FAULT_LOAD);
  EXPECT_THAT(rig.faults.back().detail, HasSubstr("card 3's"));
}

TEST(Pages, LargePagesSplitAndJoin) {
  PagedRig rig;
  std::uint64_t frame = 0;
  ASSERT_EQ(heddle_take_frames(rig.device, large_page, &frame), HEDDLE_OK);
  const auto commit = [&] { ASSERT_EQ(heddle_commit_pages(rig.device), HEDDLE_OK); };
  heddle_map_pages(rig.device, managed, large_page, frame, HEDDLE_PTE_WRITE);
  commit();
  EXPECT_THAT(rig.leaf_of(managed + 9999), Pair(entry_for(frame, 0b111), large_page));
  heddle_unmap_pages(rig.device, managed + small_page, small_page);
  commit();
  EXPECT_THAT(rig.leaf_of(managed + 4096), Pair(0, small_page));
  EXPECT_THAT(rig.leaf_of(managed + 9999), Pair(entry_for(frame + 8192, 0b111), small_page));
  heddle_map_pages(rig.device, managed, large_page, frame, 0);
  commit();
  EXPECT_THAT(rig.leaf_of(managed + 4096), Pair(entry_for(frame, 0b011), large_page));
  heddle_unmap_pages(rig.device, managed, large_page);
  commit();
  EXPECT_THAT(rig.leaf_of(managed), Pair(0, 1ULL << 39)) << "empty tables go";
}

TEST(Pages, CopiesAndDebuggersFollowScatteredPages) {
  PagedRig rig;
  Words on_host(2048);
  auto* const host_page = reinterpret_cast<std::uint32_t*>(
      (reinterpret_cast<std::uintptr_t>(on_host.data()) + small_page - 1) & -small_page);
  std::uint64_t pinned = 0;
  std::uint64_t frame = 0;
  ASSERT_EQ(heddle_pin(rig.device, host_page, small_page, &pinned), HEDDLE_OK);
  ASSERT_EQ(heddle_take_frames(rig.device, 2 * small_page, &frame), HEDDLE_OK);
  heddle_map_pages(rig.device, managed, small_page, frame + small_page, HEDDLE_PTE_WRITE);
  heddle_map_pages(rig.device, managed + small_page, small_page, HEDDLE_BUS_ADDRESS(pinned),
                   HEDDLE_PTE_WRITE | HEDDLE_PTE_BUS);
  heddle_map_pages(rig.device, managed + 2 * small_page, small_page, frame, HEDDLE_PTE_WRITE);
  heddle_commit_pages(rig.device);

  Words words(2048);
  std::iota(words.begin(), words.end(), 1);
  ASSERT_EQ(heddle_write(rig.device, managed + 2048, words.data(), 8192), HEDDLE_OK);
  EXPECT_EQ(rig.download(HEDDLE_PHYSICAL_BASE + frame + small_page + 2048, 1)[0], 1);
  EXPECT_EQ(host_page[0], 513);
  EXPECT_EQ(rig.download(HEDDLE_PHYSICAL_BASE + frame, 1)[0], 1537);
  EXPECT_EQ(rig.download(managed + 2048, 2048), words);

  Words seen(2048);
  const std::span bytes = std::as_writable_bytes(std::span(seen));
  EXPECT_TRUE(rig.card().debug_access(tlm::TLM_READ_COMMAND, managed + 2048, bytes));
  EXPECT_EQ(seen, words);
  EXPECT_FALSE(rig.card().debug_access(tlm::TLM_READ_COMMAND, managed + 8192, bytes));
}

}  // namespace
}  // namespace heddle::test
