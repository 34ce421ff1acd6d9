#include "sw/tools/report/coverage.hpp"

#include <algorithm>
#include <cmath>

namespace heddle {
namespace {

constexpr std::size_t most_blocks = 4096;

}  // namespace

std::uint64_t Coverage::Block::covered_within(std::uint64_t from, std::uint64_t to) const {
  const std::uint64_t length = std::min(end, to) - std::max(start, from);
  return std::llround(static_cast<double>(covered) / (end - start) * length);
}

void Coverage::add(std::uint64_t start, std::uint64_t end) {
  if (start >= end) return;
  const auto first = std::ranges::upper_bound(blocks_, start, {}, &Block::end);
  const auto last = std::ranges::lower_bound(blocks_, end, {}, &Block::start);
  std::vector<Block> pieces{{start, end, end - start}};
  total_ += end - start;
  for (auto block = first; block != last; ++block) {
    total_ -= block->covered;
    const auto keep = [&](auto place, std::uint64_t from, std::uint64_t to) {
      if (from < to)
        total_ += pieces.insert(place, {from, to, block->covered_within(from, to)})->covered;
    };
    keep(pieces.begin(), block->start, start);
    keep(pieces.end(), end, block->end);
  }
  blocks_.insert(blocks_.erase(first, last), pieces.begin(), pieces.end());
  if (blocks_.size() > most_blocks) coarsen();
}

/// Halves the older half, so a block is the coarser the longer ago it lies.
void Coverage::coarsen() {
  constexpr std::size_t pairs = most_blocks / 4;
  for (std::size_t i = 0; i < pairs; ++i) {
    const Block earlier = blocks_[2 * i];
    const Block later = blocks_[2 * i + 1];
    blocks_[i] = {earlier.start, later.end, earlier.covered + later.covered};
  }
  blocks_.erase(blocks_.begin() + pairs, blocks_.begin() + 2 * pairs);
}

}  // namespace heddle
