#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "sw/compiler/reconvergence/graph/loops.hpp"
#include "sw/compiler/reconvergence/graph/passes.hpp"
#include "tests/sw/reconvergence/graphs.hpp"

namespace heddle::reconvergence {
namespace {

constexpr Step fence{Step::fence};
Step raise_by(int amount) { return {Step::raise, amount}; }
Step lower_by(int amount) { return {Step::lower, amount}; }

int change_by(const Step& step) {
  return step.operation == Step::lower ? -step.amount : step.amount;
}

/// Such as "0:+2 3:-1+1": each block's raises and lowers.
std::string text_of(const Placement& placement) {
  std::string text;
  for (size_t block = 0; block < placement.size(); ++block) {
    std::string steps;
    for (const Step& step : placement[block].head) steps += fmt::format("{:+}", change_by(step));
    for (const Step& step : placement[block].tail) steps += fmt::format("{:+}", change_by(step));
    if (!steps.empty()) text += fmt::format("{}{}:{}", text.empty() ? "" : " ", block, steps);
  }
  return text;
}

std::vector<Step> cleaned(std::vector<Step> steps, int levels = 8) {
  clean_up(steps, levels);
  std::erase_if(steps, [](const Step& step) { return step != fence && step.amount == 0; });
  return steps;
}

std::vector<Step> joined(const BlockSteps& block, const std::vector<Step>& between = {}) {
  std::vector<Step> steps = block.head;
  steps.insert(steps.end(), between.begin(), between.end());
  steps.insert(steps.end(), block.tail.begin(), block.tail.end());
  return steps;
}

/// Every path gives a block the same level, never below the caller's, and returns at the caller's.
void expect_balanced(const Graph& graph, const Placement& placement, int levels) {
  std::map<int, int> level_at{{0, 0}};
  for (int block : search_depth_first(graph.edges()).reverse_post_order) {
    int level = level_at.at(block);
    for (const Step& step : cleaned(joined(placement[block]), levels)) {
      ASSERT_TRUE(step.amount >= 1 && step.amount <= levels);
      level += change_by(step);
      ASSERT_GE(level, 0);
    }
    ASSERT_TRUE(!graph.blocks[block].returns || level == 0);
    for (int next : graph.blocks[block].successors) {
      ASSERT_EQ(level_at.emplace(next, level).first->second, level);
    }
  }
}

/// Runs eight lanes that branch at random on priority hardware; counts the runs of each block.
std::vector<int> count_runs(const Graph& graph, const Placement& placement, unsigned seed) {
  struct Lane {
    std::pair<int, size_t> place;  // block and step
    int priority;
  };
  std::mt19937 random(seed);
  std::vector<Lane> lanes(8);
  std::vector<int> runs(graph.size());
  for (std::pair<int, size_t> place; !lanes.empty();) {
    const auto [block, index] = place;
    const std::vector<Step> steps = joined(placement[block], {fence});  // the fence is the body
    const std::vector<int>& successors = graph.blocks[block].successors;
    const bool ends = index == steps.size();
    for (Lane& lane : lanes) {
      if (lane.place != place) continue;
      if (ends) {
        lane.place = {successors.empty() ? no_block : successors[random() % successors.size()], 0};
      } else {
        lane.priority += change_by(steps[lane.place.second++]);
      }
    }
    std::erase_if(lanes, [](const Lane& lane) { return lane.place.first == no_block; });
    if (!ends && steps[index].operation != Step::lower) {
      runs[block] += steps[place.second++] == fence;
    } else if (!lanes.empty()) {
      place = std::ranges::max(lanes, {}, &Lane::priority).place;
    }
  }
  return runs;
}

const Edges nested_ifs = {{1, 4}, {2, 3}, {3}, {4}, {5}, {}};

TEST(Starlight, NumbersJoinsInReversePostOrder) {
  EXPECT_EQ(text_of(place_starlight(graph_of(nested_ifs), 8, 3)), "0:+3 3:-1+1 4:-2+2 5:-3");
}

TEST(Starlight, DropsTrivialJoinsAndPlainLoopHeaders) {
  Graph graph = graph_of({{1}, {2, 3}, {3}, {4}, {1, 5}, {}});
  EXPECT_EQ(text_of(place_starlight(graph, 8, 3)), "0:+2 3:-1+1 5:-2");
  graph.blocks[3].instructions = graph.blocks[4].instructions = 1;
  EXPECT_EQ(text_of(place_starlight(graph, 8, 3)), "");
}

TEST(Starlight, KeepsEvenAnEmptyJoinWithItsFilterOff) {
  Graph graph = graph_of({{1}, {2, 3}, {3}, {4}, {1, 5}, {}});
  graph.blocks[3].instructions = graph.blocks[4].instructions = 0;
  EXPECT_EQ(text_of(place_starlight(graph, 8, 1)), "");
  EXPECT_EQ(text_of(place_starlight(graph, 8, 0)), "0:+2 3:-1+1 5:-2");
}

TEST(Ipdom, SkipsAJoinThatPostDominatesNoBranch) {
  const Graph short_circuit = graph_of({{1, 2}, {2, 3}, {3}, {4}, {}});
  EXPECT_EQ(text_of(place_ipdom(short_circuit, 8)), "0:+2 3:-1+1 4:-2");
  EXPECT_EQ(text_of(place_ipdom(graph_of(nested_ifs), 8)), "0:+3 3:-1+1 4:-2+2 5:-3");
}

TEST(Minpc, SetsFallingPrioritiesAndRepeatsThemAfterCalls) {
  const Placement placement = place_minpc(graph_of({{1, 2}, {2}, {}}), 8);
  EXPECT_EQ(text_of(placement), "0:+3 1:+2 2:+1");
  EXPECT_EQ(placement[1].after_call, (std::vector<Step>{{Step::set, 2}}));
}

TEST(Quantise, MapsRanksOntoTheLevels) {
  Placement placement{{.head = {raise_by(9), raise_by(1), raise_by(20), lower_by(9)}}};
  quantise(placement, 20);
  EXPECT_EQ(text_of(placement), "0:+9+1+20-9");
  quantise(placement, 4);
  EXPECT_EQ(text_of(placement), "0:+3+2+4-3");
}

TEST(CleanUp, MergesToAFixedPointButKeepsYields) {
  using Steps = std::vector<Step>;
  EXPECT_EQ(cleaned({raise_by(1), raise_by(2)}), Steps{raise_by(3)});
  EXPECT_EQ(cleaned({lower_by(1), raise_by(1), lower_by(3)}), Steps{lower_by(3)});
  EXPECT_EQ(cleaned({raise_by(1), raise_by(1), lower_by(1), lower_by(1)}), Steps{});
  for (const Steps& kept : {Steps{lower_by(1), raise_by(1)}, Steps{raise_by(5), raise_by(4)},
                            Steps{raise_by(1), fence, lower_by(1)}}) {
    EXPECT_EQ(cleaned(kept), kept);
  }
}

TEST(Heddle, LeavesUniformCodeAlone) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Graph graph = random_graph(seed);
    for (Block& block : graph.blocks) block.divergent = false;
    EXPECT_EQ(text_of(place_heddle(graph, 8)), "");
  }
}

