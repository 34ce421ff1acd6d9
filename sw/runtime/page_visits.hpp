#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <unordered_map>

namespace heddle::runtime {

/// Finds out whether the program keeps coming back to the same pages, without its noticing. Pages
/// of a shared mapping keep their contents when they leave the page table, and the next access puts
/// them back, which /proc/self/pagemap shows.
class PageVisits {
 public:
  using Clock = std::chrono::steady_clock;

  struct Visits {
    std::size_t pages = 0;
    /// The longest time since the first visit of any of them.
    Clock::duration longest_stay{};
  };

  /// Call it again and again. Gives the pages of `mapping` that the program has visited since the
  /// last call.
  Visits look_at(std::span<std::byte> mapping);

 private:
  std::set<const std::byte*> watched_;
  std::unordered_map<std::uintptr_t, Clock::time_point> first_visits_;
};

}  // namespace heddle::runtime
