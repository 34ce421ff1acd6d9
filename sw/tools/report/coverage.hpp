#pragma once

#include <cstdint>
#include <vector>

namespace heddle {

/// The time that a set of spans covers, however they overlap. They should come roughly in order of
/// their ends. Memory is bounded: old stretches are joined with their gaps, and a span that begins
/// within such a block takes those gaps to be evenly spread.
class Coverage {
 public:
  void add(std::uint64_t start, std::uint64_t end);
  std::uint64_t total() const { return total_; }

 private:
  struct Block {
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t covered;

    std::uint64_t covered_within(std::uint64_t from, std::uint64_t to) const;
  };

  void coarsen();

  std::vector<Block> blocks_;  ///< in order, and apart
  std::uint64_t total_ = 0;
};

}  // namespace heddle
