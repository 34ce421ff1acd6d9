#include "sw/compiler/reconvergence/graph/gathering.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "sw/compiler/reconvergence/graph/ragged_loops.hpp"

namespace heddle::reconvergence {
namespace {

/// Gathering runs the rest of the loop a few times more for each run of the heavy part.
constexpr double weight_that_pays_for_gathering = 3;

/// In a loop that is counted alike for all lanes, or from their ids, they had better stay in step:
/// that keeps their accesses together and their uniform branches uniform.
bool lanes_keep_own_count(const Graph& graph, const Loop& loop) {
  return std::ranges::none_of(loop.blocks, [&](int index) {
    const Block& block = graph.blocks[index];
    return block.work_before_barrier || (block.cause != Cause::data && loop.is_left_by(block));
  });
}

}  // namespace

// It is the block, outside inner loops, that is or leads into the most work.
int find_heavy_part(const Graph& graph, const ForwardGraph& forward, const Loop& loop) {
  if (!lanes_keep_own_count(graph, loop)) return no_block;
  const int next_iteration = forward.last_node[loop.header];
  const int depth = forward.loop_depth[loop.header];
  std::map<int, double> work_at;
  for (int block : loop.blocks) {
    int start = block;
    while (start != loop.header && loop.contains(forward.block_of(start)) &&
           (!forward.is_block(start) || forward.loop_depth[start] > depth)) {
      start = forward.dominator[start];
    }
    work_at[start] += work_in_iteration(graph, forward, loop, block);
  }
  const auto [heavy, weight] =
      *std::ranges::max_element(work_at, {}, [](const auto& part) { return part.second; });
  if (heavy == loop.header || !loop.contains(heavy) || forward.dominates(heavy, next_iteration) ||
      !graph.blocks[forward.block_of(forward.dominator[heavy])].divergent) {
    return no_block;
  }

  double rest = 0;
  for (const auto& [start, work] : work_at) rest += forward.dominates(heavy, start) ? 0 : work;
  // Lanes that go round might be waiting for a lock that a gathered lane holds.
  const bool may_spin = std::ranges::any_of(loop.blocks, [&](int block) {
    return graph.blocks[block].synchronises && !forward.dominates(heavy, block);
  });
  return weight >= weight_that_pays_for_gathering * rest && !may_spin ? heavy : no_block;
}

int find_gathering_for_caller(const Graph& graph, const ForwardGraph& forward) {
  if (!graph.is_repeated) return no_block;
  // Of each node and all that it dominates.
  std::vector<double> work(forward.size());
  std::vector<int> synchronising(forward.size());
  for (int node : forward.order | std::views::reverse) {
    if (forward.is_block(node)) {
      const Block& block = graph.blocks[node];
      if (block.work_before_barrier) return no_block;
      work[node] += block.work * std::pow(iterations_of_a_loop, forward.loop_depth[node]);
      synchronising[node] += block.synchronises ? 1 : 0;
    }
    if (node == 0) break;
    work[forward.dominator[node]] += work[node];
    synchronising[forward.dominator[node]] += synchronising[node];
  }

  // The last that will do, since lanes may still leave after an earlier one.
  for (int node : forward.order | std::views::reverse) {
    if (node == 0 || !forward.is_block(node) || forward.loop_depth[node] > 0) continue;
    const std::vector<int>& predecessors = forward.predecessors[node];
    const bool is_one_side =
        predecessors.size() == 1 && graph.blocks[forward.block_of(predecessors[0])].divergent;
    if (is_one_side && synchronising[node] == synchronising[0] &&
        work[node] >= weight_that_pays_for_gathering * (work[0] - work[node])) {
      return node;
    }
  }
  return no_block;
}

}  // namespace heddle::reconvergence