TEST(Heddle, RaisesOnceForAChainOfJoins) {
  EXPECT_EQ(text_of(place_heddle(graph_of({{1, 2}, {2}, {3, 4}, {4}, {}}), 8)), "0:+2 2:-1 4:-1");
}

TEST(Heddle, RaisesOutsideALoopForItsExit) {
  EXPECT_EQ(text_of(place_heddle(graph_of({{1}, {1, 2}, {}}), 8)), "0:+1 2:-1");
}

TEST(Heddle, SkipsAJoinWithLittleWorkBeforeABarrierOrTheEnd) {
  Graph graph = graph_of({{1, 2}, {2}, {3, 4}, {4}, {}});
  graph.blocks[2].work_before_barrier = 1;
  graph.blocks[4].work = 1;
  EXPECT_EQ(text_of(place_heddle(graph, 8)), "");
  graph.is_kernel = false;
  EXPECT_EQ(text_of(place_heddle(graph, 8)), "2:+1 4:-1");
}

TEST(Heddle, AsksMoreWorkOfAJoinThatOnlyWarpsAtAnEdgeNeed) {
  Graph graph = graph_of({{1, 2}, {2}, {}});
  graph.blocks[0].cause = Cause::edge_of_grid;
  graph.blocks[2].work = 39;
  EXPECT_EQ(text_of(place_heddle(graph, 8)), "");
  graph.blocks[2].work = 40;
  EXPECT_EQ(text_of(place_heddle(graph, 8)), "0:+1 2:-1");
}

