#include "models/sampling/work.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace heddle::sampling {
namespace {

/// Four SMs with four schedulers each.
class WorkTest : public testing::Test {
 protected:
  Config config;
  const SmShape shape{config};
};

TEST_F(WorkTest, AStretchIsSizedByItsIssueSlotsAndItsChains) {
  // Eight work-groups stay for 100 cycles, and each gets 80 further.
  const Reading end{{.effort = 2400, .lines = 300, .chains = 640, .group_cycles = 800}, {}, 100};
  const Work work = Work::between({}, end, shape);
  const double issue = cycles_of_a_slot * 2400 / 16;
  const double latency = cycles_of_a_chain * 80;
  EXPECT_DOUBLE_EQ(work.size, std::hypot(issue, latency));
  EXPECT_DOUBLE_EQ(work.latency_bound, latency / (issue + latency));
  EXPECT_DOUBLE_EQ(work.lines, 0.25);
}

TEST_F(WorkTest, MoreOfTheSameIsAlikeButOtherCodeOrAccessesAreNot) {
  const auto stretch = [&](std::uint64_t times, std::uint64_t lines, const Mix& mix) {
    const Progress progress{.effort = 2400 * times,
                            .lines = lines * times,
                            .chains = 640 * times,
                            .group_cycles = 800 * times};
    return Work::between({}, {progress, mix, 100 * times}, shape);
  };
  const Work first = stretch(1, 300, {10, 30});
  EXPECT_NEAR(distance(first, stretch(7, 300, {70, 210})), 0, 1e-12);
  EXPECT_NEAR(distance(first, stretch(1, 300, {30, 10})), 0.4, 1e-12);
  EXPECT_GT(distance(first, stretch(1, 600, {10, 30})), 0.25);
}

TEST_F(WorkTest, AStretchOnFewerSmsIsUnlike) {
  const auto on = [&](std::uint64_t groups) {
    const Progress progress{
        .effort = 600 * groups, .chains = 80 * groups, .group_cycles = 100 * groups};
    return Work::between({}, {progress, {}, 100}, shape);
  };
  EXPECT_DOUBLE_EQ(on(1).size, on(3).size);
  EXPECT_NEAR(distance(on(1), on(3)), 0.4, 1e-12);
}

}  // namespace
}  // namespace heddle::sampling
