#pragma once

#include <algorithm>
#include <cstdint>

#include "heddle/support/counters.hpp"
#include "heddle/support/cycle.hpp"
#include "models/pcie/link_shape.hpp"

namespace heddle {

using Picoseconds = std::uint64_t;

inline constexpr Picoseconds picoseconds_a_ns = 1000;

/// How accesses are cut into packets, and how long those take on one direction of a link.
///
/// The overheads are those of the pcie-bench project's pcie-model: framing, sequence number, header
/// and CRC on each packet, and link-layer traffic charged as a share of the wire.
class PacketFormat {
 public:
  /// Some packets, summed.
  struct Load {
    std::uint64_t payload_bytes = 0;
    Picoseconds time = 0;
  };

  PacketFormat(unsigned generation, unsigned lanes) : generation_(generation), lanes_(lanes) {}

  /// Call it before all else.
  void set_limits(const PacketLimits& limits);
  const PacketLimits& limits() const { return limits_; }

  Picoseconds request_time(unsigned payload) const { return time_of(request_overhead + payload); }
  Picoseconds completion_time(unsigned payload) const {
    return time_of(completion_overhead + payload);
  }

  /// Calls `send(payload)` for each packet that carries the data, which is in whole, aligned words.
  template <class Send>
  void cut_data(std::uint64_t address, std::uint64_t bytes, Send send) const {
    cut(address, bytes, limits_.payload, [&](std::uint64_t at, unsigned piece) {
      send(divide_up<unsigned>(at % word_bytes + piece, word_bytes) * word_bytes);
    });
  }
  /// Calls `send(address, bytes)` for each request of a read.
  template <class Send>
  void cut_read(std::uint64_t address, std::uint64_t bytes, Send send) const {
    cut(address, bytes, limits_.read_request, send);
  }

  Load writes(std::uint64_t address, std::uint64_t bytes) const;
  Load read_requests(std::uint64_t address, std::uint64_t bytes) const;
  Load completions(std::uint64_t address, std::uint64_t bytes) const;

  static constexpr unsigned word_bytes = 4;

 private:
  static constexpr unsigned request_overhead = 24;
  static constexpr unsigned completion_overhead = 20;
  static constexpr unsigned fraction_bits = 16;

  /// At the multiples of `limit`, a power of two.
  template <class Send>
  static void cut(std::uint64_t address, std::uint64_t bytes, unsigned limit, Send send) {
    while (bytes > 0) {
      const unsigned piece = std::min<std::uint64_t>(bytes, limit - (address & (limit - 1)));
      send(address, piece);
      address += piece;
      bytes -= piece;
    }
  }

  Picoseconds time_of(unsigned wire_bytes) const {
    return (wire_bytes * byte_time_ + (1U << (fraction_bits - 1))) >> fraction_bits;
  }
  unsigned acknowledgement_interval() const;

  const unsigned generation_;
  const unsigned lanes_;
  PacketLimits limits_;
  std::uint64_t byte_time_ = 0;  ///< picoseconds, in fixed point
};

/// Counts whole nanoseconds, and keeps the fraction for the next time.
class TimeCounter {
 public:
  TimeCounter(Counters& counters, const std::string& name, std::string_view meaning)
      : nanoseconds_(counters, name, "ns", meaning) {}

  void operator+=(Picoseconds time) {
    fraction_ += time;
    nanoseconds_ += fraction_ / picoseconds_a_ns;
    fraction_ %= picoseconds_a_ns;
  }

 private:
  Counter nanoseconds_;
  Picoseconds fraction_ = 0;
};

}  // namespace heddle
