#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "heddle/pcie_config/config_space.h"
#include "heddle/support/config.hpp"

namespace heddle {

/// After line coding, by generation from 1.
inline constexpr std::array lane_megabytes_per_second{250.0, 500.0, 984.6, 1969.2, 3938.5};

/// The link's parameters that configuration space reports too.
struct LinkShape {
  Config& config;

  const unsigned generation =
      config.integer("pcie.generation", 3, {1, lane_megabytes_per_second.size()}, "",
                     "PCI Express generation of the link");
  const unsigned lanes = config.power_of_two("pcie.lanes", 16, {1, 16}, "lanes", "Link width");
  const unsigned max_payload = config.power_of_two("pcie.max_payload", 256, {128, 4096}, "bytes",
                                                   "The largest payload that the card supports");
  const unsigned max_read_request = config.power_of_two(
      "pcie.max_read_request", 512, {128, 4096}, "bytes", "The largest read request, after reset");
};

/// What software has set in the Device Control register.
struct PacketLimits {
  unsigned payload = 0;
  unsigned read_request = 0;
  bool extended_tags = true;

  bool operator==(const PacketLimits&) const = default;
};

inline constexpr unsigned smallest_packet_limit = 128;

/// A packet's limit as configuration space holds it.
inline unsigned size_field(unsigned bytes) {
  return std::countr_zero(bytes / smallest_packet_limit);
}

inline PacketLimits limits_in(unsigned device_control, unsigned max_payload) {
  const auto size_at = [&](unsigned shift, unsigned most) {
    return std::min(smallest_packet_limit << (device_control >> shift & HEDDLE_PCI_SIZE_FIELD),
                    most);
  };
  return {size_at(HEDDLE_PCI_PAYLOAD_SHIFT, max_payload),
          size_at(HEDDLE_PCI_READ_REQUEST_SHIFT, HEDDLE_PCI_CONFIG_BYTES),
          (device_control & HEDDLE_PCI_EXTENDED_TAGS) != 0};
}

}  // namespace heddle
