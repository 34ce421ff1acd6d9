// Orders a run of instructions, for few registers and short waits. It knows nothing of LLVM.
#pragma once

#include <vector>

namespace heddle::compiler {

/// Instructions in their source order, which is one that keeps to their dependences.
struct Dependences {
  struct Node {
    std::vector<int> before;  ///< the nodes that it must follow, each once
    std::vector<int> reads;   ///< values, each once
    std::vector<int> writes;
    unsigned latency = 0;
    bool loads = false;
  };
  struct Value {
    int writer = -1;        ///< -1 if it is there from the start
    bool outlives = false;  ///< something after the last node needs it
  };

  std::vector<Node> nodes;
  std::vector<Value> values;
  int bystanders = 0;  ///< values that are live throughout, and that no node names
};

using Order = std::vector<int>;

/// The most values that are live at once.
int registers_needed(const Dependences& graph, const Order& order);

/// The source order if that needs at most `enough` registers, or else the leaner of it and one that
/// uses up each value soon after it is made.
Order lean_order(const Dependences& graph, int enough);

/// Moves instructions ahead, loads above all, so that a warp which issues in order waits less. None
/// moves to where that would take more than `budget` registers.
Order hide_latencies(const Dependences& graph, const Order& order, int budget);

}  // namespace heddle::compiler
