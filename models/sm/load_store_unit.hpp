#pragma once

#include <functional>

#include "heddle/scheduler/warp_scheduler.hpp"
#include "heddle/support/counters.hpp"
#include "models/sm/coalescer.hpp"
#include "models/sm/l1_banks.hpp"
#include "models/sm/tickets.hpp"
#include "models/support/packet.hpp"
#include "models/support/timing_port.hpp"

namespace heddle {

/// Times a warp's accesses to VRAM: one request to L1 for each line, as fast as its banks allow.
class LoadStoreUnit final : TimingInitiator::Owner {
 public:
  struct Sent {
    Cycle done;  ///< as Tickets::close() gives it
    unsigned lines;
    unsigned cycles;  ///< for which it holds the data path
  };

  /// `resume` is called when L1 has taken all that it had held up.
  LoadStoreUnit(tlm::tlm_initiator_socket<>& l1, Counters& counters, unsigned line_bytes,
                const L1Banks& banks, const Clock& clock, Tickets& tickets,
                std::function<void()> resume);

  Sent send(Warp& warp, Ticket::Sender sender, const isa::Instruction& instruction,
            const Access& access, Cycle now);
  bool is_held_up() const { return port_.backlog() != 0; }

 private:
  void answered(unsigned port, Payload& payload, Ticks time) override;
  void backlog_moved(unsigned port) override;
  static void announce_miss(Packet& request);
  static void announce_fill(Packet& request);

  TimingInitiator port_;
  PacketPool pool_;
  Coalescer coalescer_;
  unsigned line_bytes_;
  const L1Banks& banks_;
  const Clock& clock_;
  Tickets& tickets_;
  std::function<void()> resume_;
  Counters& counters_;
  Counter accesses_;
  Counter lines_;
};

}  // namespace heddle
