#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include "heddle/driver/managed.h"
#include "sw/runtime/free_ranges.hpp"
#include "sw/runtime/managed_pages.hpp"

namespace heddle::runtime {

/// The process's managed memory: the same addresses on the host and on every card.
class ManagedMemory {
 public:
  /// The first call boots all cards, or throws Error. It is never destroyed.
  static ManagedMemory& instance();
  /// Null until then, and in a child of fork(), which has a plain copy. It needs no Lock.
  static ManagedMemory* existing();

  heddle_managed* space() const { return space_; }
  std::span<std::byte> program_view() const { return pages_.program_view(); }

  /// Zeroed. Throws Error if the host and the cards together could not hold it.
  std::uint64_t allocate(std::uint64_t bytes, std::uint64_t alignment = 1);
  void free(std::uint64_t address);

  /// Keeps a range on the host, where the kernel of the operating system can reach it. Gives the
  /// range to release, which may be shorter.
  std::span<std::byte> hold(const void* pointer, std::uint64_t bytes);
  void release(std::span<std::byte> range);

 private:
  struct Range {
    std::uint64_t bytes;
    std::uint64_t reserved;  ///< with the gap behind it
  };

  ManagedMemory();
  heddle_managed_host hooks();
  void protect(std::uint64_t address, std::uint64_t bytes, heddle_access access);
  static bool serve_fault(std::uint64_t address, bool writes);
  static void copy_for_child();

  ManagedPages pages_;
  heddle_managed* space_ = nullptr;
  FreeRanges free_;
  std::map<std::uint64_t, Range> ranges_;
  std::multimap<std::uint64_t, std::uint64_t> held_;
  std::uint64_t room_ = 0;
};

}  // namespace heddle::runtime
