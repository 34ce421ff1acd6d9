#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace heddle::runtime {

/// Addresses that are not in use. Each call takes logarithmic time.
class FreeRanges {
 public:
  void give(std::uint64_t address, std::uint64_t bytes);
  /// From the smallest range that is sure to have room.
  std::optional<std::uint64_t> take(std::uint64_t bytes, std::uint64_t alignment);

 private:
  using Ranges = std::map<std::uint64_t, std::uint64_t>;

  Ranges::iterator erase(Ranges::iterator range);

  Ranges bytes_by_address_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;
};

}  // namespace heddle::runtime
