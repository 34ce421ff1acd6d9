#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace heddle {

/// The cheapest likeness of a cache, for fast mode's estimates: two ways of sectored tags.
class TagSketch {
 public:
  /// Empties it too.
  void resize(std::uint64_t lines) { sets_.assign(lines / 2, {}); }
  std::uint64_t lines() const { return sets_.size() * 2; }

  /// Brings in `sectors` of line number `line`, and returns those that were not there. A line that
  /// `streams` does not become the more recent.
  unsigned touch(std::uint32_t line, unsigned sectors, bool streams = false) {
    if (sets_.empty()) return sectors;
    constexpr std::uint32_t golden_ratio = 0x9E3779B9;
    Set& set = sets_[std::uint64_t{line * golden_ratio} * sets_.size() >> 32U];
    if (set[0].line != line && !streams) std::swap(set[0], set[1]);
    Tag& tag = set[set[0].line != line && streams ? 1 : 0];
    if (tag.line != line) tag = {line, 0};
    return sectors & ~std::exchange(tag.sectors, tag.sectors | sectors);
  }

 private:
  struct Tag {
    std::uint32_t line = 0;
    std::uint32_t sectors = 0;
  };
  using Set = std::array<Tag, 2>;  ///< the more recent first

  std::vector<Set> sets_;
};

}  // namespace heddle
