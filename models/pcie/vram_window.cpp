#include "models/pcie/vram_window.hpp"

#include <algorithm>
#include <cmath>

#include "heddle/support/atomic_op.hpp"
#include "models/pcie/passage.hpp"
#include "models/support/sm_shape.hpp"

namespace heddle {

VramWindow::VramWindow(const sc_core::sc_module_name& name, Config& config,
                       const MemoryFigures& figures)
    : Sleeper(name) {
  constexpr Cycle many = 1000;
  const Clock clock(SmShape{config}.clock_mhz);
  latency_ = clock.ticks_of(figures.dram_latency - figures.l2_latency);
  ticks_a_byte_ = clock.ticks_of(many) / (many * figures.dram_bytes_per_cycle);

  bar.register_b_transport(this, &VramWindow::transport);
  bar.register_transport_dbg(this, &VramWindow::debug);
  bar.register_get_direct_mem_ptr(this, &VramWindow::direct);
  bytes.register_invalidate_direct_mem_ptr(this, &VramWindow::invalidate);
}

void VramWindow::take_effect(Payload& payload) {
  sc_core::sc_time no_delay;
  bytes->b_transport(payload, no_delay);
  AtomicOp* const atomic = AtomicOp::of(payload);
  if (atomic == nullptr || !payload.is_response_ok()) return;
  const std::uint64_t offset = payload.get_address();
  if (tlm::tlm_dmi dmi; bytes->get_direct_mem_ptr(payload, dmi)) {
    atomic->carry_out(payload, dmi.get_dmi_ptr() + (offset - dmi.get_start_address()));
  }
}

void VramWindow::transport(Payload& payload, sc_core::sc_time& delay) {
  const std::uint64_t offset = payload.get_address();
  take_effect(payload);
  const unsigned length = std::min(payload.get_data_length(), payload.get_streaming_width());
  if (!payload.is_response_ok() || payload.get_command() == tlm::TLM_IGNORE_COMMAND ||
      length == 0) {
    return;
  }

  if (pool_.in_use() == 0) lateness_ = 0;
  Request& request = pool_.take();
  request.scratch.resize(length);
  const bool changes = payload.is_write() || AtomicOp::of(payload) != nullptr;
  request.set_command(changes ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  request.set_address(offset);
  request.set_data_ptr(request.scratch.data());
  request.set_data_length(length);
  request.set_streaming_width(length);

  request.arrival = present_ticks() + delay.value();
  const Ticks begin = std::max(request.arrival, free_at_);
  free_at_ = begin + std::llround(length * ticks_a_byte_);
  request.expected = free_at_ + latency_;
  arriving_.push(&request);
  wake_at(request.arrival);

  delay = delay_between(present_ticks(), request.expected + lateness_);
  if (Passage* const passage = payload.get_extension<Passage>()) {
    passage->held += picoseconds_.cycle_at_ticks(begin - request.arrival + lateness_);
  }
}

void VramWindow::wake() {
  for (; !arriving_.empty(); arriving_.pop()) {
    Request& request = *arriving_.front();
    if (request.arrival > present_ticks()) return wake_at(request.arrival);
    const Ticks time = timing_.send(request, present_ticks());
    if (time != answer_later) answered(0, request, time);
  }
}

void VramWindow::answered(unsigned /*port*/, Payload& payload, Ticks time) {
  auto& request = static_cast<Request&>(payload);
  lateness_ = time - std::min(time, request.expected);
  request.release();
}

}  // namespace heddle
