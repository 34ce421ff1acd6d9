#include "models/sampling/kernel_history.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace heddle::sampling {
namespace {

class History : public testing::Test {
 protected:
  /// Gives whether the launch was timed. Each work-group touches that many lines.
  bool run(std::uint32_t argument, std::uint64_t lines = 10, std::uint32_t groups = 64) {
    Launch launch{.arguments = std::vector<std::byte>(sizeof argument),
                  .occupancy = {.groups = 4, .warps = 32}};
    std::memcpy(launch.arguments.data(), &argument, sizeof argument);
    std::ranges::fill(launch.descriptor.group_count, 1);
    launch.descriptor.group_count[0] = groups;
    const bool is_timed = !history_.plan(launch, spare, shape_).likeness;

    const Reading done{{.effort = groups * (800 + effort_of_a_line * lines),
                        .lines = groups * lines,
                        .chains = groups * 100UL,
                        .longest_chain = 100,
                        .groups_ended = groups}};
    const Work work = Work::of_launch(launch, done, shape_);
    launch.last_cycle = work.size;
    Counts counts;
    if (is_timed) {
      history_.note(launch, done, work, work.effort, Sample{work, work.size, {}, sample_error});
    } else {
      history_.estimate(work, counts);
      history_.note(launch, done, work, 0, {});
    }
    return is_timed;
  }

  int timed_of(int launches, auto run_one) {
    int timed = 0;
    for (int index = 0; index < launches; ++index) timed += run_one(index) ? 1 : 0;
    return timed;
  }

  double spare = 0;
  double sample_error = 0;

 private:
  Config config_;
  const SmShape shape_{config_};
  KernelHistory history_;
};

TEST_F(History, TimesAFewInAHundredOfLaunchesThatRepeatOrCount) {
  EXPECT_TRUE(run(0));
  EXPECT_NEAR(timed_of(1000, [&](int) { return run(0); }), 35, 10);
  EXPECT_NEAR(timed_of(1000, [&](int step) { return run(step); }), 35, 10);
}

TEST_F(History, TimesALaunchWhoseSteadyArgumentOrGridHasChanged) {
  timed_of(10, [&](int) { return run(1); });
  EXPECT_TRUE(run(2, 200));
  EXPECT_FALSE(run(2, 200));
  EXPECT_TRUE(run(2, 200, 8));
}

TEST_F(History, TimesTheNextLaunchWhenOneHasSurprised) {
  timed_of(10, [&](int) { return run(1); });
  EXPECT_FALSE(run(1, 200));
  EXPECT_TRUE(run(1, 200));
}

TEST_F(History, BacksUpALongLaunchWhoseSampleIsUncertain) {
  const auto timed_with = [&](double error) {
    sample_error = error;
    return timed_of(10, [&](int) { return run(1, 10, 8000); });
  };
  spare = 1;
  EXPECT_EQ(timed_with(0.05), 10);
  EXPECT_LE(timed_with(0.005), 2);
}

}  // namespace
}  // namespace heddle::sampling