TEST(Heddle, GathersLanesBelowTheRestOfALoopThatTheyLeaveByData) {
  // Block 1 may skip the heavy block 2, and block 3 may go round again.
  Graph graph = graph_of({{1}, {2, 3}, {3}, {1, 4}, {}});
  graph.blocks[2].work = 60;
  graph.blocks[3].cause = Cause::data;
  EXPECT_EQ(text_of(place_heddle(graph, 8)), "0:+3 2:-2+2 3:-1+1 4:-3");

  const std::string in_step = text_of(place_heddle(graph, 8, {.gathering = false}));
  const auto after = [&](auto change) {
    Graph changed = graph;
    change(changed.blocks);
    return text_of(place_heddle(changed, 8));
  };
  EXPECT_EQ(after([](auto& blocks) { blocks[2].work = 59; }), in_step);
  EXPECT_EQ(after([](auto& blocks) { blocks[3].cause = Cause::ids; }), in_step);
  EXPECT_EQ(after([](auto& blocks) { blocks[1].synchronises = true; }), in_step);
}

TEST(Heddle, GathersInACalleeBetweenTheLevelsOfTheCallersLoopAndItsExit) {
  Graph caller = graph_of({{1}, {1, 2}, {}});
  caller.repeats_a_call = true;
  EXPECT_EQ(text_of(place_heddle(caller, 8)), "0:+2 2:-2");

  Graph callee = graph_of({{1, 2}, {2}, {}});
  callee.is_repeated = true;
  callee.blocks[1].work = 60;
  EXPECT_EQ(text_of(place_heddle(callee, 8)), "0:+1 1:-2+2 2:-1");
  callee.blocks[0].synchronises = true;
  EXPECT_EQ(text_of(place_heddle(callee, 8)), "0:+1 2:-1");
}

TEST(Heddle, GathersForARaggedLoopOnlyIfItMayEndTheOuterOne) {
  // Block 1 may skip the loop at 3, which block 2 leads into.
  const auto gathers = [](const std::vector<int>& after_an_iteration) {
    Graph graph = graph_of({{1}, {2, 5}, {3}, {4, 5}, after_an_iteration, {1, 6}, {}});
    for (Block& block : graph.blocks) block.cause = Cause::data;
    return !place_heddle(graph, 8)[2].head.empty();
  };
  EXPECT_FALSE(gathers({3, 5}));
  EXPECT_TRUE(gathers({3, 6}));
}

TEST(Heddle, RefillsARaggedLoopThatOutweighsTheLoopAroundIt) {
  // The outer loop's count is uniform, yet its exit becomes a join.
  Graph graph = graph_of({{1}, {2}, {2, 3}, {1, 4}, {}});
  graph.blocks[2].cause = Cause::data;
  graph.blocks[2].work = 60;
  graph.blocks[3].divergent = false;
  const Placement placement = place_heddle(graph, 8);
  EXPECT_FALSE(placement[2].head.empty());
  EXPECT_EQ(placement[4].head, std::vector{lower_by(3)});

  const std::string in_step = text_of(place_heddle(graph, 8, {.refilling = false}));
  const auto after = [&](auto change) {
    Graph changed = graph;
    change(changed.blocks);
    return text_of(place_heddle(changed, 8));
  };
  EXPECT_EQ(after([](auto& blocks) { blocks[2].work = 59; }), in_step);
  EXPECT_EQ(after([](auto& blocks) { blocks[2].cause = Cause::ids; }), in_step);
  EXPECT_EQ(after([](auto& blocks) { blocks[1].synchronises = true; }), in_step);
}

TEST(Heddle, WaitsAtTheExitOfALoopThatSharesItsHeader) {
  Graph graph = graph_of({{1}, {1, 2}, {1, 3}, {}});
  graph.blocks[2].work = 15;
  EXPECT_EQ(text_of(place_heddle(graph, 8)), "0:+2 2:-1+1 3:-2");
  graph.blocks[2].work = 14;
  EXPECT_EQ(text_of(place_heddle(graph, 8)), "0:+2 1:-1+1 3:-2");
}

