#include "sw/compiler/reconvergence/graph/ragged_loops.hpp"

#include <algorithm>

namespace heddle::reconvergence {
namespace {

/// More lanes in a ragged loop make it last longer, so sharing it saves only so many iterations.
constexpr double iterations_of_a_ragged_loop = 2;
/// Refilling runs the rest of the outer loop for nearly every iteration of the inner one.
constexpr double weight_that_pays_for_refilling = 3;
/// Below this, lanes do better to go round together and run that rest a few at a time.
constexpr double weight_that_pays_for_a_hidden_exit = 1.5;

/// A search that may end the outer loop is run only a few times by each lane, and mostly in full.
double iterations_of(const Graph& graph, const Loop& inner, const Loop& outer) {
  const bool may_end_outer = std::ranges::any_of(
      inner.blocks, [&](int block) { return outer.is_left_by(graph.blocks[block]); });
  return inner.is_ragged(graph) && !may_end_outer ? iterations_of_a_ragged_loop
                                                  : iterations_of_a_loop;
}

/// Lanes that are made to wait might hold a lock, or be awaited at a barrier.
bool synchronises(const Graph& graph, const Loop& loop) {
  return std::ranges::any_of(loop.blocks, [&](int block) {
    return graph.blocks[block].synchronises || graph.blocks[block].work_before_barrier;
  });
}

}  // namespace

double work_in_iteration(const Graph& graph, const ForwardGraph& forward, const Loop& outer,
                         int block) {
  double work = graph.blocks[block].work;
  if (forward.loop_depth[block] == forward.loop_depth[outer.header]) return work;
  for (const Loop& inner : forward.loops) {
    if (&inner == &outer) break;
    if (inner.contains(block)) work *= iterations_of(graph, inner, outer);
  }
  return work;
}

int find_loop_to_refill(const Graph& graph, const ForwardGraph& forward, const Loop& outer) {
  if (synchronises(graph, outer)) return no_block;
  double whole = 0;
  for (int block : outer.blocks) whole += work_in_iteration(graph, forward, outer, block);

  for (int header : outer.blocks) {
    const int next_iteration = forward.last_node[header];
    if (forward.is_block(next_iteration) ||
        forward.loop_depth[header] != forward.loop_depth[outer.header] + 1) {
      continue;
    }
    const Loop& inner = forward.loop_repeated_by(next_iteration);
    if (!inner.is_ragged(graph)) continue;
    double weight = 0;  // of what every iteration runs
    double rest = whole;
    for (int block : inner.blocks) {
      rest -= work_in_iteration(graph, forward, outer, block);
      if (forward.dominates(block, next_iteration)) {
        weight += work_in_iteration(graph, forward, inner, block);
      }
    }
    if (weight >= weight_that_pays_for_refilling * rest) return header;
  }
  return no_block;
}

void part_at_exits_around_refills(Graph& graph, const ForwardGraph& forward) {
  for (const Loop& loop : forward.loops) {
    if (find_loop_to_refill(graph, forward, loop) == no_block) continue;
    for (int block : loop.blocks) {
      graph.blocks[block].divergent |= loop.is_left_by(graph.blocks[block]);
    }
  }
}

int find_hidden_exit(const Graph& graph, const ForwardGraph& forward, const Loop& loop) {
  if (synchronises(graph, loop)) return no_block;
  const int next_iteration = forward.last_node[loop.header];
  const std::vector<int>& latches = forward.predecessors[next_iteration];
  for (int latch : latches) {
    if (!forward.is_block(latch) || !graph.blocks[latch].divergent) continue;
    for (int exit : graph.blocks[latch].successors) {
      const auto follows = [&](int node) { return forward.dominates(exit, node); };
      if (exit == loop.header || forward.loop_depth[exit] != forward.loop_depth[loop.header] ||
          !loop.contains(exit) || follows(latch) ||
          std::ranges::count_if(latches, follows) + 1 != std::ssize(latches)) {
        continue;
      }
      double inner = 0;
      double rest = 0;
      for (int block : loop.blocks) {
        (follows(block) ? rest : inner) += work_in_iteration(graph, forward, loop, block);
      }
      if (rest >= weight_that_pays_for_a_hidden_exit * inner) return exit;
    }
  }
  return no_block;
}

}  // namespace heddle::reconvergence
