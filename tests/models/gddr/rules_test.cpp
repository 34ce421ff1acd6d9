#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "heddle/support/context.hpp"
#include "tests/models/gddr/checker.hpp"

namespace heddle::gddr {
namespace {

using enum Command;
using testing::ElementsAre;
using testing::IsEmpty;

/// Commands, of which the last is on time to the clock for one rule, and late for all others.
struct Case {
  std::string rule;
  std::vector<IssuedCommand> commands;
  Table changes = {};  ///< for a rule that others hide in the GDDR6 table
};

const std::vector<Case> cases = {
    {"t_rcd_read", {{0, activate, 0}, {27, read, 0}}},
    {"t_rcd_write", {{0, activate, 0}, {16, write, 0}}},
    {"t_ras", {{0, activate, 0}, {53, precharge, 0}}},
    {"t_ras", {{0, activate, 5}, {53, precharge_all, 0}}},
    {"t_rp", {{0, activate, 0}, {100, precharge, 0}, {127, activate, 0}}},
    {"t_rp", {{0, activate, 5}, {100, precharge_all, 0}, {127, refresh, 0}}},
    {"t_rc", {{0, activate, 0}, {53, precharge, 0}, {90, activate, 0}}, {{"t_rc", 90}}},
    {"t_rtp", {{0, activate, 0}, {100, read, 0}, {104, precharge, 0}}},
    {"t_wr", {{0, activate, 0}, {100, write, 0}, {135, precharge, 0}}},
    {"t_rrd", {{0, activate, 0}, {8, activate, 1}}},
    {"t_faw",
     {{0, activate, 0}, {2, activate, 1}, {4, activate, 2}, {6, activate, 3}, {29, activate, 4}},
     {{"t_rrd", 2}}},
    {"t_ccd_l", {{0, activate, 0}, {8, activate, 4}, {100, read, 0}, {104, read, 4}}},
    {"t_ccd_l", {{0, activate, 0}, {100, write, 0}, {104, write, 0}}},
    {"t_ccd_s",
     {{0, activate, 0}, {8, activate, 1}, {100, read, 0}, {103, read, 1}},
     {{"t_ccd_s", 3}}},
    {"burst_clocks",
     {{0, activate, 0}, {8, activate, 1}, {100, write, 0}, {104, write, 1}},
     {{"burst_clocks", 4}}},
    {"t_wtr_l", {{0, activate, 0}, {8, activate, 4}, {100, write, 0}, {119, read, 4}}},
    {"t_wtr_s", {{0, activate, 0}, {8, activate, 1}, {100, write, 0}, {117, read, 1}}},
    {"t_turnaround", {{0, activate, 0}, {8, activate, 1}, {100, read, 0}, {125, write, 1}}},
    {"t_rfc", {{0, refresh, 0}, {211, activate, 9}}},
    {"t_rfc", {{0, refresh, 0}, {211, refresh, 0}}},
    {"command bus", {{0, activate, 0}, {100, read, 0}, {101, activate, 1}}},
};

TEST(Rules, EachIsIllegalOneClockEarlyAndLegalOnTime) {
  for (const Case& test : cases) {
    SCOPED_TRACE(test.rule);
    Config config;
    configure(test.changes, config);
    Device device(Geometry{config}, Timing{config});
    Table table = test.changes;
    table.insert(gddr6_table.begin(), gddr6_table.end());
    Checker checker(table);

    IssuedCommand last = test.commands.back();
    for (const IssuedCommand& issued : std::span(test.commands).first(test.commands.size() - 1)) {
      device.issue(issued.command, issued.bank, issued.cycle);
      checker.record(issued);
    }
    EXPECT_EQ(device.earliest(last.command, last.bank), last.cycle);
    EXPECT_THAT(checker.judge(last), IsEmpty());
    --last.cycle;
    EXPECT_THAT(checker.judge(last), ElementsAre(test.rule));
  }
}

TEST(Rules, TheCheckerKnowsTheStateOfBanksAndRefresh) {
  Checker checker(gddr6_table);
  checker.record({0, activate, 0, 7});
  EXPECT_THAT(checker.judge({500, read, 0, 8}), ElementsAre("row is not open"));
  EXPECT_THAT(checker.judge({500, write, 1, 7}), ElementsAre("row is not open"));
  EXPECT_THAT(checker.judge({500, activate, 0, 8}), ElementsAre("bank is open"));
  EXPECT_THAT(checker.judge({500, refresh}), ElementsAre("bank is open"));
  EXPECT_THAT(checker.judge({6665, read, 0, 7}), IsEmpty());
  EXPECT_THAT(checker.judge({6666, read, 0, 7}), ElementsAre("t_refi"));
}

/// Always takes the newest request, or one that does not exist.
struct Perverse : Scheduler {
  using Scheduler::Scheduler;
  std::size_t choose(std::span<const Request> waiting, Row /*open_row*/) override {
    return waiting.size() - calls++ % 2;
  }
  unsigned calls = 0;
};

/// Runs bursts and lulls of random requests past the checker, `stride` clocks at a time. Gives the
/// cycle of each answer.
std::vector<Cycle> run_random_traffic(Context& context, const Table& table, unsigned seed,
                                      Cycle stride = 150) {
  add_gddr_policies(context.policies);
  context.policies.add<Perverse>("perverse", "");
  Controller controller(context);
  Checker checker(table);
  std::map<std::tuple<unsigned, Row, bool>, int> bursts_owed;
  controller.on_command = [&](const IssuedCommand& issued) {
    if (testing::Test::HasFailure()) return;
    const Checker::Violations broken = checker.judge(issued);
    if (!broken.empty()) ADD_FAILURE() << *broken.begin() << " at clock " << issued.cycle;
    checker.record(issued);
    if (issued.command == read || issued.command == write) {
      --bursts_owed[{issued.bank, issued.row, issued.command == write}];
    }
  };

  std::mt19937 random(seed);
  std::vector<Cycle> answered(800, never);
  Cycle arrival = 0;
  for (Cycle& slot : answered) {
    arrival += random() % (random() % 200 == 0 ? 9000 : 8);
    const Request request{.arrival = arrival,
                          .waiter = &slot,
                          .row = static_cast<Row>(random() % 3),
                          .bank = static_cast<std::uint8_t>(random() % 16),
                          .bursts = static_cast<std::uint8_t>(1 + random() % 4),
                          .is_write = random() % 3 == 0};
    bursts_owed[{request.bank, request.row, request.is_write}] += request.bursts;
    controller.submit(request);
  }
  std::vector<Controller::Answer> answers;
  for (Cycle horizon = 0; controller.run_until(horizon, answers) != never;) horizon += stride;
  for (const auto [waiter, cycle] : answers) *static_cast<Cycle*>(waiter) = cycle;
  EXPECT_EQ(answers.size(), answered.size());
  EXPECT_EQ(std::ranges::count(answered, never), 0);
  EXPECT_THAT(bursts_owed, testing::Each(testing::Pair(testing::_, 0)));
  return answered;
}

TEST(RandomTraffic, BreaksNoRuleUnderAnyPolicy) {
  unsigned seed = 0;
  for (const char* scheduler : {"fr-fcfs", "fcfs", "perverse"}) {
    for (const char* pages : {"open", "closed", "timeout"}) {
      for (const bool is_gddr6 : {true, false}) {
        SCOPED_TRACE(testing::Message() << scheduler << ", " << pages << ", " << is_gddr6);
        Context context;
        context.config.set("gddr.standard", is_gddr6 ? "gddr6" : "gddr5");
        context.config.set("gddr.scheduler", scheduler);
        context.config.set("gddr.page_policy", pages);
        run_random_traffic(context, is_gddr6 ? gddr6_table : gddr5_table, ++seed);
      }
    }
  }
}

TEST(RandomTraffic, BreaksNoRuleOfARandomTable) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Table table = gddr6_table;
    for (auto& [name, clocks] : table) clocks = 1 + random() % (2 * std::min(clocks, 100L));
    table["t_refi"] = 1000;
    table["t_ccd_l"] += table["t_ccd_s"];
    Context context;
    configure(table, context.config);
    context.config.set("gddr.read_queue", std::to_string(1 + random() % 40));
    context.config.set("gddr.write_queue", std::to_string(8 + random() % 40));
    context.config.set("gddr.write_batch", std::to_string(1 + random() % 8));
    run_random_traffic(context, table, seed);
  }
}

TEST(RandomTraffic, GivesTheSameTimesInBatchesAsClockByClock) {
  Context by_clock;
  Context in_batches;
  EXPECT_EQ(run_random_traffic(by_clock, gddr6_table, 1, 1),
            run_random_traffic(in_batches, gddr6_table, 1, 5000));
}

TEST(Timing, Gddr6xKeepsTheNanosecondsOfTheBanks) {
  Config config;
  config.set("gddr.standard", "gddr6x");
  const gddr::Timing timing{config};
  EXPECT_EQ(timing.rc, 108) << "45.1 ns at 2375 MHz";
  EXPECT_EQ(timing.burst, 2);
}

}  // namespace
}  // namespace heddle::gddr
