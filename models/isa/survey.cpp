#include "models/isa/survey.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace heddle::isa {
namespace {

using packed::any_bits;
using packed::Block;
using packed::if_active;
using packed::write_all;

/// Combines a block's words. GCC would take such loops a word at a time.
Word fold(const Block& block, auto combine) {
  using Half = Word __attribute__((vector_size(sizeof block / 2)));
  Half half = __builtin_shufflevector(block, block, 0, 1, 2, 3);
  half = combine(half, __builtin_shufflevector(block, block, 4, 5, 6, 7));
  half = combine(half, __builtin_shufflevector(half, half, 2, 3, 0, 1));
  return combine(half, __builtin_shufflevector(half, half, 1, 0, 3, 2))[0];
}

/// For offsets that follow no rule, unless they are all the same.
Layout bounds_of(const Word* offsets) {
  Block least = *reinterpret_cast<const Block*>(offsets), most = least, changes{};
  for (std::size_t lane = 0; lane < packed_lanes; lane += block_lanes) {
    const Block block = *reinterpret_cast<const Block*>(offsets + lane);
    least = block < least ? block : least;
    most = block > most ? block : most;
    changes |= block ^ offsets[0];
  }
  const Word lowest = fold(least, [](auto one, auto other) { return one < other ? one : other; });
  const Word highest = fold(most, [](auto one, auto other) { return one > other ? one : other; });
  const Word differing = fold(changes, std::bit_or{});
  return {lowest, static_cast<std::uint32_t>(highest) - lowest, Layout::irregular,
          differing == 0 ? std::uint8_t{0} : Layout::irregular,
          static_cast<std::uint8_t>(differing)};
}

/// Returns false unless all that are `active` fit. The others become 0.
bool take_offsets(const std::uint64_t* values, std::uint64_t origin, LaneMask active,
                  Word* offsets) {
  std::uint32_t beyond = 0;
  HEDDLE_LANES_ARE_APART
  for (std::size_t lane = 0; lane < packed_lanes; ++lane) {
    const std::uint64_t raised = values[lane] - origin + 0x8000'0000;
    offsets[lane] = if_active(active, lane, static_cast<Word>(raised ^ 0x8000'0000), 0);
    beyond |= if_active(active, lane, static_cast<Word>(raised >> 32), 0);
  }
  return beyond == 0;
}

/// Whether each block of offsets rises by `step` from its first, but for wrapping.
bool rises_in_blocks(const Word* offsets, std::uint32_t step) {
  using Unsigned = std::uint32_t __attribute__((vector_size(sizeof(Block)), may_alias));
  const Unsigned rises = Unsigned{0, 1, 2, 3, 4, 5, 6, 7} * step;
  Unsigned strays{};
  for (std::size_t lane = 0; lane < packed_lanes; lane += block_lanes) {
    const Unsigned block = *reinterpret_cast<const Unsigned*>(offsets + lane);
    strays |= (block - static_cast<std::uint32_t>(offsets[lane])) ^ rises;
  }
  return fold(__builtin_convertvector(strays, Block), std::bit_or{}) == 0;
}

Layout layout_of(const Word* offsets) {
  const std::int64_t step = std::int64_t{offsets[1]} - offsets[0];
  if (step < 0 || step > most_access_bytes || !rises_in_blocks(offsets, step)) {
    return bounds_of(offsets);
  }
  std::int64_t lowest = offsets[0], highest = lowest, strays = 0, differing = step;
  for (unsigned lane = block_lanes; lane < packed_lanes; lane += block_lanes) {
    lowest = std::min<std::int64_t>(lowest, offsets[lane]);
    highest = std::max<std::int64_t>(highest, offsets[lane]);
    strays |= offsets[lane] ^ (offsets[0] + lane * step);
    differing |= offsets[lane] ^ offsets[0];
  }
  highest += (block_lanes - 1) * step;
  if (!fits_word(highest)) return bounds_of(offsets);
  const auto small_step = static_cast<std::uint8_t>(step);
  return {static_cast<Word>(lowest), static_cast<std::uint32_t>(highest - lowest), small_step,
          strays == 0 ? small_step : Layout::irregular, static_cast<std::uint8_t>(differing)};
}

/// Takes the offsets from the first lane's value.
bool survey_each(const auto* values, LaneMask active, Survey& survey) {
  const std::uint64_t first = values[lowest_lane(active)];
  std::int64_t lowest = 0, highest = 0, differing = 0;
  for (const unsigned lane : Each{active}) {
    const std::int64_t offset = values[lane] - first;
    survey.offsets[lane] = static_cast<Word>(offset);
    lowest = std::min(lowest, offset);
    highest = std::max(highest, offset);
    differing |= offset;
  }
  survey.origin += first;
  survey.layout = {static_cast<Word>(lowest),
                   static_cast<std::uint32_t>(highest) - static_cast<std::uint32_t>(lowest),
                   Layout::irregular, differing == 0 ? std::uint8_t{0} : Layout::irregular,
                   static_cast<std::uint8_t>(differing)};
  return fits_word(lowest) && fits_word(highest);
}

/// Idle lanes get the first active one's offset.
bool survey_all(const Registers& registers, int number, bool has_words, LaneMask active,
                Survey& survey) {
  const unsigned first = lowest_lane(active);
  if (has_words) {
    const Word* const words = registers.words(number);
    write_all(survey.offsets.data(), [=, idle = words[first]](std::size_t lane) {
      return if_active(active, lane, words[lane], idle);
    });
  } else {
    survey.origin = registers.wide(number)[first];
    if (!take_offsets(registers.wide(number), survey.origin, active, survey.offsets.data())) {
      return false;
    }
  }
  survey.layout = bounds_of(survey.offsets.data());
  return true;
}

}  // namespace

[[HEDDLE_PACKED]] bool survey_register(Registers& registers, int number) {
  Forms& forms = registers.forms(number);
  Word* const offsets = registers.words(number);
  if ((forms & (form::based | form::narrow)) == 0) {
    const std::uint64_t* const values = registers.wide(number);
    registers.scalar(number) = values[0];
    forms = form::wide;
    if (!take_offsets(values, values[0], first_lanes(packed_lanes), offsets)) return false;
  } else if ((forms & form::based) == 0) {
    registers.scalar(number) = 0;
  }
  registers.layout(number) = layout_of(offsets);
  forms |= form::based | form::surveyed;
  return true;
}

[[HEDDLE_PACKED]] bool survey_lanes(const Step& step, const Registers& registers, LaneMask active,
                                    Survey& survey) {
  const int base = step.row1, count = std::popcount(active);
  const bool has_words = (registers.forms(base) & (form::narrow | form::based)) != 0;
  survey.origin = has_words ? registers.origin(base) : 0;
  const bool fits = count >= dense_lanes ? survey_all(registers, base, has_words, active, survey)
                    : has_words          ? survey_each(registers.words(base), active, survey)
                                         : survey_each(registers.wide(base), active, survey);
  const std::uint32_t bytes = step.bytes;
  if (fits && survey.layout.span == (count - 1) * bytes && !packed::has_gaps(active)) {
    const std::uint32_t start = survey.layout.lowest - lowest_lane(active) * bytes;
    const auto strays = [&](std::uint32_t lane) {
      return if_active<std::uint32_t>(active, lane, survey.offsets[lane] ^ (start + lane * bytes),
                                      0);
    };
    if (count != 1 && any_bits(strays) == 0) survey.layout.run_step = bytes;
  }
  return fits;
}

[[HEDDLE_PACKED]] void describe_offsets(const Step& step, LaneMask active, const Offsets& offsets,
                                        Addresses& addresses) {
  using enum Addresses::Pattern;
  const Layout layout = offsets.layout;
  const std::uint64_t origin = offsets.origin;
  write_all(addresses.of_lane.data(), [origin, of_lane = offsets.of_lane](std::size_t lane) {
    return origin + of_lane[lane];
  });
  addresses.lowest = origin + layout.lowest;
  addresses.highest = origin + layout.lowest + layout.span;
  const auto pattern_of = [](unsigned between, unsigned bytes) {
    return between == 0 ? uniform : between == bytes ? contiguous : scattered;
  };
  addresses.pattern = pattern_of(layout.run_step, step.bytes);
  // An element is not next to the same one of the next lane.
  addresses.in_blocks = active == first_lanes(packed_lanes)
                            ? pattern_of(layout.block_step, step.elements == 1 ? step.bytes : 0)
                            : scattered;
}

}  // namespace heddle::isa
