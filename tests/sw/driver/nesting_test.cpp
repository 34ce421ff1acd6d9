#include "heddle/device/runtime.h"
#include "tests/sw/driver/launch_log.hpp"

namespace heddle::test {
namespace {

class Nesting : public testing::TestWithParam<Mode> {
 protected:
  heddle_status run(const char* kernel, const arguments& in) {
    heddle_launch launch = rig.describe(kernel);
    launch.stack_bytes = 256;
    launch.runtime = block;
    heddle_write(rig.device, block, &runtime, sizeof runtime);
    launches.clear();
    fence = rig.run(launch, in);
    return fence.status;
  }

  static constexpr std::uint32_t capacity = 320;
  static constexpr std::uint32_t record_bytes = sizeof(heddle_nested_launch) + sizeof(arguments);

  RunningRig rig{{.mode = GetParam()}};
  LaunchLog launches{rig};
  const heddle_runtime runtime{
      .launches = {.records = rig.allocate(capacity * record_bytes),
                   .capacity = capacity,
                   .spares = rig.allocate(capacity * 4),
                   .links = rig.allocate(capacity * HEDDLE_LAUNCH_LINK_BYTES),
                   .record_bytes = record_bytes}};
  const std::uint64_t block = rig.allocate(sizeof runtime);
  heddle_fence fence{};
};
INSTANTIATE_TEST_SUITE_P(Firmware, Nesting, testing::Values(Mode::timed, Mode::fast));

TEST_P(Nesting, AStreamWaitsForWholeSubtreesAndATailForItsSiblings) {
  for (unsigned repeat = 0; repeat < 2; ++repeat) {
    const std::uint64_t log = rig.upload(Words(8, 0));
    EXPECT_EQ(run("tree", {log, 1, 2}), HEDDLE_OK);
    // Each entry is a path through the tree, and then the depth.
    EXPECT_THAT(rig.download(log, 8),
                testing::ElementsAre(7, 10, 111, 1112, 1122, 121, 1222, 1212));
  }
}

TEST_P(Nesting, TooDeepATreeEndsItsCommand) {
  const std::uint64_t log = rig.upload(Words(64, 0));
  EXPECT_EQ(run("tree", {log, 1, HEDDLE_MAX_LAUNCH_DEPTH + 1}), HEDDLE_ERROR_NESTING);
  EXPECT_THAT(rig.download(log, 1), testing::ElementsAre(HEDDLE_MAX_LAUNCH_DEPTH + 1));
  rig.expect_working();
}

TEST_P(Nesting, ChildrenRunBesideTheirParentAndRecordsAreUsedAgain) {
  constexpr std::uint32_t children = 2 * capacity + 7;
  const std::uint64_t count = rig.upload({0});
  ASSERT_EQ(run("brood", {count, children, 5}), HEDDLE_OK);
  EXPECT_THAT(rig.download(count, 1), testing::ElementsAre(children));
  EXPECT_EQ(launches.size(), 1 + children);
  EXPECT_EQ(rig.messages, "");
}

TEST_P(Nesting, OnlyChildrenWithoutAnOrderOverlap) {
  constexpr std::uint32_t cycles = 40000;
  for (const std::uint32_t order : {HEDDLE_ORDER_STREAM, HEDDLE_ORDER_TAIL, HEDDLE_ORDER_NONE}) {
    ASSERT_EQ(run("twins", {0, cycles, order}), HEDDLE_OK);
    ASSERT_EQ(launches.size(), 3);
    EXPECT_EQ(launches[2].first_cycle < launches[1].last_cycle, order == HEDDLE_ORDER_NONE);
    const double sm_ghz = heddle_limits(rig.device)->sm_clock_khz / 1e6;
    EXPECT_NEAR((fence.ended_ns - fence.started_ns) * sm_ghz,
                launches[2].last_cycle - launches[0].first_cycle, 5);
  }
}

TEST_P(Nesting, TheWatchdogEndsAWholeTree) {
  heddle_set_watchdog(rig.device, 50'000);
  EXPECT_EQ(run("twins", {0, UINT32_MAX, HEDDLE_ORDER_NONE}), HEDDLE_ERROR_WATCHDOG);
  EXPECT_EQ(launches.size(), 3);
  EXPECT_TRUE(rig.falls_idle());
  rig.expect_working();
}

}  // namespace
}  // namespace heddle::test
