#include "models/pcie/switch_timing.hpp"

#include <algorithm>

#include "heddle/support/atomic_op.hpp"
#include "heddle/support/observer.hpp"
#include "models/support/on_behalf.hpp"

namespace heddle {
namespace {

bool sends_packets(const tlm::tlm_generic_payload& payload) {
  return payload.get_command() != tlm::TLM_IGNORE_COMMAND && payload.get_data_length() != 0;
}

}  // namespace

SwitchTiming::SwitchTiming(const SwitchShape& shape)
    : latency_(shape.latency_ns * picoseconds_a_ns), format_(shape.generation, shape.lanes) {}

SwitchTiming::Load SwitchTiming::requests_of(const Payload& payload) const {
  const unsigned bytes = payload.get_data_length();
  if (const AtomicOp* const atomic = AtomicOp::of(payload)) {
    return {atomic->request_bytes(bytes), format_.request_time(atomic->request_bytes(bytes))};
  }
  return payload.is_write() ? format_.writes(payload.get_address(), bytes)
                            : format_.read_requests(payload.get_address(), bytes);
}

SwitchTiming::Load SwitchTiming::completions_of(const Payload& payload) const {
  if (payload.is_write()) return {0, format_.completion_time(0)};
  return format_.completions(payload.get_address(), payload.get_data_length());
}

Picoseconds SwitchTiming::ahead_of(Picoseconds time, Picoseconds lead) const {
  return std::max(time - std::min(time, lead), picoseconds_.now());
}

Picoseconds SwitchTiming::send(Way& way, SwitchCounters& counters, Payer payer, const char* what,
                               const Load& load, Picoseconds ready, bool goes_ahead) {
  way.wire.forget_before(picoseconds_.now());
  const Picoseconds booked = way.wire.book(ready, load.time);
  const Picoseconds end = goes_ahead ? ready + load.time : booked;

  const Charge charge(counters.all, payer);
  SwitchCounters::Way& counts = counters.*way.counters;
  counts.bytes += load.payload_bytes;
  counts.busy += load.time;
  counts.waited += end - load.time - ready;
  if (Tracer* const tracer = counters.listeners.tracer();
      tracer != nullptr && load.payload_bytes != 0) {
    tracer->span(way.track, what, picoseconds_.time_of(end - load.time), picoseconds_.time_of(end));
  }
  return end;
}

void SwitchTiming::to_host(Target& target, SwitchCounters& counters, const PacketLimits& limits,
                           Payload& payload, sc_core::sc_time& delay) {
  if (!sends_packets(payload)) return target.b_transport(payload, delay);
  Passage alone;
  alone.limits = limits;
  Passage* const given = payload.get_extension<Passage>();
  Passage& passage = given != nullptr ? *given : alone;
  const Payer payer = payer_of(payload);
  format_.set_limits(passage.limits);
  const Load requests = requests_of(payload);
  const Picoseconds crossed = after(delay) + latency_;

  if (payload.is_write()) {
    const Picoseconds ready = ahead_of(crossed, passage.wire_time);
    const Picoseconds end = std::max(crossed, send(up_, counters, payer, "write", requests, ready));
    passage.held += end - crossed;
    delay = picoseconds_.until(end);
    target.b_transport(payload, delay);
    return;
  }
  // The host begins to answer at the first request, which is the one whose arrival we were told.
  const Load completions = completions_of(payload);
  const bool goes_ahead =
      payload.get_extension<Independent>() != nullptr && AtomicOp::of(payload) == nullptr;
  const Picoseconds sent = send(up_, counters, payer, "atomic", requests, crossed, goes_ahead);
  delay = picoseconds_.until(sent - requests.time);
  target.b_transport(payload, delay);
  const Picoseconds answered = after(delay);
  const Picoseconds end = send(down_, counters, payer, "completion", completions, answered);
  delay = picoseconds_.until(std::max(answered, ahead_of(end, passage.wire_time)) + latency_);
}

void SwitchTiming::to_peer(Target& target, SwitchCounters& counters, Payload& payload,
                           sc_core::sc_time& delay) {
  if (!sends_packets(payload)) return target.b_transport(payload, delay);
  Passage alone;
  Passage* const given = payload.get_extension<Passage>();
  Passage& passage = given != nullptr ? *given : alone;
  const Picoseconds crossed = after(delay) + latency_;
  const bool writes = payload.is_write();

  delay = picoseconds_.until(ahead_of(crossed, writes ? passage.wire_time : 0));
  target.b_transport(payload, delay);
  const Picoseconds end = std::max(crossed, after(delay));

  const Charge charge(counters.all, payer_of(payload));
  (writes ? counters.peer_written : counters.peer_read) += payload.get_data_length();
  counters.peer_busy += passage.wire_time;
  if (writes) {
    passage.held += end - crossed;
    counters.peer_waited += end - crossed;
  }
  delay = picoseconds_.until(writes ? end : ahead_of(end, passage.wire_time) + latency_);
}

sc_core::sc_time SwitchTiming::from_host(SwitchCounters& counters, const PacketLimits& limits,
                                         const Payload& payload, sc_core::sc_time& delay) {
  if (!sends_packets(payload)) return sc_core::sc_time_stamp() + delay;
  format_.set_limits(limits);
  host_requests_end_ = send(down_, counters, no_launch, "write", requests_of(payload),
                            std::max(after(delay), host_requests_end_), true);
  delay = picoseconds_.until(host_requests_end_ + latency_);
  return picoseconds_.time_of(host_requests_end_);
}

void SwitchTiming::answer_host(SwitchCounters& counters, const PacketLimits& limits,
                               const Payload& payload, sc_core::sc_time& delay) {
  if (!sends_packets(payload)) return;
  format_.set_limits(limits);
  delay = picoseconds_.until(send(up_, counters, no_launch, "completion", completions_of(payload),
                                  after(delay) + latency_));
}

}  // namespace heddle
