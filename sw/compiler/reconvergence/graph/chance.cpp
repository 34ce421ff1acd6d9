#include "sw/compiler/reconvergence/graph/chance.hpp"

#include <algorithm>

namespace heddle::reconvergence {
namespace {

/// Up to this much work, a join in every iteration costs more than missed meetings do.
constexpr int work_of_a_light_loop = 32;

/// Whether paths meet in the loop, other than those of a state that repeats and one that ends.
bool has_common_work(const ForwardGraph& forward, const Loop& loop) {
  const auto ways_into = [&](int node) {
    return std::ranges::count_if(forward.predecessors[node],
                                 [&](int from) { return loop.contains(from); });
  };
  return std::ranges::any_of(loop.blocks, [&](int block) {
    return ways_into(block) > 1 || ways_into(forward.last_node[block]) > 2;
  });
}

}  // namespace

bool is_left_to_chance(const Graph& graph, const ForwardGraph& forward, const Loop& loop) {
  if (loop.side_entries.empty() || has_common_work(forward, loop)) return false;
  int forks = 0;
  int own_work = 0;
  int inner_work = 0;
  for (int index : loop.blocks) {
    const Block& block = graph.blocks[index];
    forks += std::ranges::count_if(block.successors, [&](int to) { return loop.contains(to); }) > 1;
    const bool is_inner = forward.loop_depth[index] > forward.loop_depth[loop.header];
    (is_inner ? inner_work : own_work) += block.work;
  }
  // Without a fork, the first group to go round picks up all the others.
  if (forks == 0 || own_work + inner_work <= work_of_a_light_loop) return true;
  // States of like weight that each repeat: a warp would run each until its last lane had left.
  return forks > 1 && own_work <= 2 * inner_work;
}

void drop_chance_joins(const Graph& graph, const ForwardGraph& forward, std::vector<bool>& joins) {
  for (const Loop& loop : forward.loops) {
    if (!is_left_to_chance(graph, forward, loop)) continue;
    for (int block : loop.blocks) joins[block] = joins[forward.last_node[block]] = false;
  }
}

}  // namespace heddle::reconvergence
