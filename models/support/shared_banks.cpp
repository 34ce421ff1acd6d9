#include "models/support/shared_banks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace heddle {
namespace {

constexpr unsigned word_bytes = 4;
constexpr unsigned most_banks = 64;

}  // namespace

SharedBanks::SharedBanks(Config& config)
    : banks_(config.power_of_two("shared.banks", 32, {1, most_banks}, "banks",
                                 "Shared-memory banks, each 4 bytes wide")),
      latency_(config.integer("shared.latency", 24, {1, 4096}, "cycles",
                              "From a load of shared memory to its use")) {}

unsigned SharedBanks::passes(const Access& access) const {
  const Origin& origin = access.origin;
  const isa::Addresses& addresses = access.addresses;
  const unsigned bank_shift = std::countr_zero(banks_);
  const auto word_of = [&](std::uint64_t address) -> unsigned { return address / word_bytes; };
  const bool broadcasts = origin.kind == isa::Kind::load || origin.kind == isa::Kind::store;
  if (broadcasts) {
    // Within one round of the banks no two words meet, and a run of words fills each round.
    const unsigned reach =
        word_of(addresses.highest + origin.bytes - 1) - word_of(addresses.lowest);
    if (reach < banks_ || addresses.pattern != isa::Addresses::Pattern::scattered) {
      return (reach >> bank_shift) + 1;
    }
  }

  std::array<std::uint8_t, most_banks> queued{};
  std::array<std::array<unsigned, 3 * isa::max_lanes>, most_banks> queues;
  unsigned longest = 0;
  unsigned previous = 0;
  for (const unsigned lane : isa::Each{access.lanes}) {
    const std::uint64_t address = addresses.of_lane[lane];
    for (unsigned word = word_of(address); word <= word_of(address + origin.bytes - 1); ++word) {
      if (broadcasts && std::exchange(previous, word) == word) continue;
      const unsigned bank = word & (banks_ - 1);
      unsigned place = broadcasts ? 0 : queued[bank];
      while (place < queued[bank] && queues[bank][place] != word) ++place;
      if (place < queued[bank]) continue;
      queues[bank][queued[bank]++] = word;
      longest = std::max(longest, place + 1);
    }
  }
  return longest;
}

}  // namespace heddle
