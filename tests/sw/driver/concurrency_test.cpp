#include <deque>

#include "heddle/control/sharing_policy.hpp"
#include "tests/sw/driver/launch_log.hpp"

namespace heddle::test {
namespace {

/// A rig whose launches are queued first, and then waited for together.
struct Streams : RunningRig {
  using RunningRig::RunningRig;

  heddle_fence& queue(unsigned number, heddle_launch launch, const arguments& in = {}) {
    launch.stream = number;
    heddle_queue_launch(device, number, &launch, &in, &fences.emplace_back());
    return fences.back();
  }
  /// Gives the time that it took.
  double finish() {
    const std::uint64_t start = heddle_now_ns(device);
    EXPECT_EQ(heddle_finish(device), HEDDLE_OK);
    return heddle_now_ns(device) - start;
  }
  const Launch& of_stream(unsigned number) const {
    return *std::ranges::find(launches, number,
                              [](const Launch& each) { return each.descriptor.stream; });
  }

  std::deque<heddle_fence> fences;
  LaunchLog launches{*this};
};

class Concurrency : public testing::TestWithParam<Mode> {
 protected:
  Streams rig{{.mode = GetParam()}};
};
INSTANTIATE_TEST_SUITE_P(Driver, Concurrency, testing::Values(Mode::timed, Mode::fast));

TEST_P(Concurrency, FourSmallKernelsInFourQueuesTakeUnderFourTenthsOfTheirTimeInOne) {
  rig.expect_working();
  const heddle_launch launch = rig.describe("count_down", 1, 32);
  for (unsigned count = 0; count < 4; ++count) rig.queue(0, launch, {.value = 500});
  const double serial = rig.finish();
  for (unsigned queue = 0; queue < 4; ++queue) rig.queue(queue, launch, {.value = 500});
  EXPECT_LT(rig.finish(), 0.4 * serial);
}

TEST_P(Concurrency, KernelsInEveryQueueWaitForTheLastOnes) {
  const arguments in{rig.upload({0}), 1};
  for (unsigned queue = 0; queue + 1 < HEDDLE_QUEUES; ++queue) {
    rig.queue(queue, rig.describe("await_flag"), in);
  }
  // Long enough for a search for hangs.
  rig.queue(HEDDLE_QUEUES - 1, rig.describe("count_down"), {.value = 1500});
  rig.queue(HEDDLE_QUEUES - 1, rig.describe("number"), in);
  rig.finish();
  for (const heddle_fence& fence : rig.fences) EXPECT_EQ(fence.status, HEDDLE_OK);
}

TEST_P(Concurrency, KernelsThatAllSpinAreAllFoundHung) {
  const arguments in{rig.upload({0})};
  const heddle_fence& first = rig.queue(0, rig.describe("await_flag", 2), in);
  const heddle_fence& second = rig.queue(1, rig.describe("await_flag", 3), in);
  while (first.status == HEDDLE_PENDING && !heddle_only_spins(rig.device)) {
    heddle_poll(rig.device, 10'000);
  }
  rig.allocate(4);
  EXPECT_EQ(first.status, HEDDLE_PENDING);
  rig.finish();
  EXPECT_EQ(first.fault.kind, HEDDLE_FAULT_LIVELOCK);
  EXPECT_EQ(second.fault.kind, HEDDLE_FAULT_LIVELOCK);
  EXPECT_FALSE(heddle_only_spins(rig.device));
}

TEST_P(Concurrency, AFaultOrAWatchdogEndsOnlyItsOwnLaunch) {
  const arguments in{rig.upload({0}), 30000};
  const heddle_fence& sound = rig.queue(0, rig.describe("remember", 4, 32), in);
  const heddle_fence& faulty = rig.queue(1, rig.describe("number", 4), {8});
  heddle_set_watchdog(rig.device, 10'000);
  const heddle_fence& endless = rig.queue(2, rig.describe("linger", 4), {.value = UINT32_MAX});
  rig.finish();
  EXPECT_EQ(sound.status, HEDDLE_OK);
  EXPECT_EQ(faulty.fault.kind, HEDDLE_FAULT_STORE);
  EXPECT_EQ(endless.status, HEDDLE_ERROR_WATCHDOG);
  EXPECT_LT(std::max(faulty.ended_ns, endless.ended_ns), sound.ended_ns);
  EXPECT_THAT(rig.download(in.buffer, 1), testing::ElementsAre(0));
}

TEST_P(Concurrency, LaunchesWithStacksOfDifferentSizesKeepThemApart) {
  const std::uint64_t spoilt = rig.upload({0});
  const std::uint64_t before = heddle_allocated_bytes(rig.device);
  for (unsigned number = 0; number < 24; ++number) {
    heddle_launch launch = rig.describe("remember", 4, 64);
    launch.stack_bytes = 256 >> number * 5 % 7 % 3;
    rig.queue(number % 4, launch, {spoilt, 9000 + number});
  }
  rig.finish();
  EXPECT_THAT(rig.download(spoilt, 1), testing::ElementsAre(0));
  // At worst a buffer of each size for each queue, of 4,096 threads.
  EXPECT_LE(heddle_allocated_bytes(rig.device) - before, 4 * (256 + 128 + 64) * 4096);
}

TEST_P(Concurrency, AnUploadAndADownloadOverlap) {
  constexpr std::uint64_t bytes = 1 << 20;
  Words from(bytes / 4, 7);
  Words to(bytes / 4);
  const heddle_copy up{
      .destination = {rig.allocate(bytes)}, .source = {rig.pin(from)}, .bytes = bytes};
  const heddle_copy down{
      .destination = {rig.pin(to)}, .source = {rig.upload(from)}, .bytes = bytes};
  heddle_queue_copy(rig.device, 0, &up, nullptr);
  const double alone = rig.finish();
  heddle_queue_copy(rig.device, 0, &up, nullptr);
  heddle_queue_copy(rig.device, 1, &down, nullptr);
  EXPECT_LE(rig.finish(), 1.3 * alone);
  EXPECT_EQ(to, from);
}

/// Each of the four SMs holds one work-group. A launch of 16 that last `length` starts, and soon
/// after it one of 4 with a higher priority. Gives the rounds at whose ends those two end.
std::pair<int, int> rounds_under(const char* policy) {
  constexpr Cycle length = 20000;
  Streams rig({.settings = {{"dispatch.sharing", policy}, {"sm.groups", "1"}}});
  heddle_launch urgent = rig.describe("linger", 4);
  urgent.priority = 1;
  rig.queue(0, rig.describe("linger", 16), {.value = length});
  rig.queue(1, urgent, {.value = length});
  rig.finish();
  const Launch& first = rig.of_stream(0);
  const Launch& second = rig.of_stream(1);
  EXPECT_EQ(first.counters["dispatch.queued_cycles"], 0);
  // It arrived within the first round.
  const Cycle arrival = second.first_cycle - second.counters["dispatch.queued_cycles"];
  EXPECT_THAT(arrival - first.first_cycle,
              testing::AllOf(testing::Gt(400), testing::Lt(length / 2)));
  EXPECT_EQ(second.counters["dispatch.groups"], 4);
  const auto round = [&](const Launch& each) {
    return (each.last_cycle - first.first_cycle) / length;
  };
  return {round(first), round(second)};
}

TEST(Sharing, EachPolicyGivesTheRoundsThatFollowFromIt) {
  EXPECT_EQ(rounds_under("leftover"), std::pair(4, 5));
  EXPECT_EQ(rounds_under("even-split"), std::pair(5, 3));
  EXPECT_EQ(rounds_under("priority"), std::pair(5, 2));
}

TEST(Sharing, TheWatchdogLeavesOutTheWaitForRoom) {
  Streams rig({.settings = {{"sm.groups", "1"}}});
  rig.queue(0, rig.describe("linger", 4), {.value = 100000});
  heddle_set_watchdog(rig.device, 20'000);
  const heddle_fence& brief = rig.queue(1, rig.describe("linger"), {.value = 1000});
  const heddle_fence& endless = rig.queue(2, rig.describe("linger"), {.value = UINT32_MAX});
  rig.finish();
  EXPECT_EQ(brief.status, HEDDLE_OK);
  EXPECT_EQ(endless.status, HEDDLE_ERROR_WATCHDOG);
  EXPECT_NEAR(endless.ended_ns - endless.started_ns, 20'000, 1000);
}

struct OneAtATime : SharingPolicy {
  using SharingPolicy::SharingPolicy;
  std::optional<Choice> choose(std::span<const Candidate> candidates) override {
    if (std::ranges::any_of(candidates[0].resident, std::identity{})) return std::nullopt;
    return Choice{0, Sms().set(2)};
  }
};

struct Never : SharingPolicy {
  using SharingPolicy::SharingPolicy;
  std::optional<Choice> choose(std::span<const Candidate> /*candidates*/) override { return {}; }
};

void add_odd_sharing(PolicyRegistry& all) {
  all.add<OneAtATime>("one-at-a-time", "");
  all.add<Never>("never", "");
}

TEST(Sharing, APolicyMayDeclineAndChooseTheSms) {
  Streams rig(
      {.settings = {{"dispatch.sharing", "one-at-a-time"}}, .add_policies = add_odd_sharing});
  const std::uint64_t places = rig.upload(Words(5, 0));
  rig.run(rig.describe("where", 5), {places});
  EXPECT_EQ(rig.download(places, 5), Words(5, 3));
  rig.run(rig.describe("linger", 5), {.value = 3000});
  EXPECT_EQ((rig.launches[1].last_cycle - rig.launches[1].first_cycle) / 3000, 5);
  EXPECT_EQ(rig.messages, "");
}

TEST(Sharing, APolicyThatLeavesTheCardEmptyIsOverruled) {
  Streams rig({.settings = {{"dispatch.sharing", "never"}}, .add_policies = add_odd_sharing});
  rig.expect_working();
  EXPECT_EQ(rig.messages,
            "heddle/policy: dispatch.sharing chose no launch, though the SMs are empty\n");
}

}  // namespace
}  // namespace heddle::test
