#include "models/sampling/samples.hpp"

#include <gmock/gmock.h>

namespace heddle::sampling {
namespace {

/// Kinds run different code.
Work work_of_kind(unsigned kind, double size = 1000) {
  Work work{.effort = 2 * size, .size = size};
  work.mix.at(kind) = 1;
  return work;
}

TEST(Samples, ScaleTimeAndCountsToTheWork) {
  Samples samples;
  samples.add({work_of_kind(0), 1500, {10, 70}});
  Counts counts;
  const Samples::Guess guess = samples.guess(work_of_kind(0, 3000), &counts);
  EXPECT_DOUBLE_EQ(guess.cycles, 4500);
  EXPECT_EQ(guess.distance, 0);
  EXPECT_THAT(counts, testing::ElementsAre(30, 210));
}

TEST(Samples, GoByTheLatestOfTheSameKind) {
  Samples samples;
  for (const double cycles : {2000, 1000, 1000, 1000, 1000}) samples.add({work_of_kind(0), cycles});
  samples.add({work_of_kind(1), 5000});
  EXPECT_NEAR(samples.guess(work_of_kind(0)).cycles, 1000, 50);
  EXPECT_NEAR(samples.guess(work_of_kind(1)).cycles, 5000, 250);
}

TEST(Samples, MixTwoKindsForWorkThatLiesBetweenThem) {
  Samples samples;
  samples.add({work_of_kind(0), 1000});
  samples.add({work_of_kind(1), 6000});
  Work both = work_of_kind(0);
  both.mix[0] = 0.625;
  both.mix[1] = 0.375;
  EXPECT_NEAR(samples.guess(both).cycles, 0.625 * 1000 + 0.375 * 6000, 100);
}

TEST(Samples, CarryOnATrendButKeepCountsAmongThoseSeen) {
  const auto work_at = [](int step) {
    Work work = work_of_kind(0);
    work.latency_bound = 0.05 * step;
    return work;
  };
  Samples samples;
  for (int step = 0; step < 4; ++step) {
    samples.add({work_at(step), 1000.0 - 40 * step, {30.0 - 10 * step}});
  }
  Counts counts;
  // The last sample alone would say 880.
  EXPECT_NEAR(samples.guess(work_at(4), &counts).cycles, 840, 20);
  EXPECT_GE(counts.at(0), 0);
}

TEST(Samples, DropAStopgapOnlyForOneThatIsLikeIt) {
  Samples samples;
  samples.add({.work = work_of_kind(0), .cycles = 2000, .is_stopgap = true});
  samples.add({work_of_kind(1), 5000});
  EXPECT_NEAR(samples.guess(work_of_kind(0)).cycles, 2000, 10);
  samples.add({work_of_kind(0), 1000});
  EXPECT_NEAR(samples.guess(work_of_kind(0)).cycles, 1000, 10);
  EXPECT_LE(samples.noise(), 0.01);
}

TEST(Samples, KeepARareKindAmongManyOfAnother) {
  Samples samples;
  samples.add({work_of_kind(1), 5000});
  for (int index = 0; index < 500; ++index) samples.add({work_of_kind(0), 1000});
  EXPECT_NEAR(samples.guess(work_of_kind(1)).cycles, 5000, 1);
}

TEST(Samples, StateMoreErrorWhereTimesVaryOrNothingIsAlike) {
  Samples steady;
  Samples varying;
  for (int index = 0; index < 40; ++index) {
    steady.add({work_of_kind(0), 1000});
    varying.add({work_of_kind(0), index % 2 == 0 ? 900.0 : 1100.0});
  }
  EXPECT_LT(steady.guess(work_of_kind(0)).shared_error(), 0.001);
  EXPECT_NEAR(varying.noise(), 0.1, 0.025);
  EXPECT_GT(steady.guess(work_of_kind(1)).shared_error(), 0.1);
}

}  // namespace
}  // namespace heddle::sampling
