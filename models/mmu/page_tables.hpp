#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "heddle/registers/page_tables.h"

namespace heddle {

/// The entries that translate one address.
struct Walk {
  std::array<std::uint64_t, HEDDLE_TABLE_LEVELS> places{};  ///< their offsets into VRAM, by level
  unsigned level = HEDDLE_TABLE_LEVELS - 1;                 ///< of the last
  std::uint64_t leaf = 0;                                   ///< 0 if there is no page

  unsigned shift() const { return HEDDLE_LEVEL_SHIFT(level); }
};

/// Reads Sv48 page tables where they lie, in no time.
class PageTables {
 public:
  /// Addresses from `first` to `last`.
  struct Run {
    std::uint64_t first;
    std::uint64_t last;
  };

  void use(std::span<const std::byte> vram) { vram_ = vram; }
  void set_root(std::uint64_t offset) { root_ = offset; }

  Walk walk(std::uint64_t address) const;
  /// Narrows `limits` to the pages round `address` that continue one another in the same table.
  Run run_around(std::uint64_t address, const Walk& walk, Run limits) const;

 private:
  std::uint64_t entry_at(std::uint64_t place) const;

  std::span<const std::byte> vram_;
  std::uint64_t root_ = 0;
};

}  // namespace heddle
