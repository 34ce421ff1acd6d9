#pragma once

#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <deque>
#include <map>
#include <systemc>
#include <tlm>
#include <vector>

#include "heddle/support/config.hpp"

namespace heddle {

/// Joins the card's bus masters into one stream of blocking calls. Engines with threads pass
/// straight through, and their reads go between others' writes. The SMs' non-blocking requests are
/// taken in order, many at a time, and END_REQ is withheld while the queue is full.
class DmaArbiter : public sc_core::sc_module {
 public:
  tlm_utils::multi_passthrough_target_socket<DmaArbiter> masters{"masters"};
  tlm_utils::simple_initiator_socket<DmaArbiter> out{"out"};

  DmaArbiter(const sc_core::sc_module_name& name, Config& config);

 private:
  SC_HAS_PROCESS(DmaArbiter);
  using Payload = tlm::tlm_generic_payload;

  struct Request {
    int master;
    Payload* payload;
    sc_core::sc_time time;
  };

  /// A master takes one response at a time.
  struct Responses {
    std::deque<Payload*> waiting;
    bool open = false;
  };

  void transport(int master, Payload& payload, sc_core::sc_time& delay);
  unsigned debug(int /*master*/, Payload& payload) { return out->transport_dbg(payload); }
  bool direct(int /*master*/, Payload& payload, tlm::tlm_dmi& dmi) {
    return out->get_direct_mem_ptr(payload, dmi);
  }
  void invalidate(sc_dt::uint64 first, sc_dt::uint64 last);
  tlm::tlm_sync_enum forward(int master, Payload& payload, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay);

  void end_of_elaboration() override { responses_.resize(masters.size()); }
  void admit(const Request& request);
  void send_requests();
  void send_responses();
  void respond(int master);
  void admit_refused();

  const unsigned capacity_;
  unsigned admitted_ = 0;
  std::deque<Request> refused_;
  std::deque<Request> unsent_;
  std::multimap<sc_core::sc_time, Request> in_flight_;
  std::vector<Responses> responses_;
  sc_core::sc_event request_admitted_;
  sc_core::sc_event response_due_;
};

}  // namespace heddle
