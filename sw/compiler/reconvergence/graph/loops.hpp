#pragma once

#include <vector>

#include "sw/compiler/reconvergence/graph/graph.hpp"

namespace heddle::reconvergence {

/// With no profile, this stands in for the count of every loop.
constexpr double iterations_of_a_loop = 8;

/// A cycle of the graph. An irreducible one has side entries besides its header.
struct Loop {
  int header;
  std::vector<int> blocks;  ///< sorted, with those of inner loops
  std::vector<int> side_entries;

  bool contains(int block) const;
  bool is_left_by(const Block& block) const;
  /// Whether lanes leave it by what they have read, each after a count of its own.
  bool is_ragged(const Graph& graph) const;
};

/// Every loop, inner ones before those around them. Of several entries, the header is the first
/// that a depth-first search finds.
std::vector<Loop> find_loops(const Edges& edges);

/// The same, but the header is the entry that leaves least in inner loops. A jump into the middle
/// of a loop then does not turn it inside out.
std::vector<Loop> find_shallowest_loops(const Edges& edges);

/// The graph as time sees it, with no cycle. Each loop gains a node for "the next iteration": its
/// back edges lead there, and from there edges lead to the loop's exits, since lanes that go round
/// again get to an exit later than those that left. Nodes below `block_count` are blocks.
struct ForwardGraph {
  explicit ForwardGraph(const Graph& graph);

  int size() const { return static_cast<int>(successors.size()); }
  bool is_block(int node) const { return node < block_count; }
  const Loop& loop_repeated_by(int node) const { return loops[node - block_count]; }
  int block_of(int node) const { return is_block(node) ? node : loop_repeated_by(node).header; }
  bool dominates(int above, int node) const;

  int block_count;
  std::vector<Loop> loops;
  std::vector<int> last_node;   ///< of each block: itself, or for a header the next iteration
  std::vector<int> loop_depth;  ///< of each block
  Edges successors;
  Edges predecessors;
  std::vector<int> order;  ///< topological, so a whole loop comes before any of its exits
  std::vector<int> position;
  std::vector<int> dominator;
};

}  // namespace heddle::reconvergence
