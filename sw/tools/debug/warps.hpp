#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "heddle/card/card.hpp"
#include "sw/tools/debug/warp_thread.hpp"

namespace heddle::gdb {

/// The threads of one card's launches in progress. A warp gets one when it is first asked for.
class Warps {
 public:
  /// All cards take their numbers from one `census`.
  Warps(Card& card, std::optional<unsigned> card_number, unsigned warp_size,
        const CommonMemory& memory, Census& census)
      : card_(card),
        card_number_(card_number),
        warp_size_(warp_size),
        memory_(memory),
        census_(census) {}

  /// From 1, over all cards. A launch that has none gets the next.
  std::uint64_t number_of(const Launch& launch);
  void launch_finished(const Launch& launch);

  std::shared_ptr<WarpThread> thread_of(Warp& warp);
  /// Those with a lane that has not ended.
  std::vector<std::shared_ptr<WarpThread>> all();
  /// Selects the first lane of `site`. Null if that warp has gone.
  std::shared_ptr<WarpThread> select(const Launch& launch, const Fault::Site& site);

 private:
  Card& card_;
  const std::optional<unsigned> card_number_;
  const unsigned warp_size_;
  const CommonMemory& memory_;
  Census& census_;
  std::map<const Launch*, std::uint64_t> numbers_;
  std::map<const Warp*, std::shared_ptr<WarpThread>> threads_;
};

}  // namespace heddle::gdb
