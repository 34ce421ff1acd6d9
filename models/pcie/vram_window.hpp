#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <systemc>
#include <tlm>
#include <vector>

#include "heddle/support/clock.hpp"
#include "heddle/support/config.hpp"
#include "heddle/support/payload_pool.hpp"
#include "models/support/memory_sketch.hpp"
#include "models/support/resettable.hpp"
#include "models/support/timing_port.hpp"

namespace heddle {

/// What lies behind the VRAM BAR: it serves the host's and the peers' reads, writes and AtomicOps.
///
/// Each is sent on to DRAM for its time of arrival, where it competes with the card's own traffic.
/// The link cannot wait for that answer, so it is told the time on an idle card, plus however late
/// DRAM's latest answer was while accesses have been under way.
class VramWindow : public Sleeper, public Resettable, private TimingInitiator::Owner {
 public:
  /// All by offset into VRAM.
  tlm_utils::simple_target_socket<VramWindow> bar{"bar"};
  /// It must grant DMI for AtomicOps.
  tlm_utils::simple_initiator_socket<VramWindow> bytes{"bytes"};
  tlm::tlm_initiator_socket<>& timing() { return timing_.socket; }

  VramWindow(const sc_core::sc_module_name& name, Config& config, const MemoryFigures& figures);

  bool is_at_rest() const override { return pool_.in_use() == 0; }
  void power_on() override { free_at_ = 0; }

 private:
  struct Request : Payload {
    std::vector<unsigned char> scratch;
    Ticks arrival = 0;
    Ticks expected = 0;  ///< its end on an idle card
  };

  void transport(Payload& payload, sc_core::sc_time& delay);
  unsigned debug(Payload& payload) { return bytes->transport_dbg(payload); }
  bool direct(Payload& payload, tlm::tlm_dmi& dmi) {
    return bytes->get_direct_mem_ptr(payload, dmi);
  }
  void invalidate(sc_dt::uint64 first, sc_dt::uint64 last) {
    bar->invalidate_direct_mem_ptr(first, last);
  }

  void take_effect(Payload& payload);
  void wake() override;
  void answered(unsigned port, Payload& payload, Ticks time) override;

  const Clock picoseconds_{1e6};
  Ticks latency_ = 0;
  double ticks_a_byte_ = 0;
  Ticks free_at_ = 0;
  Ticks lateness_ = 0;
  PayloadPool<Request> pool_;
  Fifo<Request*> arriving_;
  TimingInitiator timing_{"timing", *this};
};

}  // namespace heddle
