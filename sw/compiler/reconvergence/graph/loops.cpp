#include "sw/compiler/reconvergence/graph/loops.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace heddle::reconvergence {
namespace {

/// Each entry that is tried as a header costs a search of the whole function.
constexpr int most_headers_to_try = 64;

void find_side_entries(Loop& loop, const Edges& predecessors) {
  const auto is_inside = [&](int block) { return loop.contains(block); };
  loop.side_entries.clear();
  for (int block : loop.blocks) {
    if (block != loop.header && !std::ranges::all_of(predecessors[block], is_inside)) {
      loop.side_entries.push_back(block);
    }
  }
}

/// The graph in which every way into `loop` leads to `header`.
Edges entered_at(int header, const Loop& loop, Edges edges) {
  for (int from = 0; std::cmp_less(from, edges.size()); ++from) {
    if (loop.contains(from)) continue;
    std::ranges::replace_if(edges[from], [&](int to) { return loop.contains(to); }, header);
  }
  return edges;
}

size_t sum_of_depths(const Edges& edges) {
  size_t sum = 0;
  for (const Loop& loop : find_loops(edges)) sum += loop.blocks.size();
  return sum;
}

}  // namespace

bool Loop::contains(int block) const { return std::ranges::binary_search(blocks, block); }

bool Loop::is_left_by(const Block& block) const {
  return !std::ranges::all_of(block.successors, [&](int next) { return contains(next); });
}

bool Loop::is_ragged(const Graph& graph) const {
  return std::ranges::any_of(blocks, [&](int block) {
    return graph.blocks[block].cause == Cause::data && is_left_by(graph.blocks[block]);
  });
}

std::vector<Loop> find_loops(const Edges& edges) {
  const int count = static_cast<int>(edges.size());
  const Edges predecessors = reversed(edges);
  const DepthFirstOrders orders = search_depth_first(edges);
  const std::vector<int> entered = positions_in(orders.pre_order, count);
  const std::vector<int> left = positions_in(orders.reverse_post_order, count);

  // A header's loop is made of its descendants in the search that lead back to it.
  std::vector<Loop> loops;
  std::vector<int> claimed_by(count, no_block);
  for (int header : orders.pre_order | std::views::reverse) {
    Loop loop{.header = header};
    const auto add_predecessors = [&](int block) {
      for (int from : predecessors[block]) {
        const bool descends = entered[from] >= entered[header] && left[from] >= left[header];
        if (!descends || claimed_by[from] == header) continue;
        claimed_by[from] = header;
        loop.blocks.push_back(from);
      }
    };
    add_predecessors(header);
    for (size_t done = 0; done < loop.blocks.size();) add_predecessors(loop.blocks[done++]);
    if (loop.blocks.empty()) continue;
    std::ranges::sort(loop.blocks);
    find_side_entries(loop, predecessors);
    loops.push_back(std::move(loop));
  }
  return loops;
}

std::vector<Loop> find_shallowest_loops(const Edges& edges) {
  Edges reduced = edges;
  std::vector<Loop> loops = find_loops(edges);
  for (int tries = most_headers_to_try;; loops = find_loops(reduced)) {
    const auto outermost = std::find_if(
        loops.rbegin(), loops.rend(), [](const Loop& loop) { return !loop.side_entries.empty(); });
    if (outermost == loops.rend()) break;
    tries -= 1 + static_cast<int>(outermost->side_entries.size());
    if (tries < 0) break;

    Edges best = entered_at(outermost->header, *outermost, reduced);
    for (int entry : outermost->side_entries) {
      Edges other = entered_at(entry, *outermost, reduced);
      if (sum_of_depths(other) < sum_of_depths(best)) best = std::move(other);
    }
    reduced = std::move(best);
  }
  const Edges predecessors = reversed(edges);
  for (Loop& loop : loops) find_side_entries(loop, predecessors);
  return loops;
}

ForwardGraph::ForwardGraph(const Graph& graph)
    : block_count(graph.size()),
      loops(find_shallowest_loops(graph.edges())),
      last_node(block_count),
      loop_depth(block_count),
      successors(block_count + loops.size()) {
  std::iota(last_node.begin(), last_node.end(), 0);
  for (int node = block_count; node < size(); ++node) last_node[block_of(node)] = node;

  const auto connect = [&](int node, int from_block, int to) {
    const bool repeats =
        !is_block(last_node[to]) && loop_repeated_by(last_node[to]).contains(from_block);
    const int target = repeats ? last_node[to] : to;
    if (std::ranges::count(successors[node], target) == 0) successors[node].push_back(target);
  };
  for (int block : search_depth_first(graph.edges()).pre_order) {
    for (int to : graph.blocks[block].successors) connect(block, block, to);
  }
  for (int node = block_count; node < size(); ++node) {
    const Loop& loop = loop_repeated_by(node);
    for (int block : loop.blocks) {
      ++loop_depth[block];
      for (int to : graph.blocks[block].successors) {
        if (!loop.contains(to)) connect(node, block, to);
      }
    }
  }
  predecessors = reversed(successors);
  order = search_depth_first(successors).reverse_post_order;
  position = positions_in(order, size());
  dominator = immediate_dominators(successors);
}

bool ForwardGraph::dominates(int above, int node) const {
  while (position[node] > position[above]) node = dominator[node];
  return node == above;
}

}  // namespace heddle::reconvergence
