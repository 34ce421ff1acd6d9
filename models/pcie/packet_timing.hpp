#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "heddle/support/counters.hpp"
#include "models/pcie/packet_format.hpp"

namespace heddle {

enum class Toward { device, host };

constexpr Toward opposite(Toward way) {
  return way == Toward::device ? Toward::host : Toward::device;
}

/// Works out when each packet of an access crosses the link, by arithmetic alone.
///
/// Each direction is a wire of its own. On it, nothing passes an earlier posted write, unless it
/// is a read that is `ahead`; a write passes a read request that waits for a tag or a credit; and
/// requests pass queued completions. What has been passed makes up the time afterwards.
class PacketTiming {
 public:
  /// When the packets that carry an access's data were on the wire.
  struct Span {
    Picoseconds first = 0;
    Picoseconds last = 0;
  };

  /// Where a read's requests go among the writes that are queued.
  enum class Turn { behind, ahead };

  PacketTiming(Config& config, Counters& counters);

  void set_limits(const PacketLimits& limits);
  const PacketFormat& format() const { return format_; }

  /// From the end of a packet at one side to its effect at the other.
  Picoseconds latency() const { return latency_; }
  /// When a read request made at `start` would reach its target. Reserves nothing.
  Picoseconds request_arrival(Toward way, Picoseconds start, Turn turn = Turn::behind) const;

  Span write(Toward way, std::uint64_t address, std::uint64_t bytes, Picoseconds start);
  /// The requests go `way`, and the target takes `service` to answer each.
  Span read(Toward way, std::uint64_t address, std::uint64_t bytes, Picoseconds start,
            Picoseconds service, Turn turn = Turn::behind);
  /// One request that carries data and is not posted, as a configuration write or an AtomicOp is.
  /// The span is that of its completion.
  Span exchange(Toward way, unsigned bytes_sent, unsigned bytes_back, Picoseconds start,
                Picoseconds service);

 private:
  /// Credits or tags: units that come back in the order in which they were taken.
  class Pool {
   public:
    explicit Pool(unsigned units) : back_at_(units) {}

    Picoseconds available_at(unsigned units) const { return back_at_[wrap(next_ + units - 1)]; }
    void take(unsigned units, Picoseconds until);
    void resize(unsigned units);

   private:
    std::size_t wrap(std::size_t index) const {
      return index < back_at_.size() ? index : index - back_at_.size();
    }

    std::vector<Picoseconds> back_at_;
    std::size_t next_ = 0;
  };

  struct Wire {
    Pool posted_headers;
    Pool posted_data;
    Pool non_posted_headers;
    Pool tags;
    Counter packets;
    Counter payload_bytes;
    TimeCounter busy;
    Picoseconds requests_end = 0;
    Picoseconds non_posted_end = 0;
    Picoseconds completions_end = 0;
  };

  Wire make_wire(Counters& counters, const std::string& end) const;
  Wire& wire(Toward way) { return wires_[static_cast<int>(way)]; }

  static Picoseconds reserve_for_request(Wire& wire, Picoseconds ready, Picoseconds length);
  Picoseconds send_non_posted(Wire& wire, unsigned payload, Picoseconds start, Turn turn);
  Span send_completion(Wire& wire, unsigned payload, Picoseconds ready);

  const LinkShape shape_;
  const Picoseconds latency_;
  const Picoseconds credit_loop_;
  const unsigned header_credits_;
  const unsigned data_credits_;
  const unsigned tags_;
  Counter credit_stalls_;
  Counter tag_stalls_;

  std::array<Wire, 2> wires_;
  PacketFormat format_{shape_.generation, shape_.lanes};
};

}  // namespace heddle
