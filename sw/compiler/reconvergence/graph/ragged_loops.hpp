// Inner loops whose counts differ from lane to lane.
#pragma once

#include "sw/compiler/reconvergence/graph/loops.hpp"

namespace heddle::reconvergence {

/// The work of a block in one iteration of `outer`.
double work_in_iteration(const Graph& graph, const ForwardGraph& forward, const Loop& outer,
                         int block);

/// The header of a ragged loop, one iteration of which far outweighs the rest of `outer`, or
/// `no_block`. If lanes wait there, those that have left it come round and fill the warp again.
int find_loop_to_refill(const Graph& graph, const ForwardGraph& forward, const Loop& outer);

/// Refilling puts lanes out of step, so that even a uniform count no longer ends for all at once.
void part_at_exits_around_refills(Graph& graph, const ForwardGraph& forward);

/// A loop that is the first thing in another shares its header, and the two look like one. Returns
/// the exit of such an inner loop, if enough follows for lanes to wait there, or `no_block`.
int find_hidden_exit(const Graph& graph, const ForwardGraph& forward, const Loop& loop);

}  // namespace heddle::reconvergence
