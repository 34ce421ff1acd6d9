#include "heddle/support/counters.hpp"

#include <gtest/gtest.h>

namespace heddle {
namespace {

struct Counting : testing::Test {
  Counters counters;
  Counter left{counters, "steps", "", ""}, right{counters, "steps", "", ""};
  Counter falls{counters, "falls", "", ""};
  Tally first, second;
};

TEST_F(Counting, EachLaunchGetsWhatWasChargedToIt) {
  counters.open(1, first);
  counters.open(257, second);  // these two are looked up in one place
  left += 100;
  {
    const Charge outer(counters, 1);
    left += 1;
    {
      const Charge inner(counters, 257);
      ++falls;
      right.add_for(1, 2);
    }
    right += 4;
  }
  ++falls;
  counters.settle();

  EXPECT_EQ(first["steps"], 7);
  EXPECT_EQ(first["falls"], 0);
  EXPECT_EQ(second.values(), (std::vector<std::uint64_t>{1, 0}));
  EXPECT_THROW(first["strides"], std::out_of_range);
  EXPECT_EQ(counters.totals(), (CounterValues{{"falls", 2}, {"steps", 107}}));
  EXPECT_EQ(right.value(), 107);
}

TEST_F(Counting, WhatComesAfterALaunchsEndIsOnlyInTheTotals) {
  counters.open(256, first);
  left.add_for(256, 1);
  counters.close(256);
  left.add_for(no_launch, 10);
  counters.open(2, second);
  left.add_for(256, 100);
  left.add_for(2, 1000);
  counters.close(2);

  EXPECT_EQ(first["steps"], 1);
  EXPECT_EQ(second["steps"], 1000);
  EXPECT_EQ(counters.total("steps"), 1111);
}

TEST_F(Counting, RefusesMoreLaunchesThanItHasAccounts) {
  std::vector<Tally> tallies(Counters::accounts);
  for (Payer launch = 1; launch < Counters::accounts; ++launch) {
    counters.open(launch, tallies[launch]);
  }
  EXPECT_THROW(counters.open(1000, first), std::length_error);
  counters.close(7);
  counters.open(1000, first);
  EXPECT_TRUE(counters.is_open(1000));
  EXPECT_FALSE(counters.is_open(7));
}

}  // namespace
}  // namespace heddle
