#include <functional>
#include <numeric>

#include "tests/sw/driver/paged_rig.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint64_t page_bytes = 4096;
constexpr unsigned page_words = 1024;
constexpr unsigned pages = 8;

/// Eight managed pages of counting words, and the simplest pager: it uploads each at its fault.
struct PageFaults : testing::TestWithParam<Mode> {
  struct alignas(page_bytes) Home {
    std::array<std::uint32_t, pages * page_words> words;
  };

  PagedRig rig{{.settings = {{"vram.mb", "16"}}, .mode = GetParam()}};
  heddle_device* const device = rig.device;
  const std::unique_ptr<Home> home = std::make_unique<Home>();
  std::uint64_t frames = 0;
  std::vector<std::vector<std::uint64_t>> batches;
  std::function<void()> before_serving = [] {};

  PageFaults() {
    std::iota(home->words.begin(), home->words.end(), 0);
    EXPECT_EQ(heddle_take_frames(device, HEDDLE_LARGE_PAGE_BYTES, &frames), HEDDLE_OK);
    EXPECT_EQ(heddle_add_bounds(device, managed, sizeof(Home)), HEDDLE_OK);
    const heddle_pager pager{
        .context = this,
        .serve = [](void* self, heddle_device*, const std::uint64_t* faults,
                    unsigned count) { static_cast<PageFaults*>(self)->serve({faults, count}); },
        .make_room =
            [](void* self, heddle_device* device, std::uint64_t) {
              const std::uint64_t frames = std::exchange(static_cast<PageFaults*>(self)->frames, 0);
              if (frames != 0) heddle_return_frames(device, frames);
              return frames != 0;
            }};
    heddle_set_pager(device, &pager);
  }

  void serve(std::span<const std::uint64_t> faults) {
    std::vector<std::uint64_t> batch;
    for (const std::uint64_t fault : faults) batch.push_back(fault - managed);
    batches.push_back(batch);
    before_serving();
    for (const std::uint64_t fault : batch) {
      const std::uint64_t offset = fault & -page_bytes;
      if (offset >= sizeof(Home)) {
        heddle_cancel_fault(device, managed + offset);
        continue;
      }
      heddle_write(device, HEDDLE_PHYSICAL_BASE + frames + offset, &home->words[offset / 4],
                   page_bytes);
      heddle_map_pages(device, managed + offset, page_bytes, frames + offset, HEDDLE_PTE_WRITE);
    }
  }

  void map_home() {
    std::uint64_t pinned = 0;
    ASSERT_EQ(heddle_pin(device, home.get(), sizeof(Home), &pinned), HEDDLE_OK);
    heddle_map_pages(device, managed, sizeof(Home), HEDDLE_BUS_ADDRESS(pinned),
                     HEDDLE_PTE_BUS | HEDDLE_PTE_WRITE);
    ASSERT_EQ(heddle_commit_pages(device), HEDDLE_OK);
  }

  /// By a queue's copy, which can fault.
  Words read_all() {
    Words words(pages * page_words);
    const heddle_copy copy{
        .destination = {rig.pin(words)}, .source = {managed}, .bytes = sizeof(Home)};
    EXPECT_EQ(rig.run(copy).status, HEDDLE_OK);
    return words;
  }
  static Words counting_from(std::uint32_t first) {
    Words words(pages * page_words);
    std::iota(words.begin(), words.end(), first);
    return words;
  }
  heddle_launch increase_all() const { return rig.describe("increase", pages * 4, 256); }
};

INSTANTIATE_TEST_SUITE_P(BothModes, PageFaults, testing::Values(Mode::timed, Mode::fast));

TEST_P(PageFaults, AKernelsFaultsReachTheDriverOnceForEachPage) {
  EXPECT_EQ(rig.run(increase_all(), {managed, 5, 1}).status, HEDDLE_OK);
  EXPECT_EQ(read_all(), counting_from(5));
  EXPECT_EQ(rig.count("mmu.reported_faults"), pages);
  EXPECT_EQ(rig.count("mmu.replays"), batches.size());
  EXPECT_GT(batches.at(0).size(), 1);
  EXPECT_EQ(rig.count("stall.page_fault") > rig.count("sm.issue_slots") / 2,
            GetParam() == Mode::timed);
  EXPECT_EQ(rig.messages, "");
}

