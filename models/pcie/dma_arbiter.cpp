#include "models/pcie/dma_arbiter.hpp"

#include "models/pcie/passage.hpp"

namespace heddle {
namespace {

sc_core::sc_time until(const sc_core::sc_time& time) {
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  return time > now ? time - now : sc_core::SC_ZERO_TIME;
}

}  // namespace

DmaArbiter::DmaArbiter(const sc_core::sc_module_name& name, Config& config)
    : sc_module(name),
      capacity_(config.integer("pcie.kernel_accesses", 256, {1, 4096}, "accesses",
                               "Accesses to host memory that kernels can have in flight")) {
  masters.register_b_transport(this, &DmaArbiter::transport);
  masters.register_nb_transport_fw(this, &DmaArbiter::forward);
  masters.register_transport_dbg(this, &DmaArbiter::debug);
  masters.register_get_direct_mem_ptr(this, &DmaArbiter::direct);
  out.register_invalidate_direct_mem_ptr(this, &DmaArbiter::invalidate);

  SC_THREAD(send_requests);
  SC_METHOD(send_responses);
  sensitive << response_due_;
  dont_initialize();
}

/// A thread has waited for the end of its own writes.
void DmaArbiter::transport(int /*master*/, Payload& payload, sc_core::sc_time& delay) {
  Independent independent;
  const Attached attached(payload, independent);
  out->b_transport(payload, delay);
}

void DmaArbiter::invalidate(sc_dt::uint64 first, sc_dt::uint64 last) {
  for (unsigned master = 0; master < masters.size(); ++master) {
    masters[master]->invalidate_direct_mem_ptr(first, last);
  }
}

tlm::tlm_sync_enum DmaArbiter::forward(int master, Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) {
  if (phase == tlm::END_RESP) {
    responses_[master].open = false;
    response_due_.notify(delay);
    payload.release();
    return tlm::TLM_COMPLETED;
  }
  if (phase != tlm::BEGIN_REQ) return tlm::TLM_ACCEPTED;

  payload.acquire();
  const Request request{master, &payload, sc_core::sc_time_stamp() + delay};
  if (admitted_ == capacity_ || !refused_.empty()) {
    refused_.push_back(request);
    return tlm::TLM_ACCEPTED;
  }
  admit(request);
  phase = tlm::END_REQ;
  return tlm::TLM_UPDATED;
}

void DmaArbiter::admit(const Request& request) {
  ++admitted_;
  unsent_.push_back(request);
  request_admitted_.notify(sc_core::SC_ZERO_TIME);
}

void DmaArbiter::send_requests() {
  for (;;) {
    while (unsent_.empty()) wait(request_admitted_);
    const Request request = unsent_.front();
    unsent_.pop_front();
    sc_core::sc_time delay = until(request.time);
    out->b_transport(*request.payload, delay);
    in_flight_.emplace(sc_core::sc_time_stamp() + delay, request);
    response_due_.notify(delay);
  }
}

void DmaArbiter::send_responses() {
  while (!in_flight_.empty() && in_flight_.begin()->first <= sc_core::sc_time_stamp()) {
    const Request request = in_flight_.extract(in_flight_.begin()).mapped();
    responses_[request.master].waiting.push_back(request.payload);
  }
  for (unsigned master = 0; master < responses_.size(); ++master) respond(master);
  admit_refused();
  if (!in_flight_.empty()) response_due_.notify(until(in_flight_.begin()->first));
}

void DmaArbiter::respond(int master) {
  Responses& responses = responses_[master];
  while (!responses.open && !responses.waiting.empty()) {
    Payload& payload = *responses.waiting.front();
    responses.waiting.pop_front();
    --admitted_;
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_core::sc_time delay;
    responses.open = masters[master]->nb_transport_bw(payload, phase, delay) == tlm::TLM_ACCEPTED;
    if (!responses.open) payload.release();
  }
}

void DmaArbiter::admit_refused() {
  while (admitted_ < capacity_ && !refused_.empty()) {
    const Request request = refused_.front();
    refused_.pop_front();
    admit(request);
    tlm::tlm_phase phase = tlm::END_REQ;
    sc_core::sc_time delay = until(request.time);
    masters[request.master]->nb_transport_bw(*request.payload, phase, delay);
  }
}

}  // namespace heddle
