#include "models/pcie/packet_format.hpp"

#include <cmath>

namespace heddle {

/// Symbol times between acknowledgements, by the base specification's formula for their latency.
unsigned PacketFormat::acknowledgement_interval() const {
  constexpr unsigned packet_overhead = 28;
  const unsigned internal_delay = generation_ == 1 ? 19 : generation_ == 2 ? 70 : 115;
  const unsigned small_factor_tenths = lanes_ <= 4 ? 14 : lanes_ == 8 ? 25 : 30;
  const unsigned large_factor_tenths = lanes_ <= 8 ? 10 : 20;
  const unsigned factor_tenths = limits_.payload <= 256 ? small_factor_tenths : large_factor_tenths;
  return (limits_.payload + packet_overhead) * factor_tenths / (10 * lanes_) + internal_delay;
}

void PacketFormat::set_limits(const PacketLimits& limits) {
  if (limits == limits_) return;
  limits_ = limits;
  constexpr double acknowledgement_and_update_symbols = 8 + 8;
  constexpr double clock_compensation_share = 4.0 / 1538;
  const double share = 1 - clock_compensation_share -
                       acknowledgement_and_update_symbols / acknowledgement_interval();
  const double rate = lane_megabytes_per_second.at(generation_ - 1) * lanes_ * share;
  byte_time_ = std::llround(std::ldexp(1e6 / rate, fraction_bits));
}

PacketFormat::Load PacketFormat::writes(std::uint64_t address, std::uint64_t bytes) const {
  Load load;
  cut_data(address, bytes, [&](unsigned payload) {
    load = {load.payload_bytes + payload, load.time + request_time(payload)};
  });
  return load;
}

PacketFormat::Load PacketFormat::read_requests(std::uint64_t address, std::uint64_t bytes) const {
  Load load;
  cut_read(address, bytes, [&](std::uint64_t, unsigned) { load.time += request_time(0); });
  return load;
}

PacketFormat::Load PacketFormat::completions(std::uint64_t address, std::uint64_t bytes) const {
  Load load;
  cut_read(address, bytes, [&](std::uint64_t first, unsigned requested) {
    cut_data(first, requested, [&](unsigned payload) {
      load = {load.payload_bytes + payload, load.time + completion_time(payload)};
    });
  });
  return load;
}

}  // namespace heddle
