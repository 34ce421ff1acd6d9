#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "heddle/scheduler/warp_scheduler.hpp"
#include "models/sm/branchless.hpp"

namespace heddle {

/// Warps that sleep until a known cycle, at a cost that does not grow with their number.
class WakeWheel {
 public:
  /// `cycle` is `now` or later.
  void add(WarpSet warps, Cycle cycle, Cycle now) {
    if (cycle - now >= span) return add_far(warps, cycle);
    near_[cycle % span] |= warps;
    occupied_ |= zero_unless(warps != 0, bit_of(cycle));
  }

  /// Takes out those of `warps` that would wake after `now` and before `end`.
  WarpSet take_early(WarpSet warps, Cycle end, Cycle now) {
    WarpSet taken = first_far_ < end ? take_far(warps, end - 1) : 0;
    for (Cycle cycle = now + 1; cycle < std::min(end, now + span); ++cycle) {
      WarpSet& entry = near_[cycle % span];
      taken |= entry & warps;
      entry &= ~warps;
      occupied_ &= ~zero_unless(entry == 0, bit_of(cycle));
    }
    return taken;
  }

  /// The warps that wake at `now`. Call it in every cycle in which any does.
  WarpSet take(Cycle now) {
    occupied_ &= ~bit_of(now);
    const WarpSet woken = std::exchange(near_[now % span], 0);
    return first_far_ > now ? woken : woken | take_far(far_, now);
  }

  void remove(WarpSet warps) {
    for (const unsigned place : isa::Each{occupied_}) {
      near_[place] &= ~warps;
      if (near_[place] == 0) occupied_ &= ~bit_of(place);
    }
    take_far(warps, never);
  }

  /// The first cycle from `now` on in which a warp wakes.
  Cycle next(Cycle now) const {
    const Cycle near = now + std::countr_zero(std::rotr(occupied_, now % span));
    return std::min(first_far_, never_unless(occupied_ != 0, near));
  }

 private:
  static constexpr unsigned span = 64;

  static std::uint64_t bit_of(Cycle cycle) { return std::uint64_t{1} << cycle % span; }

  [[gnu::noinline]] void add_far(WarpSet warps, Cycle cycle) {
    for (const unsigned warp : isa::Each{warps}) far_cycles_[warp] = cycle;
    far_ |= warps;
    if (warps != 0) first_far_ = std::min(first_far_, cycle);
  }

  [[gnu::noinline]] WarpSet take_far(WarpSet warps, Cycle last) {
    WarpSet woken = 0;
    Cycle first = never;
    for (const unsigned warp : isa::Each{far_}) {
      const bool wakes = zero_unless(far_cycles_[warp] <= last, warps & only(warp)) != 0;
      woken |= zero_unless(wakes, only(warp));
      first = std::min(first, never_unless(!wakes, far_cycles_[warp]));
    }
    far_ &= ~woken;
    first_far_ = first;
    return woken;
  }

  std::uint64_t occupied_ = 0;  ///< a bit for each entry of `near_` that holds a warp
  WarpSet far_ = 0;
  Cycle first_far_ = never;
  std::array<WarpSet, span> near_{};  ///< by cycle, going round
  std::array<Cycle, max_warps_per_scheduler> far_cycles_{};
};

}  // namespace heddle
