#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "heddle/memory/replacement.hpp"
#include "heddle/support/cycle.hpp"
#include "heddle/support/ticks.hpp"
#include "models/support/use_order.hpp"

namespace heddle {

/// A page of any size, or the addresses below one entry of an upper table.
class Page {
 public:
  Page() = default;
  Page(std::uint64_t address, unsigned shift) : packed_(address >> shift << shift | shift) {}

  unsigned shift() const { return packed_ & shift_mask; }
  std::uint64_t first() const { return packed_ & ~shift_mask; }
  std::uint64_t last() const { return first() + (std::uint64_t{1} << shift()) - 1; }
  bool holds(std::uint64_t address) const { return (address ^ packed_) >> shift() == 0; }
  std::uint64_t number() const { return packed_ >> shift(); }

  auto operator<=>(const Page&) const = default;

 private:
  static constexpr std::uint64_t shift_mask = 63;
  std::uint64_t packed_ = 0;
};

/// The tags of a TLB. Pages of all sizes share it, each in the set of its own number.
class PageArray {
 public:
  struct Entry {
    Page page;
    Ticks ready = 0;
  };

  /// It has as many whole sets as `entries` allows, or one if `ways` is more.
  PageArray(unsigned entries, unsigned ways, std::unique_ptr<Replacement> policy);
  /// Declares the parameters NAME.entries and NAME.ways, with these defaults.
  static PageArray from(Config& config, const std::string& name, const std::string& whose,
                        unsigned entries, unsigned ways, std::unique_ptr<Replacement> policy);

  /// Null if it is not here.
  const Entry* find(Page page, const Origin& origin) {
    const unsigned set = set_of(page);
    const Entry* const entries = &entries_[set * ways_];
    for (unsigned way = 0; way < ways_; ++way) {
      if (entries[way].page != page) continue;
      if (orders_.empty()) {
        policy_->origin_ = &origin;
        policy_->reused(set, way);
      } else {
        orders_[set].use(way);
      }
      return &entries[way];
    }
    return nullptr;
  }
  void insert(Page page, Ticks ready, const Origin& origin);
  /// Forgets every page with an address from `first` to `last`.
  void drop(std::uint64_t first, std::uint64_t last);
  /// Forgets all, and takes a new policy.
  void renew(std::unique_ptr<Replacement> policy);

 private:
  unsigned set_of(Page page) const { return sets_ == 1 ? 0 : page.number() % sets_; }

  unsigned ways_;
  unsigned sets_;
  std::vector<Entry> entries_;
  std::vector<UseOrder> orders_;  ///< by set, if they stand in for the policy
  std::unique_ptr<Replacement> policy_;
};

}  // namespace heddle
