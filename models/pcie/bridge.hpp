#pragma once

#include <array>
#include <cstdint>
#include <tlm>

#include "heddle/pcie/configuration_space.hpp"
#include "models/pcie/link_shape.hpp"

namespace heddle {

/// The registers of a PCI Express port, which is a PCI-to-PCI bridge, and what they let through.
class Bridge {
 public:
  /// As the PCI Express capability numbers them.
  enum class Kind { root_port = 4, upstream_port = 5, downstream_port = 6 };
  struct Shape {
    Kind kind;
    unsigned port_number;
    unsigned generation;
    unsigned lanes;
    unsigned max_payload;
  };

  explicit Bridge(const Shape& shape);

  /// Software's access to the registers, by offset.
  void transport(tlm::tlm_generic_payload& payload, std::uint64_t offset);
  unsigned debug(tlm::tlm_generic_payload& payload, std::uint64_t offset);

  unsigned secondary_bus() const { return space_.get(HEDDLE_PCI_SECONDARY_BUS, 1); }
  bool leads_to_bus(unsigned bus) const;
  /// Whether a memory access goes from the primary side to the secondary, or the other way.
  bool passes_down(std::uint64_t address) const;
  bool passes_up(std::uint64_t address) const { return masters_ && !passes_down(address); }
  bool blocks_atomics() const {
    return space_.has(HEDDLE_PCI_DEVICE_CONTROL_2, HEDDLE_PCI_BLOCK_ATOMICS);
  }
  PacketLimits limits() const {
    return limits_in(space_.get(HEDDLE_PCI_DEVICE_CONTROL, 2), max_payload_);
  }

  /// It has refused a memory access.
  void note_unsupported_request() {
    space_.change(HEDDLE_PCI_DEVICE_STATUS, HEDDLE_PCI_UNSUPPORTED_REQUEST, true);
  }
  /// Nothing on its secondary side took a configuration access.
  void note_master_abort() {
    space_.change(HEDDLE_PCI_SECONDARY_STATUS, HEDDLE_PCI_STATUS_MASTER_ABORT, true);
  }

 private:
  struct Window {
    std::uint64_t first = 1;
    std::uint64_t last = 0;
  };

  void follow_space();

  const unsigned max_payload_;
  ConfigurationSpace space_;
  std::array<Window, 2> windows_;  ///< shut while memory space is off
  bool masters_ = false;
};

}  // namespace heddle
