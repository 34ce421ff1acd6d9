#include "sw/compiler/reconvergence/graph/joins.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace heddle::reconvergence {
namespace {

/// A join costs a lower for each group that arrives, and often a raise, whether or not the lanes
/// did part. Each holds the warp as a branch does.
constexpr double work_that_pays_for_a_join = 5;
/// A loop's exit merges a group from each iteration, not just two sides.
constexpr double work_that_pays_for_an_exit = 2;
/// The chance that a warp takes more than one of a few cases among many.
constexpr double chance_among_cases = 1.0 / 2;
/// The share of warps that is taken to straddle an edge of the grid.
constexpr double chance_at_an_edge = 1.0 / 8;
/// Stands for the work of further iterations, or of an unknown caller.
constexpr double much_work = 64;

/// Follows the lanes of each side of a branch forward, naming each group by the node where it
/// formed, until one group is left. Two names that reach one node make it a join.
void mark_joins_of(int branch, const ForwardGraph& forward, std::vector<bool>& joins) {
  std::map<int, int> group_at;  // by position in the order
  for (int side : forward.successors[branch]) group_at[forward.position[side]] = side;
  while (group_at.size() > 1) {
    const auto [position, group] = *group_at.begin();
    group_at.erase(group_at.begin());
    for (int next : forward.successors[forward.order[position]]) {
      const auto [found, first] = group_at.emplace(forward.position[next], group);
      if (first || found->second == group) continue;
      joins[next] = true;
      found->second = next;
    }
  }
}

/// Leaves out the joins that only warps at an edge of the grid need. A loop that ends at such a
/// bound may still part the lanes of every warp.
std::vector<bool> find_common_joins(Graph graph, const ForwardGraph& forward) {
  for (int index = 0; index < graph.size(); ++index) {
    Block& block = graph.blocks[index];
    const auto leaves_loop = [&](int next) {
      return forward.loop_depth[next] < forward.loop_depth[index];
    };
    if (block.cause == Cause::edge_of_grid && std::ranges::none_of(block.successors, leaves_loop)) {
      block.divergent = false;
    }
  }
  return find_divergent_joins(graph, forward);
}

/// The work that must follow a join for it to pay.
double price_of(int node, const ForwardGraph& forward) {
  if (!forward.is_block(node)) return work_that_pays_for_a_join;
  const std::vector<int>& ways_in = forward.predecessors[node];
  if (!std::ranges::all_of(ways_in, [&](int from) { return forward.is_block(from); })) {
    return work_that_pays_for_an_exit;
  }
  const size_t cases = forward.successors[forward.dominator[node]].size();
  return work_that_pays_for_a_join / (cases > 2 * ways_in.size() ? chance_among_cases : 1);
}

/// For each node, whether lanes may leave it in several groups, one after another.
std::vector<bool> find_scattered(const Graph& graph, const ForwardGraph& forward,
                                 const std::vector<bool>& yields) {
  std::vector<bool> scattered = find_divergent_joins(graph, forward);
  for (int node : forward.order) {
    const int block = forward.block_of(node);
    if (yields[block] || graph.blocks[block].work_before_barrier) scattered[node] = false;
    if (!scattered[node]) continue;
    for (int next : forward.successors[node]) scattered[next] = true;
  }
  return scattered;
}

/// Adds to `join` all that lies between `node` and the last place where its lanes were together.
void add_awaited(int node, const ForwardGraph& forward, const std::vector<bool>& scattered,
                 Join& join) {
  int gate = forward.dominator[node];
  while (scattered[gate] || !forward.is_block(gate)) gate = forward.dominator[gate];
  join.gates.push_back(gate);

  std::set<int> seen{gate};
  for (std::vector<int> pending{node}; !pending.empty();) {
    const int current = pending.back();
    pending.pop_back();
    for (int from : forward.predecessors[current]) {
      if (!seen.insert(from).second) continue;
      pending.push_back(from);
      if (forward.is_block(from)) {
        join.awaited.push_back(from);
      } else {
        const std::vector<int>& body = forward.loop_repeated_by(from).blocks;
        join.awaited.insert(join.awaited.end(), body.begin(), body.end());
      }
    }
  }
}

}  // namespace

std::vector<bool> find_divergent_joins(const Graph& graph, const ForwardGraph& forward) {
  std::vector<bool> joins(forward.size());
  for (int node : forward.order) {
    if (forward.is_block(node) && graph.blocks[node].divergent) mark_joins_of(node, forward, joins);
  }
  return joins;
}

void drop_unprofitable_joins(const Graph& graph, const ForwardGraph& forward,
                             std::vector<bool>& joins) {
  const std::vector<bool> common = find_common_joins(graph, forward);
  // The work that a group which reaches a node alone does before it has to wait anyway.
  std::vector<double> work_alone(forward.size());
  for (int node : forward.order | std::views::reverse) {
    const Block& block = graph.blocks[forward.block_of(node)];
    double work = block.work;
    if (block.work_before_barrier) {
      work = *block.work_before_barrier;
    } else if (!forward.is_block(node) || (block.returns && !graph.is_kernel)) {
      work = much_work;
    } else {
      const std::vector<int>& successors = forward.successors[node];
      for (int next : successors) work += work_alone[next] / static_cast<double>(successors.size());
    }
    // A loop's header has one `lower`, for lanes that enter and lanes that go round.
    const bool yields_anyway =
        forward.is_block(node) && forward.last_node[node] != node && joins[forward.last_node[node]];
    const double chance = common[node] ? 1 : chance_at_an_edge;
    joins[node] = joins[node] && work * chance >= price_of(node, forward);
    work_alone[node] = joins[node] || yields_anyway ? 0 : work;
  }
}

std::vector<Join> describe_joins(const Graph& graph, const ForwardGraph& forward,
                                 const std::vector<bool>& joins) {
  std::vector<bool> yields(graph.size());
  for (int node : forward.order) {
    if (joins[node]) yields[forward.block_of(node)] = true;
  }
  const std::vector<bool> scattered = find_scattered(graph, forward, yields);

  std::vector<Join> result;
  for (int node : forward.order) {
    const int block = forward.block_of(node);
    if (!yields[block] || node != forward.last_node[block]) continue;
    Join join{.block = block};
    add_awaited(block, forward, scattered, join);
    if (node != block) {
      const std::vector<int>& body = forward.loop_repeated_by(node).blocks;
      join.awaited.insert(join.awaited.end(), body.begin(), body.end());
    }
    result.push_back(std::move(join));
  }
  return result;
}

}  // namespace heddle::reconvergence
