#include "sw/tools/report/time_shares.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <vector>

#include "sw/tools/report/time_verdict.hpp"

namespace heddle {
namespace {

using Activity = TimeShares::Activity;

TEST(Coverage, AgreesWithATableOfEveryNanosecond) {
  std::mt19937 random(1);
  std::vector<bool> covered(20'000);
  Coverage coverage;
  for (unsigned span = 0; span < 500; ++span) {
    const std::uint64_t start = random() % 19'000;
    const std::uint64_t end = start + random() % (span % 50 == 0 ? 1000 : 30);
    std::fill(covered.begin() + start, covered.begin() + end, true);
    coverage.add(start, end);
    ASSERT_EQ(coverage.total(), std::ranges::count(covered, true));
  }
}

TEST(Coverage, ALongSpanOverAHundredThousandShortOnesCountsOnce) {
  Coverage coverage;
  for (std::uint64_t span = 0; span < 100'000; ++span) coverage.add(10 * span, 10 * span + 3);
  EXPECT_EQ(coverage.total(), 300'000);
  coverage.add(250'000, 1'000'000);
  EXPECT_NEAR(coverage.total(), 75'000 + 750'000, 10);
}

TEST(TimeShares, GivesEachMomentToOneActivity) {
  TimeShares time;
  time.add(Activity::copy, 0, 300);
  time.add(Activity::copy, 100, 150);
  time.add(Activity::launching, 150, 50);
  time.add(Activity::fault, 400, 100);
  time.add(Activity::kernel, 200, 400);
  time.add(Activity::kernel, 300, 400);
  time.add(Activity::prefetch, 600, 250);
  time.add(Activity::launching, 900, 50);
  time.add(Activity::kernel, 950, 100);
  const json::object expected{{"busy_ns", 1000},     {"kernels_ns", 500},  {"copies_ns", 200},
                              {"migration_ns", 250}, {"launching_ns", 50}, {"overlapped_ns", 650}};
  EXPECT_EQ(time.to_json(), expected);
  EXPECT_EQ(time_verdict({{"time", expected}}),
            "Kernels dominate: copies take 200 ns (20%), migration 250 ns (25%), kernels 500 ns "
            "(50%) and launching them 50 ns (5%). Another 650 ns of work runs beside those.");
}

TEST(TimeShares, ThePrintedSharesAddUp) {
  TimeShares time;
  time.add(Activity::copy, 0, 100);
  time.add(Activity::fault, 100, 101);
  time.add(Activity::kernel, 300, 100);
  EXPECT_THAT(time_verdict({{"time", time.to_json()}}),
              testing::MatchesRegex("Migration dominates.*33%.*34%.*33%.*\\(0%\\)."));
}

}  // namespace
}  // namespace heddle
