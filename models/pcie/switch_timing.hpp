#pragma once

#include <systemc>
#include <tlm>

#include "heddle/support/clock.hpp"
#include "models/pcie/passage.hpp"
#include "models/pcie/shared_wire.hpp"
#include "models/pcie/switch_shape.hpp"

namespace heddle {

/// Takes accesses through a switch and over its upstream link, by arithmetic alone.
///
/// The switch sends each packet on as it comes, so an access that finds its way free is later by
/// just the latency. The upstream link serves in order of arrival, but the host's own requests and
/// those that are Independent go ahead. It has no latency, since a card's link includes the root
/// complex's, and no credits or tags, since those of the cards' links bound what is under way.
class SwitchTiming {
 public:
  using Payload = tlm::tlm_generic_payload;
  using Target = tlm::tlm_fw_transport_if<>;

  explicit SwitchTiming(const SwitchShape& shape);

  /// Each hands the access to `target` with its time of arrival, and gives the sender's in `delay`.
  /// `limits` hold unless the payload has a Passage.
  void to_host(Target& target, SwitchCounters& counters, const PacketLimits& limits,
               Payload& payload, sc_core::sc_time& delay);
  void to_peer(Target& target, SwitchCounters& counters, Payload& payload, sc_core::sc_time& delay);

  /// The host's request. Returns when it has left the upstream link, and sets `delay` to when it
  /// has crossed the switch.
  sc_core::sc_time from_host(SwitchCounters& counters, const PacketLimits& limits,
                             const Payload& payload, sc_core::sc_time& delay);
  /// The answer to such a request, which reaches the switch after `delay`.
  void answer_host(SwitchCounters& counters, const PacketLimits& limits, const Payload& payload,
                   sc_core::sc_time& delay);

 private:
  using Load = PacketFormat::Load;

  struct Way {
    const char* track;
    SwitchCounters::Way SwitchCounters::* counters;
    SharedWire wire;
  };

  Load requests_of(const Payload& payload) const;
  Load completions_of(const Payload& payload) const;
  /// Books and counts packets that can start at `ready`, and returns when the last has left.
  Picoseconds send(Way& way, SwitchCounters& counters, Payer payer, const char* what,
                   const Load& load, Picoseconds ready, bool goes_ahead = false);
  Picoseconds after(const sc_core::sc_time& delay) const {
    return picoseconds_.cycle_at(sc_core::sc_time_stamp() + delay);
  }
  /// `time` less `lead`, but not in the past.
  Picoseconds ahead_of(Picoseconds time, Picoseconds lead) const;

  const Picoseconds latency_;
  const Clock picoseconds_{1e6};
  PacketFormat format_;
  Way up_{"switch to host", &SwitchCounters::to_host, {}};
  Way down_{"switch from host", &SwitchCounters::from_host, {}};
  Picoseconds host_requests_end_ = 0;
};

}  // namespace heddle
