#pragma once

#include <fstream>
#include <sstream>

#include "tests/sw/driver/rig.hpp"

extern "C" {
#include "sw/driver/paging.h"
}

namespace heddle::test {

inline constexpr std::uint64_t managed = HEDDLE_MANAGED_BASE;

/// A rig that has started with the kernels of page_kernels.c.
struct PagedRig : Rig {
  explicit PagedRig(const Setup& setup = {}) : Rig(setup) {
    std::ostringstream file;
    file << std::ifstream(GUESTS "/page_kernels.elf").rdbuf();
    kernels = file.str();
    start();
  }

  std::uint64_t count(const std::string& name) const { return context.counters.total(name); }

  /// The entry that maps an address, or 0, and its page's size. It walks the tables in VRAM.
  std::pair<std::uint64_t, std::uint64_t> leaf_of(std::uint64_t address) {
    std::uint64_t table = heddle_read_register(device, HEDDLE_REG_MMU_ROOT);
    for (unsigned shift = 39;; shift -= 9) {
      std::uint64_t entry = 0;
      heddle_read(device, &entry, HEDDLE_PHYSICAL_BASE + table + 8 * (address >> shift & 511), 8);
      if (entry == 0 || (entry & 0b1110) != 0) return {entry, 1ULL << shift};
      table = entry >> 10 << 12;
    }
  }
};

}  // namespace heddle::test
