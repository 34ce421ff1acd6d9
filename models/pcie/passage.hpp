#pragma once

#include <tlm>

#include "heddle/support/atomic_op.hpp"
#include "heddle/support/extension.hpp"
#include "models/pcie/packet_format.hpp"

/// What the hops of an access share: the ignorable extensions by which they time it together, and
/// ways to change a payload for one hop.

namespace heddle {

/// Marks the read of a master that has no write under way on which it depends. Masters take turns
/// packet by packet, so its requests need not wait for the writes that others have queued.
struct Independent : Extension<Independent> {};

/// What a card's link tells the hops beyond it, and what they tell it.
struct Passage : Extension<Passage> {
  PacketLimits limits;
  /// What the data takes on that link. A switch sends packets on as they come, so it overlaps this.
  Picoseconds wire_time = 0;
  /// How long a posted write has waited on its way. Flow control makes that its sender's wait.
  Picoseconds held = 0;
};

/// For messages.
inline const char* kind_of(const tlm::tlm_generic_payload& payload) {
  if (AtomicOp::of(payload) != nullptr) return "atomic";
  return payload.is_write() ? "write" : "read";
}

/// Gives a payload an extension for as long as this lives.
template <class Kind>
class Attached {
 public:
  Attached(tlm::tlm_generic_payload& payload, Kind& extension)
      : payload_(payload), before_(payload.set_extension(&extension)) {}
  ~Attached() { payload_.set_extension(before_); }
  Attached(const Attached&) = delete;
  Attached& operator=(const Attached&) = delete;

 private:
  tlm::tlm_generic_payload& payload_;
  Kind* const before_;
};

/// Gives a payload another address for as long as this lives.
class Readdressed {
 public:
  Readdressed(tlm::tlm_generic_payload& payload, std::uint64_t address)
      : payload_(payload), original_(payload.get_address()) {
    payload.set_address(address);
  }
  ~Readdressed() { payload_.set_address(original_); }
  Readdressed(const Readdressed&) = delete;
  Readdressed& operator=(const Readdressed&) = delete;

 private:
  tlm::tlm_generic_payload& payload_;
  std::uint64_t original_;
};

}  // namespace heddle
