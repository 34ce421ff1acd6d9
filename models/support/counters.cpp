#include "heddle/support/counters.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "heddle/registers/registers.h"

namespace heddle {

static_assert(Counters::accounts > HEDDLE_DISPATCH_SLOTS);

std::uint64_t Tally::operator[](const std::string& name) const {
  if (counters_ == nullptr) throw std::out_of_range(name);
  const auto& entries = counters_->entries();
  return values_.at(std::distance(entries.begin(), entries.find(name)));
}

std::uint64_t Counters::Entry::total() const {
  return std::accumulate(by_account.begin(), by_account.end(), std::uint64_t{0});
}

Counters::Entry& Counters::add(const std::string& name, std::string_view unit,
                               std::string_view meaning) {
  Entry& entry = entries_[name];
  entry.unit = unit;
  entry.meaning = meaning;
  return entry;
}

CounterValues Counters::totals() const {
  CounterValues values;
  for (const auto& [name, entry] : entries_) values.emplace_hint(values.end(), name, entry.total());
  return values;
}

void Counters::open(Payer launch, Tally& tally) {
  const auto free = std::find(payers_.begin() + 1, payers_.end(), no_launch);
  if (free == payers_.end()) throw std::length_error("too many launches are counted at once");
  const unsigned account = free - payers_.begin();
  *free = launch;
  tallies_[account] = &tally;
  tally.counters_ = this;
  tally.values_.assign(entries_.size(), 0);
  // What the account's last launch left there stays in the totals.
  for (auto& [name, entry] : entries_) {
    entry.by_account[0] += std::exchange(entry.by_account[account], 0);
  }
}

void Counters::close(Payer launch) {
  const unsigned account = account_of(launch);
  if (account == 0) return;
  settle(account);
  payers_[account] = no_launch;
  std::ranges::replace(guesses_, account, 0);
  tallies_[account] = nullptr;
}

void Counters::settle() {
  for (unsigned account = 1; account < accounts; ++account) {
    if (tallies_[account] != nullptr) settle(account);
  }
}

void Counters::settle(unsigned account) {
  std::vector<std::uint64_t>& values = tallies_[account]->values_;
  values.clear();
  for (const auto& [name, entry] : entries_) values.push_back(entry.by_account[account]);
}

unsigned Counters::search_for(Payer launch) {
  const unsigned account = std::ranges::find(payers_, launch) - payers_.begin();
  if (account == accounts) return 0;
  return guesses_[launch % guesses_.size()] = account;
}

}  // namespace heddle
