#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Every count is in the card's totals, and is charged to at most one launch:
///
/// - What a warp does goes to its launch, and so does all that its requests cause on their way.
/// - An empty issue slot goes to the launch of the warp whose wait it names. The launches under way
///   share `stall.idle` equally.
/// - A write-back goes to the launch that wrote the line, or after its end to the one that evicts.
/// - A DRAM refresh goes with the channel's latest request, or with the one that ends its rest.
/// - Copies, firmware, and whatever is counted after a launch's end are no launch's.

namespace heddle {

/// Totals by counter name.
using CounterValues = std::map<std::string, std::uint64_t>;

/// A launch's number, as in an Origin.
using Payer = std::uint32_t;
inline constexpr Payer no_launch = 0;

class Counters;

/// The counts that were charged to one launch.
class Tally {
 public:
  /// Throws std::out_of_range for an unknown name.
  std::uint64_t operator[](const std::string& name) const;
  /// In the order of Counters::entries().
  const std::vector<std::uint64_t>& values() const { return values_; }

 private:
  friend class Counters;

  const Counters* counters_ = nullptr;
  std::vector<std::uint64_t> values_;
};

/// All counters of one card. Those with one name, such as each SM's `l1.read_hits`, are summed.
class Counters {
 public:
  /// Account 0 is no launch's.
  static constexpr unsigned accounts = 40;

  struct Entry {
    std::string unit;
    std::string meaning;
    std::array<std::uint64_t, accounts> by_account{};

    std::uint64_t total() const;
  };

  Counters() = default;
  /// Only before any Counter is made.
  Counters(Counters&&) = default;
  Counters& operator=(Counters&&) = default;

  std::uint64_t total(const std::string& name) const { return entries_.at(name).total(); }
  CounterValues totals() const;
  const std::map<std::string, Entry>& entries() const { return entries_; }

  /// What is charged to `launch` goes to `tally`, which must stay where it is until close().
  /// Throws std::length_error if no account is free.
  void open(Payer launch, Tally& tally);
  /// Completes the launch's tally, if it is open.
  void close(Payer launch);
  /// Brings all open tallies up to date.
  void settle();

  bool is_open(Payer launch) { return account_of(launch) != 0; }
  /// The launch that is being charged.
  Payer payer() const { return payers_[account_]; }
  /// Changes it until the Charge that is in force ends.
  void charge(Payer launch) { account_ = account_of(launch); }

 private:
  friend class Charge;
  friend class Counter;

  Entry& add(const std::string& name, std::string_view unit, std::string_view meaning);
  unsigned account_of(Payer launch) {
    const unsigned guess = guesses_[launch % guesses_.size()];
    return payers_[guess] == launch ? guess : search_for(launch);
  }
  unsigned search_for(Payer launch);
  void settle(unsigned account);

  unsigned account_ = 0;
  std::array<Payer, accounts> payers_{};
  std::array<std::uint8_t, 256> guesses_{};
  std::array<Tally*, accounts> tallies_{};
  std::map<std::string, Entry> entries_;
};

/// While it lives, what is counted is charged to `launch`. It must not live across a wait(), or a
/// call that may wait, since other processes would count meanwhile.
class Charge {
 public:
  Charge(Counters& counters, Payer launch)
      : account_(counters.account_),
        before_(std::exchange(account_, counters.account_of(launch))) {}
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { account_ = before_; }

 private:
  unsigned& account_;
  const unsigned before_;
};

/// A count that only grows, declared where it is counted:
///
///     Counter hits_{counters, "l1.read_hits", "sectors", "Reads that found their sector in L1"};
class Counter {
 public:
  Counter(Counters& counters, const std::string& name, std::string_view unit,
          std::string_view meaning)
      : counters_(&counters), entry_(&counters.add(name, unit, meaning)) {}

  void operator++() { *this += 1; }
  void operator+=(std::uint64_t amount) { entry_->by_account[counters_->account_] += amount; }
  /// Charges `launch`, whatever Charge is in force.
  void add_for(Payer launch, std::uint64_t amount = 1) {
    entry_->by_account[counters_->account_of(launch)] += amount;
  }
  /// Of all counters with its name.
  std::uint64_t value() const { return entry_->total(); }

 private:
  Counters* counters_;
  Counters::Entry* entry_;
};

}  // namespace heddle
