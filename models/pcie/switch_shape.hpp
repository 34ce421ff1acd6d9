#pragma once

#include <string>

#include "heddle/support/listeners.hpp"
#include "models/pcie/packet_format.hpp"

namespace heddle {

struct SwitchShape {
  Config& config;

  const LinkShape card_link{config};
  const unsigned latency_ns = config.integer(
      "switch.latency_ns", 100, {0, 100'000}, "ns",
      "One way through the switch (default: the product brief of PLX's PEX 8747, x16 to x16)");
  const unsigned generation = config.integer(
      "switch.generation", card_link.generation, {1, lane_megabytes_per_second.size()}, "",
      "Generation of the switch's upstream link; by default that of the cards' links");
  const unsigned lanes = config.power_of_two(
      "switch.lanes", card_link.lanes, {1, 16}, "lanes",
      "Width of the switch's upstream link; by default that of the cards' links");
};

/// The switch's counts for one card, which are among that card's counters.
struct SwitchCounters {
  /// One direction of the upstream link.
  struct Way {
    Counter bytes;
    TimeCounter busy;
    TimeCounter waited;

    Way(Counters& counters, const std::string& way)
        : bytes(counters, "switch.bytes_" + way + "_host", "bytes",
                "Payload that the upstream link carried " + way + " the host"),
          busy(counters, "switch.busy_ns_" + way + "_host",
               "Time that the upstream link sent " + way + " the host"),
          waited(counters, "switch.wait_ns_" + way + "_host",
                 "What the upstream link added to accesses' way " + way + " the host, summed") {}
  };

  Counters& all;
  const Listeners listeners;  ///< of the same card

  Way to_host{all, "to"};
  Way from_host{all, "from"};
  Counter peer_written{all, "switch.peer_bytes_written", "bytes",
                       "What the card wrote to its peers"};
  Counter peer_read{all, "switch.peer_bytes_read", "bytes",
                    "What the card read from its peers, also by AtomicOps"};
  TimeCounter peer_busy{all, "switch.peer_busy_ns", "Time that the data of both took on a link"};
  TimeCounter peer_waited{all, "switch.peer_wait_ns",
                          "Time that its writes waited for a peer's link, summed"};
  Counter unsupported{all, "switch.unsupported_requests", "accesses",
                      "Memory accesses that a port refused. The host's count as card 0's"};
};

}  // namespace heddle