TEST(Heddle, JoinsOnlyAfterASimpleLoopOfTwoEntries) {
  Graph cycle = graph_of({{1, 2}, {2}, {1, 3}, {}});
  Graph states = graph_of({{1, 2}, {1, 2}, {1, 2, 3}, {}});
  for (Graph* graph : {&cycle, &states}) {
    for (Block& block : graph->blocks) block.work = 50;
    EXPECT_EQ(text_of(place_heddle(*graph, 8)), "0:+1 3:-1");
    EXPECT_NE(text_of(place_heddle(*graph, 8, {.chance = false})), "0:+1 3:-1");
  }
}

TEST(Heddle, StillJoinsForCommonWorkInALoopOfTwoEntries) {
  const Graph graph = graph_of({{1, 2}, {2, 3}, {2, 3}, {1, 4}, {}});
  EXPECT_FALSE(place_heddle(graph, 8)[3].head.empty());
}

TEST(Heddle, AsksLessWorkOfAnExitAndMoreOfAFewCasesAmongMany) {
  Graph loop = graph_of({{1}, {1, 2}, {}});
  loop.blocks[2].work = 2;
  EXPECT_EQ(text_of(place_heddle(loop, 8)), "0:+1 2:-1");

  Graph cases = graph_of({{1, 2, 3, 4, 5}, {2}, {}, {}, {}, {}});
  EXPECT_EQ(place_heddle(cases, 8)[2].head, std::vector{lower_by(1)});
  cases.blocks[2].work = 9;
  EXPECT_EQ(text_of(place_heddle(cases, 8)), "");
}

TEST(Heddle, SplitsAnExitThatWouldForceASecondRaiseIntoTheLoop) {
  // Block 4 leads both to the join at 5 and to the exit that 5 itself has.
  const Graph graph = graph_of({{1}, {2, 3}, {3}, {4, 5}, {5, 6}, {1, 6}, {}});
  EXPECT_EQ(find_exits_to_split(graph, 8).size(), 1U);
  EXPECT_TRUE(find_exits_to_split(graph_of({{1}, {2, 3}, {1, 3}, {}}), 8).empty());
}

TEST(Heddle, RunsEveryBlockOutsideLoopsAtMostOnce) {
  int repeats_without_a_pass = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const Graph graph = random_graph(seed);
    const ForwardGraph forward(graph);
    const std::vector<int> runs = count_runs(graph, place_heddle(graph, 32), seed);
    const std::vector<int> plain = count_runs(graph, Placement(graph.size()), seed);
    for (int block = 0; block < graph.size(); ++block) {
      if (forward.loop_depth[block] > 0) continue;
      ASSERT_LE(runs[block], 1) << "seed " << seed << ", block " << block;
      repeats_without_a_pass += plain[block] > 1;
    }
  }
  EXPECT_GT(repeats_without_a_pass, 300);
}

TEST(EveryPass, IsBalancedOnEveryPathAtTwoFourAndEightLevels) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Graph graph = random_graph(seed);
    std::mt19937 random(seed);
    for (Block& block : graph.blocks) {
      block.work = block.instructions = static_cast<int>(random() % 12);
      block.divergent &= random() % 4 != 0;
      block.cause = static_cast<Cause>(std::min<unsigned>(random() % 6, 2));
      if (random() % 8 == 0) block.work *= 100;
    }
    const auto coin = [&] { return random() % 3 != 0; };
    const Ideas some{coin(), coin(), coin(), coin(), coin(), coin(), coin(), coin(), coin()};
    for (int levels : {2, 4, 8}) {
      SCOPED_TRACE(fmt::format("seed {}, {} levels", seed, levels));
      expect_balanced(graph, place_starlight(graph, levels, 3), levels);
      expect_balanced(graph, place_starlight(graph, levels, 0), levels);
      expect_balanced(graph, place_ipdom(graph, levels), levels);
      expect_balanced(graph, place_heddle(graph, levels), levels);
      expect_balanced(graph, place_heddle(graph, levels, some), levels);
    }
  }
}

}  // namespace
}  // namespace heddle::reconvergence
