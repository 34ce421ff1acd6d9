// Lanes that stand in a loop are picked up by any that pass them, without an instruction.
#pragma once

#include <vector>

#include "sw/compiler/reconvergence/graph/loops.hpp"

namespace heddle::reconvergence {

/// Whether this is a loop of several entries whose lanes do better to meet by chance than to wait.
bool is_left_to_chance(const Graph& graph, const ForwardGraph& forward, const Loop& loop);

/// Clears the joins in such loops.
void drop_chance_joins(const Graph& graph, const ForwardGraph& forward, std::vector<bool>& joins);

}  // namespace heddle::reconvergence
