#include "models/pcie/bridge.hpp"

#include <algorithm>

#include "heddle/registers/registers.h"

namespace heddle {

Bridge::Bridge(const Shape& shape) : max_payload_(shape.max_payload) {
  constexpr unsigned first_device_id = 0x4850;
  constexpr unsigned bridge_class = 0x060400;
  constexpr unsigned version = 2;
  constexpr unsigned base_and_limit = 0x1'0001;
  const auto kind = static_cast<unsigned>(shape.kind);
  const unsigned link = shape.generation | shape.lanes << 4;
  const unsigned completes = shape.kind == Kind::root_port ? HEDDLE_PCI_COMPLETES_ATOMICS : 0;
  const ConfigurationSpace::Register layout[] = {
      {HEDDLE_PCI_VENDOR, 2, HEDDLE_PCI_VENDOR_ID},
      {HEDDLE_PCI_DEVICE, 2, first_device_id + kind},
      {HEDDLE_PCI_COMMAND, 2, 0,
       HEDDLE_PCI_COMMAND_MEMORY | HEDDLE_PCI_COMMAND_MASTER | HEDDLE_PCI_COMMAND_PARITY |
           HEDDLE_PCI_COMMAND_SERR | HEDDLE_PCI_COMMAND_INTX_DISABLE},
      {HEDDLE_PCI_STATUS, 2, HEDDLE_PCI_STATUS_CAPABILITIES},
      {HEDDLE_PCI_REVISION, 1, 1},
      {HEDDLE_PCI_CLASS, 3, bridge_class},
      {HEDDLE_PCI_CACHE_LINE, 1, 0, 0xFF},
      {HEDDLE_PCI_HEADER_TYPE, 1, HEDDLE_PCI_TYPE_BRIDGE},
      {HEDDLE_PCI_PRIMARY_BUS, 3, 0, 0xFF'FFFF},
      {HEDDLE_PCI_SECONDARY_STATUS, 2, 0, 0, HEDDLE_PCI_STATUS_MASTER_ABORT},
      {HEDDLE_PCI_MEMORY_WINDOW, 4, 0, HEDDLE_PCI_WINDOW_FIELD * base_and_limit},
      {HEDDLE_PCI_PREFETCHABLE_WINDOW, 4, HEDDLE_PCI_WINDOW_64_BIT * base_and_limit,
       HEDDLE_PCI_WINDOW_FIELD * base_and_limit},
      {HEDDLE_PCI_PREFETCHABLE_BASE_UPPER, 4, 0, ~0U},
      {HEDDLE_PCI_PREFETCHABLE_LIMIT_UPPER, 4, 0, ~0U},
      {HEDDLE_PCI_CAPABILITIES, 1, HEDDLE_PCI_EXPRESS},
      {HEDDLE_PCI_INTERRUPT_LINE, 1, 0, 0xFF},

      {HEDDLE_PCI_EXPRESS, 2, HEDDLE_PCI_CAPABILITY_EXPRESS},
      {HEDDLE_PCI_EXPRESS_FLAGS, 2, version | kind << 4},
      {HEDDLE_PCI_DEVICE_CAPABILITIES, 4,
       size_field(shape.max_payload) | HEDDLE_PCI_HAS_ROLE_BASED_ERRORS},
      {HEDDLE_PCI_DEVICE_CONTROL, 2, 0,
       HEDDLE_PCI_ERROR_REPORTING | HEDDLE_PCI_SIZE_FIELD << HEDDLE_PCI_PAYLOAD_SHIFT |
           HEDDLE_PCI_SIZE_FIELD << HEDDLE_PCI_READ_REQUEST_SHIFT},
      {HEDDLE_PCI_DEVICE_STATUS, 2, 0, 0, HEDDLE_PCI_UNSUPPORTED_REQUEST},
      {HEDDLE_PCI_LINK_CAPABILITIES, 4, link | shape.port_number << 24},
      {HEDDLE_PCI_LINK_STATUS, 2, link},
      {HEDDLE_PCI_DEVICE_CAPABILITIES_2, 4, HEDDLE_PCI_ROUTES_ATOMICS | completes},
      {HEDDLE_PCI_DEVICE_CONTROL_2, 2, 0, HEDDLE_PCI_BLOCK_ATOMICS},
      {HEDDLE_PCI_LINK_CAPABILITIES_2, 4, ((1U << shape.generation) - 1) << 1},
  };
  for (const auto& description : layout) space_.define(description);
}

void Bridge::transport(tlm::tlm_generic_payload& payload, std::uint64_t offset) {
  space_.transport(payload, offset);
  follow_space();
}

unsigned Bridge::debug(tlm::tlm_generic_payload& payload, std::uint64_t offset) {
  const unsigned bytes = space_.debug(payload, offset);
  follow_space();
  return bytes;
}

void Bridge::follow_space() {
  const auto window_at = [this](unsigned offset, std::uint64_t base_upper,
                                std::uint64_t limit_upper) {
    const auto address_at = [this](unsigned field) {
      return (space_.get(field, 2) & HEDDLE_PCI_WINDOW_FIELD) << 16;
    };
    return Window{base_upper << 32 | address_at(offset),
                  limit_upper << 32 | address_at(offset + 2) | (HEDDLE_PCI_WINDOW_GRANULE - 1)};
  };
  masters_ = space_.has(HEDDLE_PCI_COMMAND, HEDDLE_PCI_COMMAND_MASTER);
  windows_ = {};
  if (!space_.has(HEDDLE_PCI_COMMAND, HEDDLE_PCI_COMMAND_MEMORY)) return;
  windows_ = {
      window_at(HEDDLE_PCI_MEMORY_WINDOW, 0, 0),
      window_at(HEDDLE_PCI_PREFETCHABLE_WINDOW, space_.get(HEDDLE_PCI_PREFETCHABLE_BASE_UPPER, 4),
                space_.get(HEDDLE_PCI_PREFETCHABLE_LIMIT_UPPER, 4))};
}

bool Bridge::leads_to_bus(unsigned bus) const {
  return secondary_bus() != 0 && bus >= secondary_bus() &&
         bus <= space_.get(HEDDLE_PCI_SUBORDINATE_BUS, 1);
}

bool Bridge::passes_down(std::uint64_t address) const {
  return std::ranges::any_of(windows_, [address](const Window& window) {
    return address >= window.first && address <= window.last;
  });
}

}  // namespace heddle
