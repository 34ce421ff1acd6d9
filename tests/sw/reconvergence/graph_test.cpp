#include <gtest/gtest.h>

#include "sw/compiler/reconvergence/graph/graphviz.hpp"
#include "sw/compiler/reconvergence/graph/joins.hpp"
#include "tests/sw/reconvergence/graphs.hpp"

namespace heddle::reconvergence {
namespace {

using Blocks = std::vector<int>;

/// Whether a path leads from `from` to `to` without touching `avoided`.
bool connects(const Edges& edges, int from, int to, int avoided) {
  std::vector<bool> seen(edges.size());
  for (Blocks pending{from}; !pending.empty();) {
    const int node = pending.back();
    pending.pop_back();
    if (node == avoided || seen[node]) continue;
    seen[node] = true;
    pending.insert(pending.end(), edges[node].begin(), edges[node].end());
  }
  return seen[to];
}

bool is_ancestor(const Blocks& parent, int ancestor, int node) {
  while (node != no_block && node != ancestor) node = parent[node];
  return node == ancestor;
}

Blocks divergent_joins(const Graph& graph) {
  const ForwardGraph forward(graph);
  const std::vector<bool> marked = find_divergent_joins(graph, forward);
  Blocks blocks;
  for (int block = 0; block < graph.size(); ++block) {
    if (marked[block] || marked[forward.last_node[block]]) blocks.push_back(block);
  }
  return blocks;
}

TEST(Dominators, AgreeWithTheDefinitionOnRandomGraphs) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Graph graph = random_graph(seed);
    Edges edges = graph.edges();
    const Blocks dominator = immediate_dominators(edges);
    const Blocks post_dominator = immediate_post_dominators(graph);
    for (Blocks& successors : edges) {
      if (successors.empty()) successors.push_back(graph.size());
    }
    edges.emplace_back();
    for (int a = 0; a < graph.size(); ++a) {
      for (int b = 0; b < graph.size(); ++b) {
        ASSERT_EQ(is_ancestor(dominator, a, b), !connects(edges, 0, b, a)) << seed;
        ASSERT_EQ(is_ancestor(post_dominator, a, b), !connects(edges, b, graph.size(), a)) << seed;
      }
    }
  }
}

TEST(Dominators, ATrapDoesNotHideAJoin) {
  Graph graph = graph_of({{1, 3}, {2, 3}, {}, {}});
  EXPECT_EQ(immediate_post_dominators(graph)[0], no_block);
  graph.blocks[2].returns = false;
  EXPECT_EQ(immediate_post_dominators(graph)[0], 3);
}

TEST(Loops, NestInnerFirst) {
  const std::vector<Loop> loops = find_loops({{1}, {2}, {2, 3}, {1, 4}, {}});
  ASSERT_EQ(loops.size(), 2U);
  EXPECT_EQ(loops[0].blocks, Blocks{2});
  EXPECT_EQ(loops[1].blocks, (Blocks{1, 2, 3}));
}

TEST(Loops, AnIrreducibleCycleIsOneLoop) {
  const std::vector<Loop> loops = find_loops({{1, 2}, {2}, {1, 3}, {}});
  ASSERT_EQ(loops.size(), 1U);
  EXPECT_EQ(loops[0].header, 1);
  EXPECT_EQ(loops[0].blocks, (Blocks{1, 2}));
}

TEST(Loops, AJumpIntoAnInnerLoopDoesNotTurnTheNestInsideOut) {
  for (const Blocks& entries : {Blocks{1, 2}, Blocks{2, 1}}) {
    const std::vector<Loop> loops = find_shallowest_loops({entries, {2, 3}, {2, 3}, {1, 4}, {}});
    ASSERT_EQ(loops.size(), 2U);
    EXPECT_EQ(loops[0].blocks, Blocks{2});
    EXPECT_EQ(loops[1].header, 1);
    EXPECT_EQ(loops[1].side_entries, Blocks{2});
  }
}

TEST(Loops, ComeBeforeTheirExitsInTheForwardOrder) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Graph graph = random_graph(seed);
    const ForwardGraph forward(graph);
    for (int node : forward.order) {
      for (int next : forward.successors[node]) {
        ASSERT_LT(forward.position[node], forward.position[next]) << seed;
      }
    }
    for (const Loop& loop : forward.loops) {
      int last = 0;
      for (int block : loop.blocks) last = std::max(last, forward.position[block]);
      for (int block : loop.blocks) {
        for (int next : graph.blocks[block].successors) {
          ASSERT_TRUE(loop.contains(next) || forward.position[forward.last_node[next]] > last)
              << seed;
        }
      }
    }
  }
}

TEST(Joins, BelongToDivergentBranchesOnly) {
  Graph graph = graph_of({{1, 2}, {2}, {3, 4}, {4}, {}});
  EXPECT_EQ(divergent_joins(graph), (Blocks{2, 4}));
  graph.blocks[2].divergent = false;
  EXPECT_EQ(divergent_joins(graph), Blocks{2});
}

TEST(Joins, IncludeTheOnlyExitOfADivergentLoop) {
  EXPECT_EQ(divergent_joins(graph_of({{1}, {1, 2}, {}})), Blocks{2});
}

TEST(Joins, LeaveOutTheExitOfAUniformLoopAroundADivergentBranch) {
  Graph graph = graph_of({{1}, {2, 3}, {3}, {1, 4}, {}});
  graph.blocks[3].divergent = false;
  EXPECT_EQ(divergent_joins(graph), Blocks{3});
}

TEST(Joins, IncludeAHeaderWithTwoDivergentBackEdges) {
  Graph graph = graph_of({{1}, {2, 5}, {3, 4}, {1}, {1}, {}});
  graph.blocks[1].divergent = false;
  EXPECT_EQ(divergent_joins(graph), Blocks{1});
}

TEST(Graphviz, ShowsBranchesJoinsAndLevelsAndKeepsNamesAsText) {
  const std::string picture =
      draw_function("a\"b", graph_of({{1, 2}, {2}, {}}),
                    {{"line 3", {{Step::raise, 2}}}, {}, {"", {{Step::lower, 2}}}});
  for (const char* part : {R"(label="a\"b")", R"(line 3\nraise 2 to level 2\ndivergent branch)",
                           R"(join\nlower 2 to level 0)", R"(.2" [label=" 2", color=red)"}) {
    EXPECT_NE(picture.find(part), std::string::npos) << part << " in " << picture;
  }
}

}  // namespace
}  // namespace heddle::reconvergence
