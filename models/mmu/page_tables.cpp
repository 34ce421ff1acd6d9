#include "models/mmu/page_tables.hpp"

#include <algorithm>
#include <cstring>

namespace heddle {
namespace {

constexpr std::uint64_t entry_bytes = sizeof(std::uint64_t);

}  // namespace

std::uint64_t PageTables::entry_at(std::uint64_t place) const {
  std::uint64_t entry = 0;
  if (place + entry_bytes <= vram_.size()) std::memcpy(&entry, &vram_[place], entry_bytes);
  return entry;
}

Walk PageTables::walk(std::uint64_t address) const {
  Walk walk;
  if (root_ == 0 || address >> HEDDLE_LEVEL_SHIFT(HEDDLE_TABLE_LEVELS) != 0) return walk;
  for (std::uint64_t table = root_;; --walk.level) {
    const std::uint64_t index = (address >> walk.shift()) % HEDDLE_TABLE_ENTRIES;
    const std::uint64_t entry = entry_at(walk.places[walk.level] = table + index * entry_bytes);
    if ((entry & HEDDLE_PTE_VALID) == 0) return walk;
    table = HEDDLE_PTE_TARGET(entry);
    if ((entry & HEDDLE_PTE_READ) != 0) {
      if (table % (std::uint64_t{1} << walk.shift()) == 0) walk.leaf = entry;
      return walk;
    }
    const bool is_pointer = (entry & (HEDDLE_PTE_WRITE | HEDDLE_PTE_EXECUTE | HEDDLE_PTE_BUS)) == 0;
    if (walk.level == 0 || !is_pointer || table >= vram_.size()) return walk;
  }
}

PageTables::Run PageTables::run_around(std::uint64_t address, const Walk& walk, Run limits) const {
  const std::uint64_t page_bytes = std::uint64_t{1} << walk.shift();
  const std::uint64_t step = HEDDLE_PTE_OF(page_bytes);
  const std::uint64_t place = walk.places[walk.level];
  const std::uint64_t index = (address >> walk.shift()) % HEDDLE_TABLE_ENTRIES;
  Run run{address & -page_bytes, address | (page_bytes - 1)};
  for (std::uint64_t back = 1; walk.leaf != 0 && back <= index && run.first > limits.first &&
                               entry_at(place - back * entry_bytes) == walk.leaf - back * step;
       ++back) {
    run.first -= page_bytes;
  }
  for (std::uint64_t on = 1;
       walk.leaf != 0 && index + on < HEDDLE_TABLE_ENTRIES && run.last < limits.last &&
       entry_at(place + on * entry_bytes) == walk.leaf + on * step;
       ++on) {
    run.last += page_bytes;
  }
  return {std::max(run.first, limits.first), std::min(run.last, limits.last)};
}

}  // namespace heddle