TEST_P(PageFaults, CopiesAndFillsWaitForTheirPages) {
  const std::uint32_t pattern = 7;
  const heddle_fill fill{managed + 4092, 8, &pattern, 4};
  heddle_queue_fill(device, 0, &fill, nullptr);
  Words expected = counting_from(0);
  expected[1023] = expected[1024] = pattern;
  EXPECT_EQ(read_all(), expected);
  constexpr std::uint64_t write = HEDDLE_PAGE_FAULT_ENGINE | HEDDLE_PAGE_FAULT_WRITE;
  ASSERT_EQ(batches.size(), 3);
  EXPECT_THAT(batches[0], ElementsAre(write));
  EXPECT_THAT(batches[1], ElementsAre(page_bytes | write));
  EXPECT_EQ(batches[2].size(), pages - 2);
}

TEST_P(PageFaults, AWriteToAReadOnlyPageFaults) {
  read_all();
  heddle_map_pages(device, managed, page_bytes, frames, 0);
  heddle_commit_pages(device);
  batches.clear();
  rig.run(rig.describe("load_word"), {managed});
  EXPECT_TRUE(batches.empty());
  EXPECT_EQ(rig.run(rig.describe("store_byte"), {managed + 1}).status, HEDDLE_OK);
  EXPECT_THAT(batches, ElementsAre(ElementsAre(HEDDLE_PAGE_FAULT_WRITE)));
  EXPECT_EQ(read_all()[0], 256);
}

TEST_P(PageFaults, ACancellationEndsOnlyWhatWaitsForThatPage) {
  const std::uint64_t beyond = managed + sizeof(Home) + 8;
  const heddle_launch wild = rig.describe("load_word");
  const arguments in{beyond};
  const heddle_copy copy{.destination = {rig.allocate(4)}, .source = {beyond}, .bytes = 4};
  heddle_fence launched;
  heddle_fence copied;
  heddle_queue_launch(device, 1, &wild, &in, &launched);
  heddle_queue_copy(device, 2, &copy, &copied);
  EXPECT_EQ(rig.run(increase_all(), {managed, 5, 1}).status, HEDDLE_OK);
  heddle_finish(device);
  EXPECT_EQ(copied.status, HEDDLE_ERROR_DMA);
  EXPECT_EQ(launched.fault.kind, HEDDLE_FAULT_LOAD);
  EXPECT_EQ(launched.fault.address, beyond);
  EXPECT_LT(launched.fault.pc - wild.entry, 32);
  EXPECT_EQ(read_all(), counting_from(5));
}

TEST_P(PageFaults, WithNoPagerEveryFaultIsFatal) {
  heddle_set_pager(device, nullptr);
  EXPECT_EQ(rig.run(increase_all(), {managed, 5, 1}).fault.kind, HEDDLE_FAULT_LOAD);
  std::uint32_t word = 0;
  EXPECT_EQ(heddle_read(device, &word, managed, 4), HEDDLE_ERROR_DMA);
  rig.expect_working();
  EXPECT_TRUE(rig.falls_idle());
}

TEST_P(PageFaults, ASlowDriverIsNeitherAHangNorATimeOut) {
  before_serving = [&] {
    const std::uint64_t until = heddle_now_ns(device) + (batches.size() == 1 ? 80'000'000 : 0);
    while (heddle_now_ns(device) < until) rig.wait_for_interrupt();
  };
  EXPECT_EQ(rig.run(increase_all(), {managed, 5, 1}).status, HEDDLE_OK);
  EXPECT_EQ(read_all(), counting_from(5));
  EXPECT_EQ(rig.messages, "");
}

