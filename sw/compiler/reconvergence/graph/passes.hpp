#pragma once

#include "sw/compiler/reconvergence/graph/graph.hpp"
#include "sw/compiler/reconvergence/graph/placement.hpp"

namespace heddle::reconvergence {

// Each pass keeps every amount within `levels`, the most that one instruction can hold.

/// Yields at every block with several predecessors that is worth it, earliest join first
/// (M.-T. Tsai, master's thesis, National Cheng Kung University, 2026). To be worth it, a block and
/// its only successor, if it has one, need `least_instructions` besides their terminators.
Placement place_starlight(const Graph& graph, int levels, int least_instructions);

/// Yields at the immediate post-dominator of every branch.
Placement place_ipdom(const Graph& graph, int levels);

/// Gives every block a priority that falls with its address.
Placement place_minpc(const Graph& graph, int levels);

/// What `place_heddle` does beyond STARLIGHT. Each can be turned off to measure what it earns.
struct Ideas {
  bool uniformity = true;     ///< only divergent branches have joins
  bool loop_exits = true;     ///< lanes that leave a loop on different iterations meet at its exit
  bool loop_order = true;     ///< an exit waits for every join of its loop
  bool weights = true;        ///< a join must be followed by enough work to pay for it
  bool shared_levels = true;  ///< levels come from constraints, and raises go to cold blocks
  bool calls = true;          ///< a function's return is a join
  bool gathering = true;      ///< lanes of different iterations share a loop's heavy part
  bool refilling = true;      ///< lanes that leave a heavy ragged loop come round to it again
  bool chance = true;         ///< a simple loop of several entries has no join inside
};

/// Yields where divergent lanes meet and enough work follows, with as few raises as it can.
Placement place_heddle(const Graph& graph, int levels, const Ideas& ideas = {});

/// Branches that leave a loop for one block must all have one level, which can force raises into
/// the loop. Returns those that `place_heddle` would spare that if they had a block of their own.
std::vector<Exit> find_exits_to_split(const Graph& graph, int levels, const Ideas& ideas = {});

}  // namespace heddle::reconvergence
