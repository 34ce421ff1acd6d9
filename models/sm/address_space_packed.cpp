#include "models/sm/address_space_packed.hpp"

#include <algorithm>
#include <bit>

namespace heddle {

/// Takes an access to the lanes' stacks once `stacks_` is known, unless it straddles granules.
[[gnu::noinline]] AddressSpace::Went AddressSpace::try_stack(Warp& warp, const isa::Step& step,
                                                             isa::LaneMask active, bool records,
                                                             const isa::Offsets& offsets) {
  alignas(isa::row_alignment) static constexpr auto granules = [] {
    std::array<isa::Word, isa::packed_lanes> of_lane;
    for (unsigned lane = 0; lane < of_lane.size(); ++lane) of_lane[lane] = lane * stack_granule;
    return of_lane;
  }();
  const std::uint64_t lowest = offsets.origin + offsets.layout.lowest;
  const std::uint64_t highest = lowest + offsets.layout.span;
  const std::uint64_t address_bits = lowest | offsets.layout.low_bits;
  const bool is_in_granules =
      offsets.layout.is_uniform()
          ? lowest % stack_granule + step.bytes <= stack_granule
          : step.bytes <= stack_granule && (address_bits & (step.bytes - 1U)) == 0;
  if (lowest < HEDDLE_STACK_TOP - stack_bytes_of(warp) || highest >= HEDDLE_STACK_TOP ||
      !is_in_granules || !may_try(step, address_bits, true)) {
    return Went::nowhere;
  }
  const std::uint64_t origin = stack_address(warp, 0, lowest);
  const std::uint64_t last =
      stack_address(warp, isa::packed_lanes - 1, highest | (stack_granule - 1));
  if (!stacks_.holds(origin, last, 1) || !isa::fits_word(last - origin)) return Went::nowhere;

  alignas(isa::row_alignment) std::array<isa::Word, isa::packed_lanes> apart;
  const isa::Word* of_lane = granules.data();
  isa::Word least = granules[isa::lowest_lane(active)], most = granules[std::bit_width(active) - 1];
  isa::Layout layout{.block_step = stack_granule, .run_step = stack_granule};
  if (isa::packed::has_gaps(active)) layout.run_step = isa::Layout::irregular;
  if (!offsets.layout.is_uniform()) {
    apart.fill(0);
    of_lane = apart.data();
    least = INT32_MAX;
    most = INT32_MIN;
    const unsigned skew = lowest % stack_granule;
    for (const unsigned lane : isa::Each{active}) {
      // As stack_address() would give it, less `origin`.
      const unsigned depth = offsets.of_lane[lane] - offsets.layout.lowest + skew;
      const auto offset = static_cast<isa::Word>(
          (depth / stack_granule * isa::packed_lanes + lane) * stack_granule +
          depth % stack_granule - skew);
      apart[lane] = offset;
      least = std::min(least, offset);
      most = std::max(most, offset);
    }
    layout.block_step = layout.run_step = isa::Layout::irregular;
  }
  layout.lowest = least;
  layout.span = most - least;
  if (records) {
    record(step, active, {origin, of_lane, layout}, reach_.vram);
    reach_.in_vram = Space::stack;
    used_ = &stacks_;
  }
  step.move(step, warp.registers, active, stacks_.bytes + (origin - stacks_.base), of_lane, layout);
  return Went::to_vram;
}

}  // namespace heddle