TEST_P(PageFaults, FaultsThatNeverReachTheDriverAreATimeOut) {
  heddle_write_register(device, HEDDLE_REG_PAGE_FAULT_BASE, 0);
  EXPECT_EQ(rig.run(increase_all(), {managed, 5, 1}).status, HEDDLE_ERROR_TIMEOUT);
  EXPECT_THAT(rig.messages, HasSubstr("cannot write page faults"));
  ASSERT_EQ(heddle_reset(device), HEDDLE_OK);
  EXPECT_EQ(read_all(), counting_from(0));
}

TEST_P(PageFaults, TheWatchdogTakesAParkedLaunchAway) {
  before_serving = [&] { rig.wait_for_interrupt(); };
  heddle_set_watchdog(device, 20'000);
  EXPECT_EQ(rig.run(increase_all(), {managed, 5, 1}).status, HEDDLE_ERROR_WATCHDOG);
  heddle_set_watchdog(device, 0);
  EXPECT_EQ(read_all(), counting_from(0));
  rig.expect_working();
}

TEST_P(PageFaults, AResetDropsWhatWaitsAndKeepsPagesAndBounds) {
  rig.run(rig.describe("store_byte"), {managed});
  const heddle_launch launch = rig.describe("increase", 4, 256);
  const arguments in{managed + page_bytes, 5, 1};
  const heddle_copy copy{.destination = {rig.allocate(8)}, .source = {managed + 9999}, .bytes = 8};
  heddle_fence launched;
  heddle_fence copied;
  heddle_queue_launch(device, 1, &launch, &in, &launched);
  heddle_queue_copy(device, 2, &copy, &copied);
  heddle_flush(device);
  while (rig.wait_for_interrupt()) continue;
  ASSERT_NE(heddle_read_register(device, HEDDLE_REG_STATUS) & HEDDLE_STATUS_PAGE_FAULTS, 0);

  ASSERT_EQ(heddle_reset(device), HEDDLE_OK);
  EXPECT_EQ(launched.status, HEDDLE_ERROR_RESET);
  EXPECT_EQ(copied.status, HEDDLE_ERROR_RESET);
  EXPECT_EQ(heddle_read_register(device, HEDDLE_REG_MISUSE), 0);
  EXPECT_EQ(rig.run(increase_all(), {managed, 5, 1}).status, HEDDLE_OK);
  Words expected = counting_from(5);
  expected[0] = 6;
  EXPECT_EQ(read_all(), expected);
  EXPECT_EQ(rig.messages, "");
}

TEST_P(PageFaults, AtomicsAreRightWhileTheirPageMovesFromTheBusToVram) {
  constexpr unsigned threads = 256;
  constexpr unsigned rounds = 12;
  map_home();
  const heddle_launch launch = rig.describe("contend", 4, threads / 4);
  const arguments in{managed, rounds};
  heddle_fence fence;
  heddle_queue_launch(device, 0, &launch, &in, &fence);
  while (home->words[0] < threads && fence.status == HEDDLE_PENDING) heddle_poll(device, 500);
  heddle_unmap_pages(device, managed, sizeof(Home));
  heddle_commit_pages(device);
  const Home at_commit = *home;
  ASSERT_EQ(heddle_wait(device, &fence), HEDDLE_OK);
  EXPECT_EQ(home->words, at_commit.words);
  EXPECT_FALSE(batches.empty());

  Words expected = counting_from(0);
  expected[0] = threads * rounds;
  expected[2] = threads + rounds - 2;
  for (unsigned step = 0; step < threads * rounds; ++step) {
    expected[1] ^= step / rounds * 2654435761U + step % rounds;
  }
  EXPECT_EQ(read_all(), expected);
}

TEST_P(PageFaults, ABufferThatDoesNotFitTakesThePagersFrames) {
  std::uint64_t address = 0;
  EXPECT_EQ(heddle_allocate(device, 17 << 20, &address), HEDDLE_ERROR_DEVICE_MEMORY);
  EXPECT_NE(frames, 0) << "that could not have helped";
  EXPECT_EQ(heddle_allocate(device, 15 << 20, &address), HEDDLE_OK);
  EXPECT_EQ(frames, 0);
}

}  // namespace
}  // namespace heddle::test
