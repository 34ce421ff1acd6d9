#include "models/support/shared_banks.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "heddle/abi/abi.h"
#include "heddle/support/cycle.hpp"
#include "models/support/sm_shape.hpp"

namespace heddle {
namespace {

constexpr unsigned word_bytes = 4;
constexpr unsigned most_banks = 64;

/// The logarithm of the words that one lane moves.
unsigned width_of(const Access& access) { return access.origin.bytes / (2 * word_bytes); }

bool is_plain(const Access& access) {
  return access.origin.kind == isa::Kind::load || access.origin.kind == isa::Kind::store;
}

bool is_paired(const Access& access, unsigned distance) {
  const auto& of_lane = access.addresses.of_lane;
  for (const unsigned lane : isa::Each{access.lanes}) {
    const unsigned other = lane ^ distance;
    if ((access.lanes >> other & 1) != 0 && of_lane[lane] != of_lane[other]) return false;
  }
  return true;
}

/// Calls `visit` with the active lanes of each part that has any.
void for_each_part(isa::LaneMask lanes, unsigned lanes_a_part, auto visit) {
  while (lanes != 0) {
    const isa::LaneMask part = isa::first_lanes(lanes_a_part)
                               << (isa::lowest_lane(lanes) & -lanes_a_part);
    visit(lanes & part);
    lanes &= ~part;
  }
}

}  // namespace

SharedBanks::SharedBanks(Config& config)
    : banks_(config.power_of_two("shared.banks", 32, {1, most_banks}, "banks",
                                 "Shared-memory banks, each 4 bytes wide")),
      first_part_(isa::first_lanes(banks_)),
      latency_(config.integer("shared.latency", 24, {1, 4096}, "cycles",
                              "From a load of shared memory to its use")),
      path_bytes_(config.power_of_two("lsu.path_bytes", 64, {4, 1024}, "bytes",
                                      "What L1 and shared memory together move in a cycle")),
      pass_cycles_(divide_up(banks_ * word_bytes, path_bytes_)),
      atomic_cycles_(config.integer("shared.atomic_cycles", 2, {1, 1000}, "cycles",
                                    "The least for a pass of an atomic, which reads and writes")),
      counts_increments_(
          config.flag("shared.counts_increments", false,
                      "Lanes that add 1 to the same word, and use no result, share a pass")),
      words_(SmShape{config}.shared_kb * 1024 / word_bytes) {}

SharedBanks::Cost SharedBanks::cost_of(const Access& access) const {
  const unsigned lanes = lanes_a_part(access);
  const unsigned least = access.is_combined || is_one_part(access) ? 1 : count_parts(access, lanes);
  unsigned conflicts = 0;
  if (may_conflict(access)) {
    for_each_part(access.lanes, lanes,
                  [&](isa::LaneMask part) { conflicts += conflicts_among(access, part); });
  }
  const unsigned passes = least + conflicts;
  const unsigned each = is_plain(access) ? pass_cycles_ : std::max(pass_cycles_, atomic_cycles_);
  return {passes, conflicts, passes * each, latency_ + (passes - 1) * each};
}

unsigned SharedBanks::lanes_a_part(const Access& access) const {
  const unsigned width = width_of(access);
  const unsigned lanes = std::max(1U, banks_ >> width);
  const bool packs = width != 0 && access.origin.kind == isa::Kind::load && !access.is_matrix &&
                     (is_paired(access, 1) || is_paired(access, 2));
  return packs ? 2 * lanes : lanes;
}

unsigned SharedBanks::count_parts(const Access& access, unsigned lanes_a_part) const {
  unsigned parts = 0;
  for_each_part(access.lanes, lanes_a_part, [&](isa::LaneMask /*part*/) { ++parts; });
  // With very few banks, even one lane needs several passes.
  return parts * std::max(1U, (1U << width_of(access)) >> std::countr_zero(banks_));
}

bool SharedBanks::may_conflict(const Access& access) const {
  if (!is_plain(access)) return !access.is_combined;
  const isa::Addresses& addresses = access.addresses;
  return addresses.pattern == isa::Addresses::Pattern::scattered &&
         addresses.highest / word_bytes - addresses.lowest / word_bytes >= banks_;
}

/// A lane's first word stands for the others, which lie in the banks that follow.
unsigned SharedBanks::conflicts_among(const Access& access, isa::LaneMask lanes) const {
  const bool shares_words = is_plain(access) || (access.is_increment && counts_increments_);
  const std::uint8_t mark = shares_words ? 1 : 0;
  const unsigned bank_mask = (banks_ - 1) & -(1U << width_of(access));
  wanted_.resize(words_);
  std::uint8_t* const wanted = wanted_.data();
  const auto word_of = [&](unsigned lane) -> unsigned {
    return (access.addresses.of_lane[lane] - HEDDLE_SHARED_BASE) / word_bytes;
  };
  std::array<std::uint8_t, most_banks> queued{};
  for (const unsigned lane : isa::Each{lanes}) {
    const unsigned word = word_of(lane);
    queued[word & bank_mask] += 1 - wanted[word];
    wanted[word] = mark;
  }
  for (const unsigned lane : isa::Each{lanes}) wanted[word_of(lane)] = 0;
  std::uint8_t longest = 0;
  for (const std::uint8_t length : queued) longest = std::max(longest, length);
  return longest - 1;
}

}  // namespace heddle
