#pragma once

#include "sw/compiler/reconvergence/graph/loops.hpp"

namespace heddle::reconvergence {

/// A loop that lanes leave at times of their own may do most of its work in a part that they can
/// skip. Returns its first block, or `no_block`. If lanes wait there while the others go round
/// until they need it too, it runs once for lanes of different iterations.
int find_heavy_part(const Graph& graph, const ForwardGraph& forward, const Loop& loop);

/// The same for a loop that is in the caller: the block at which lanes should wait while those that
/// return early come round again, or `no_block`.
int find_gathering_for_caller(const Graph& graph, const ForwardGraph& forward);

}  // namespace heddle::reconvergence
