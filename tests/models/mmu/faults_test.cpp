#include <gmock/gmock.h>

#include "tests/models/mmu/rig.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;

struct Faults : testing::Test, Paging::Client {
  const std::unique_ptr<MmuRig> rig = MmuRig::make({{"mmu.fault_buffer", "3"}});
  Mmu& mmu = rig->mmu;
  std::vector<double> reports;
  unsigned invalidations = 0;
  std::vector<std::string> heard;

  Faults() {
    mmu.attach(*this);
    mmu.report_to(
        {[this] { reports.push_back(MmuRig::ns(present_ticks())); }, [this] { ++invalidations; }});
  }
  void shot_down(std::uint64_t first, std::uint64_t last) override {
    heard.push_back(std::to_string(first) + " to " + std::to_string(last));
  }
  void replayed() override { heard.emplace_back("replay"); }
  void cancelled(std::uint64_t page) override { heard.push_back("cancel " + std::to_string(page)); }

  std::vector<std::uint64_t> batch() {
    std::vector<std::uint64_t> faults;
    for (; mmu.fault() != 0; mmu.pass_fault()) faults.push_back(mmu.fault() - managed);
    return faults;
  }
};

TEST_F(Faults, ABatchHasEachPageOnceAndIsReportedOnce) {
  mmu.raise_fault(managed + 0x2008, 0);
  sc_core::sc_start(600, sc_core::SC_NS);
  mmu.raise_fault(managed + 0x1000, HEDDLE_PAGE_FAULT_ENGINE);
  mmu.raise_fault(managed + 0x2FFF, HEDDLE_PAGE_FAULT_WRITE);
  sc_core::sc_start();
  EXPECT_THAT(batch(), ElementsAre(0x2001, 0x1004));
  mmu.raise_fault(managed + 0x7000, 0);
  sc_core::sc_start(1, sc_core::SC_MS);
  EXPECT_THAT(reports, ElementsAre(1000));
  EXPECT_EQ(rig->count("mmu.faults"), 4);
  EXPECT_EQ(rig->count("mmu.reported_faults"), 2);
}

TEST_F(Faults, WhatOverflowsComesInTheNextBatch) {
  for (unsigned page = 1; page <= 4; ++page) mmu.raise_fault(managed + page * small_page, 0);
  sc_core::sc_start();
  EXPECT_THAT(batch(), ElementsAre(0x1000, 0x2000, 0x3000));
  EXPECT_TRUE(mmu.has_faults());
  mmu.cancel(4096);
  mmu.replay();
  EXPECT_FALSE(mmu.has_faults());
  mmu.raise_fault(managed + 0x4000, 0);
  sc_core::sc_start();
  EXPECT_THAT(batch(), ElementsAre(0x4000));
  EXPECT_THAT(reports, ElementsAre(1000, 2000));
  EXPECT_THAT(heard, ElementsAre("cancel 4096", "replay"));
  EXPECT_EQ(rig->count("mmu.replays"), 1);
}

TEST_F(Faults, AnInvalidationWaitsOnlyForEarlierAccessesOfTheBus) {
  const Paging::BusAccess first = mmu.begin_bus_access();
  const Paging::BusAccess second = mmu.begin_bus_access();
  mmu.invalidate(8192, 4096);
  const Paging::BusAccess later = mmu.begin_bus_access();
  mmu.begin_bus_access();
  mmu.end_bus_access(later);
  mmu.end_bus_access(second);
  EXPECT_EQ(invalidations, 0);
  mmu.end_bus_access(first);
  EXPECT_EQ(invalidations, 1);
  EXPECT_THAT(heard, ElementsAre("8192 to 12287"));
}

TEST_F(Faults, AResetLeavesNothingToReport) {
  const Paging::BusAccess access = mmu.begin_bus_access();
  mmu.invalidate(0, 4096);
  mmu.raise_fault(managed, 0);
  mmu.reset();
  mmu.end_bus_access(access);
  sc_core::sc_start(1, sc_core::SC_MS);
  EXPECT_TRUE(reports.empty());
  EXPECT_EQ(invalidations, 0);
  EXPECT_FALSE(mmu.has_faults());
}

}  // namespace
}  // namespace heddle::test
