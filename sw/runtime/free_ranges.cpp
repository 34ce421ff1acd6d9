#include "sw/runtime/free_ranges.hpp"

namespace heddle::runtime {

FreeRanges::Ranges::iterator FreeRanges::erase(Ranges::iterator range) {
  by_size_.erase({range->second, range->first});
  return bytes_by_address_.erase(range);
}

void FreeRanges::give(std::uint64_t address, std::uint64_t bytes) {
  if (bytes == 0) return;
  auto next = bytes_by_address_.lower_bound(address);
  if (next != bytes_by_address_.end() && next->first == address + bytes) {
    bytes += next->second;
    next = erase(next);
  }
  if (next != bytes_by_address_.begin()) {
    if (const auto before = std::prev(next); before->first + before->second == address) {
      address = before->first;
      bytes += before->second;
      erase(before);
    }
  }
  bytes_by_address_.emplace(address, bytes);
  by_size_.emplace(bytes, address);
}

std::optional<std::uint64_t> FreeRanges::take(std::uint64_t bytes, std::uint64_t alignment) {
  const auto gap_before = [&](std::uint64_t address) { return -address & (alignment - 1); };
  auto fit = by_size_.lower_bound({bytes, 0});
  if (fit != by_size_.end() && gap_before(fit->second) + bytes > fit->first) {
    fit = by_size_.lower_bound({bytes + alignment - 1, 0});
  }
  if (fit == by_size_.end()) return std::nullopt;
  const auto [size, start] = *fit;
  const std::uint64_t gap = gap_before(start);
  erase(bytes_by_address_.find(start));
  give(start, gap);
  give(start + gap + bytes, size - gap - bytes);
  return start + gap;
}

}  // namespace heddle::runtime
