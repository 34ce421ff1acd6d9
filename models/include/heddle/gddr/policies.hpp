#pragma once

#include <cstdint>
#include <span>

#include "heddle/gddr/parameters.hpp"
#include "heddle/support/cycle.hpp"
#include "heddle/support/policy.hpp"

namespace heddle::gddr {

using Row = std::uint32_t;
inline constexpr Row no_row = ~Row{0};

/// Some bursts from or to one row.
struct Request {
  Cycle arrival = 0;
  void* waiter = nullptr;   ///< comes back with the answer; null once that is given
  std::uint32_t order = 0;  ///< counts the requests that have entered the queues
  Row row = 0;
  std::uint8_t bank = 0;
  std::uint8_t bursts = 0;  ///< still to go
  bool is_write = false;
  Payer payer = no_launch;

  bool operator<(const Request& other) const { return arrival < other.arrival; }
};

/// Chooses which request a bank works on. Among banks, the controller issues the command that is
/// legal soonest, and of those the one for the oldest request.
class Scheduler : public Policy {
 public:
  static constexpr auto key = "gddr.scheduler";
  static constexpr auto meaning = "Which request a DRAM bank serves next";
  using Policy::Policy;

  /// An index into `waiting`: the bank's reads or its writes, oldest first, and never empty.
  /// `open_row` is `no_row` in a closed bank.
  virtual std::size_t choose(std::span<const Request> waiting, Row open_row) = 0;
};

class PagePolicy : public Policy {
 public:
  static constexpr auto key = "gddr.page_policy";
  static constexpr auto meaning = "When a DRAM row that nothing waits for is closed";
  using Policy::Policy;

  /// The clocks for which a bank that has run out of requests keeps its row open, or `never`.
  virtual Cycle idle_clocks(unsigned bank, Row row) = 0;
};

class AddressMapping : public Policy {
 public:
  static constexpr auto key = "gddr.mapping";
  static constexpr auto meaning = "How a channel's addresses fall on banks and rows";
  using Policy::Policy;

  struct Place {
    unsigned bank;
    Row row;
  };
  /// `block` is the address within the channel, in units of `block_bytes`.
  virtual Place place_of(std::uint32_t block) const = 0;

 protected:
  const Geometry geometry{config};
  const unsigned blocks_per_row = geometry.page_bytes / block_bytes;
};

void add_gddr_policies(PolicyRegistry& registry);

}  // namespace heddle::gddr
