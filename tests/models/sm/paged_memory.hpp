#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "heddle/abi/abi.h"
#include "models/memory/vram.hpp"
#include "models/mmu/mmu.hpp"
#include "tests/models/mmu/tables.hpp"

namespace heddle::test {

/// VRAM and an MMU for one SM, with a driver that answers a batch of faults at once.
class PagedMemory {
 public:
  /// Where the bus shows VRAM, as it would a peer's.
  static constexpr std::uint64_t window = 0x4000'0000;

  Vram vram;
  Mmu mmu;
  std::optional<Tables> tables;
  std::vector<std::vector<std::uint64_t>> batches;  ///< less HEDDLE_MANAGED_BASE

  PagedMemory(const Setup& setup, const MemoryFigures& figures)
      : vram("vram", setup), mmu("mmu", setup, 1, selector_, figures) {
    mmu.map.vram.bind(vram.raw);
    mmu.report_to({[this] { serve(); }, [] {}});
  }

  /// Maps the first 32 MiB, for programs and for modules.
  void start() {
    tables.emplace(*mmu.map.vram[0], root);
    for (std::uint64_t offset = 0; offset < root; offset += HEDDLE_LARGE_PAGE_BYTES) {
      tables->map(HEDDLE_VRAM_BASE + offset, offset, Tables::read_write, 1);
      tables->map(HEDDLE_VRAM_BASE + HEDDLE_VIEW_MODULES * HEDDLE_VIEW_BYTES + offset, offset,
                  Tables::execute, 1);
    }
    mmu.set_root(root);
  }

  /// Managed pages for VRAM from `offset` on: see Job::pages and Job::frames.
  void manage(std::uint64_t offset, const std::string& pages, unsigned frames) {
    offset_ = offset;
    pages_ = pages;
    frames_ = frames;
    for (unsigned page = 0; page < pages.size(); ++page) map(page, pages[page]);
  }

 private:
  static constexpr std::uint64_t root = 32 << 20;

  void map(unsigned page, char state) {
    const std::uint64_t address = HEDDLE_MANAGED_BASE + page * HEDDLE_PAGE_BYTES;
    const std::uint64_t target = offset_ + page * HEDDLE_PAGE_BYTES;
    tables->map(address, target,
                state == 'v'   ? Tables::read_write
                : state == 'r' ? Tables::read
                               : 0);
    if (state == 'b') tables->map(address, window + target, Tables::read_write | Tables::io);
    mmu.invalidate(address, HEDDLE_PAGE_BYTES);
  }

  void serve() {
    std::vector<std::uint64_t>& batch = batches.emplace_back();
    for (; mmu.fault() != 0; mmu.pass_fault()) batch.push_back(mmu.fault() - HEDDLE_MANAGED_BASE);
    for (const std::uint64_t fault : batch) {
      const unsigned page = fault / HEDDLE_PAGE_BYTES;
      if (pages_.at(page) == 'x') {
        mmu.cancel(HEDDLE_MANAGED_BASE + page * HEDDLE_PAGE_BYTES);
        continue;
      }
      map(page, 'v');
      brought_.push_back(page);
      if (brought_.size() <= frames_) continue;
      map(brought_.front(), '-');
      brought_.pop_front();
    }
    mmu.replay();
  }

  static constexpr Mode mode = Mode::timed;
  static inline const ModeSelector selector_{mode};
  std::uint64_t offset_ = 0;
  std::string pages_;
  unsigned frames_ = 0;
  std::deque<unsigned> brought_;
};

}  // namespace heddle::test
