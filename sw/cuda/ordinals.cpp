#include "sw/cuda/ordinals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <sstream>
#include <vector>

#include "sw/cuda/call.hpp"
#include "sw/runtime/error.hpp"

namespace heddle::cuda {
namespace {

thread_local int chosen_ordinal = 0;

/// As in CUDA, the list ends at the first entry that names no further card.
std::vector<unsigned> cards_listed_in(const char* text, unsigned count) {
  std::vector<unsigned> cards;
  std::istringstream list(text);
  char separator = ',';
  for (unsigned card = 0; separator == ',' && list >> card; list >> separator) {
    if (card >= count || std::ranges::count(cards, card) != 0) break;
    cards.push_back(card);
  }
  if (cards.empty()) {
    runtime::warn(
        fmt::format("CUDA_VISIBLE_DEVICES='{}' names no card: system.cards is {}", text, count));
  }
  return cards;
}

const std::vector<unsigned>& visible_cards() {
  static const auto* const cards = new std::vector<unsigned>([] {
    const unsigned count = runtime::Device::count();
    if (const char* text = std::getenv("CUDA_VISIBLE_DEVICES")) return cards_listed_in(text, count);
    std::vector<unsigned> all(count);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }());
  require(!cards->empty(), cudaErrorNoDevice);
  return *cards;
}

void check_ordinal(int ordinal) {
  require(ordinal < device_count() && ordinal >= 0, cudaErrorInvalidDevice);
}

}  // namespace

int device_count() { return static_cast<int>(visible_cards().size()); }

runtime::Device& card_of(int ordinal) {
  check_ordinal(ordinal);
  return runtime::Device::at(visible_cards()[ordinal]);
}

int ordinal_of(const runtime::Device& device) {
  const auto& cards = visible_cards();
  return static_cast<int>(std::ranges::find(cards, device.index()) - cards.begin());
}

int current_ordinal() { return chosen_ordinal; }

void set_current_ordinal(int ordinal) {
  check_ordinal(ordinal);
  chosen_ordinal = ordinal;
}

}  // namespace heddle::cuda
