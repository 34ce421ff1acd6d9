#include <algorithm>
#include <numeric>

#include "sw/compiler/reconvergence/graph/chance.hpp"
#include "sw/compiler/reconvergence/graph/gathering.hpp"
#include "sw/compiler/reconvergence/graph/joins.hpp"
#include "sw/compiler/reconvergence/graph/levels.hpp"
#include "sw/compiler/reconvergence/graph/passes.hpp"
#include "sw/compiler/reconvergence/graph/ragged_loops.hpp"

namespace heddle::reconvergence {
namespace {

/// One level for each join, as STARLIGHT has.
Placement place_in_sequence(const Graph& graph, const std::vector<Join>& joins, int levels) {
  std::vector<int> blocks;
  for (const Join& join : joins) {
    if (!graph.blocks[join.block].returns) blocks.push_back(join.block);
  }
  std::vector<int> depths(blocks.size());
  std::iota(depths.begin(), depths.end(), 1);
  Placement placement = place_pairs(graph, blocks, depths);
  quantise(placement, levels);
  return placement;
}

/// Has lanes wait at `block` for every other lane in the loop, whatever its iteration.
void wait_for_whole_loop(int block, const Loop& loop, const ForwardGraph& forward,
                         std::vector<Join>& joins) {
  const auto end_of = [&](int of) { return forward.position[forward.last_node[of]]; };
  std::erase_if(joins, [&](const Join& join) { return join.block == block; });
  const auto after_loop = std::ranges::find_if(
      joins, [&](const Join& join) { return end_of(join.block) > end_of(loop.header); });
  joins.insert(after_loop, {.block = block, .awaited = loop.blocks});
}

void add_joins_across_iterations(const Graph& graph, const ForwardGraph& forward,
                                 const Ideas& ideas, std::vector<Join>& joins) {
  for (const Loop& loop : forward.loops) {
    if (ideas.chance && is_left_to_chance(graph, forward, loop)) continue;
    int block = ideas.loop_exits ? find_hidden_exit(graph, forward, loop) : no_block;
    if (block != no_block) {
      // Both ways back to the header now carry one group at a time.
      std::erase_if(joins, [&](const Join& join) { return join.block == loop.header; });
    }
    if (block == no_block && ideas.refilling) block = find_loop_to_refill(graph, forward, loop);
    if (block == no_block && ideas.gathering) block = find_heavy_part(graph, forward, loop);
    if (block != no_block) wait_for_whole_loop(block, loop, forward, joins);
  }
}

Placement place_at_divergent_joins(Graph graph, int levels, const Ideas& ideas) {
  const ForwardGraph forward(graph);
  if (ideas.refilling) part_at_exits_around_refills(graph, forward);
  std::vector<bool> marked = find_divergent_joins(graph, forward);
  if (!ideas.loop_exits) {
    const Edges predecessors = reversed(graph.edges());
    for (int block = 0; block < graph.size(); ++block) {
      if (predecessors[block].size() < 2) marked[block] = false;
    }
  }
  if (ideas.chance) drop_chance_joins(graph, forward, marked);
  if (ideas.weights) drop_unprofitable_joins(graph, forward, marked);

  std::vector<Join> joins = describe_joins(graph, forward, marked);
  if (joins.empty()) return Placement(graph.size());
  if (!ideas.loop_order) {
    const std::vector<int> position =
        positions_in(search_depth_first(graph.edges()).reverse_post_order, graph.size());
    std::ranges::sort(joins, {}, [&](const Join& join) { return position[join.block]; });
  }
  add_joins_across_iterations(graph, forward, ideas, joins);
  return ideas.shared_levels && joins.size() <= max_solved_joins
             ? assign_levels(graph, forward, joins, levels)
             : place_in_sequence(graph, joins, levels);
}

}  // namespace

Placement place_heddle(const Graph& graph, int levels, const Ideas& ideas) {
  Graph assumed = graph;
  assumed.is_kernel |= !ideas.calls;
  for (Block& block : assumed.blocks) block.divergent |= !ideas.uniformity;
  return place_at_divergent_joins(assumed, levels, ideas);
}

std::vector<Exit> find_exits_to_split(const Graph& graph, int levels, const Ideas& ideas) {
  const ForwardGraph forward(graph);
  const Edges predecessors = reversed(graph.edges());
  std::vector<Exit> exits;
  Graph split = graph;
  for (int from = 0; from < graph.size(); ++from) {
    if (graph.blocks[from].successors.size() != 2) continue;
    for (int to : graph.blocks[from].successors) {
      if (forward.loop_depth[to] >= forward.loop_depth[from] || predecessors[to].size() < 2) {
        continue;
      }
      exits.push_back({from, to});
      std::ranges::replace(split.blocks[from].successors, to, split.size());
      split.blocks.push_back({.successors = {to}});
    }
  }
  if (exits.empty() || !ideas.shared_levels || !ideas.weights) return {};

  const Placement placement = place_heddle(split, levels, ideas);
  std::vector<Exit> used;
  for (int added = graph.size(); added < split.size(); ++added) {
    if (placement[added].head.empty() && placement[added].tail.empty()) continue;
    used.push_back(exits[added - graph.size()]);
  }
  return used;
}

}  // namespace heddle::reconvergence
