#include "heddle/pcie/root_complex.hpp"

#include <utility>

#include "heddle/pcie/payload.hpp"
#include "heddle/pcie_config/config_space.h"
#include "models/pcie/passage.hpp"

namespace heddle {
namespace {

constexpr std::uint64_t bridge_base = HEDDLE_ECAM_OFFSET(0, HEDDLE_PCI_HOST_BRIDGE_SLOT, 0);
constexpr std::uint64_t card_base = HEDDLE_ECAM_OFFSET(0, HEDDLE_PCI_CARD_SLOT, 0);
constexpr unsigned host_bridge_identity = 0x4842'1234;
constexpr unsigned host_bridge_class = 0x060000;
constexpr unsigned msi_vectors = 32;

std::uint64_t function_base(std::uint64_t address) {
  return address - address % HEDDLE_PCI_CONFIG_BYTES;
}

}  // namespace

RootComplex::RootComplex(const sc_core::sc_module_name& name, std::uint64_t msi_address, Slot slot)
    : sc_module(name), msi_address_(msi_address), slot_(slot) {
  ecam.register_b_transport(this, &RootComplex::transport_ecam);
  ecam.register_transport_dbg(this, &RootComplex::debug_ecam);
  window.register_b_transport(this, &RootComplex::transport_window);
  window.register_transport_dbg(this, &RootComplex::debug_window);
  window.register_get_direct_mem_ptr(this, &RootComplex::direct_window);
  bars.register_invalidate_direct_mem_ptr(this, &RootComplex::invalidate_window);
  dma.register_b_transport(this, &RootComplex::transport_dma);
  dma.register_transport_dbg(this, &RootComplex::debug_dma);
  dma.register_get_direct_mem_ptr(this, &RootComplex::direct_dma);
  memory.register_invalidate_direct_mem_ptr(this, &RootComplex::invalidate_dma);

  bridge_.define({HEDDLE_PCI_VENDOR, 4, host_bridge_identity});
  bridge_.define({HEDDLE_PCI_CLASS, 3, host_bridge_class});
  bridge_.define({.offset = HEDDLE_PCI_MSI_PENDING, .bytes = 4, .clearable = ~0U});

  SC_METHOD(drive_interrupt);
  sensitive << intx << pending_changed_;
  dont_initialize();
}

std::optional<std::uint64_t> RootComplex::in_slot(std::uint64_t ecam_offset) const {
  if (function_base(ecam_offset) == card_base) return ecam_offset - card_base;
  if (slot_ == Slot::bridge && ecam_offset >= HEDDLE_ECAM_OFFSET(1, 0, 0)) return ecam_offset;
  return std::nullopt;
}

void RootComplex::transport_ecam(Payload& payload, sc_core::sc_time& delay) {
  const std::uint64_t address = payload.get_address();
  const std::uint64_t base = function_base(address);
  if (const auto offset = in_slot(address)) {
    const Readdressed readdressed(payload, *offset);
    config->b_transport(payload, delay);
  } else if (base == bridge_base) {
    // Clearing early could lose an interrupt that arrives in between.
    wait(std::exchange(delay, sc_core::SC_ZERO_TIME));
    bridge_.transport(payload, address - base);
    pending_changed_.notify();
  } else {
    master_abort(payload, tlm::TLM_OK_RESPONSE);
  }
}

unsigned RootComplex::debug_ecam(Payload& payload) {
  const std::uint64_t address = payload.get_address();
  const std::uint64_t base = function_base(address);
  if (base == bridge_base) return bridge_.debug(payload, address - base);
  const auto offset = in_slot(address);
  if (!offset) return 0;
  const Readdressed readdressed(payload, *offset);
  return config->transport_dbg(payload);
}

void RootComplex::transport_window(Payload& payload, sc_core::sc_time& delay) {
  bars->b_transport(payload, delay);
  if (payload.get_response_status() == tlm::TLM_ADDRESS_ERROR_RESPONSE) {
    master_abort(payload, tlm::TLM_OK_RESPONSE);
  }
}

void RootComplex::transport_dma(Payload& payload, sc_core::sc_time& delay) {
  if (payload.get_address() != msi_address_ || !payload.is_write()) {
    memory->b_transport(payload, delay);
    return;
  }
  arriving_.emplace(sc_core::sc_time_stamp() + delay, 1U << *payload.get_data_ptr() % msi_vectors);
  pending_changed_.notify(delay);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

void RootComplex::drive_interrupt() {
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  std::uint32_t pending = bridge_.get(HEDDLE_PCI_MSI_PENDING, 4);
  while (!arriving_.empty() && arriving_.begin()->first <= now) {
    pending |= arriving_.extract(arriving_.begin()).mapped();
  }
  bridge_.set(HEDDLE_PCI_MSI_PENDING, 4, pending);
  interrupt.write(pending != 0 || intx.read());
  if (!arriving_.empty()) pending_changed_.notify(arriving_.begin()->first - now);
}

}  // namespace heddle
