#pragma once

#include <array>
#include <bitset>
#include <map>
#include <memory>

#include "sw/runtime/queue.hpp"

namespace heddle::opencl {

enum class Access { read, modify, overwrite };

/// Where a buffer's bytes are. Each card that uses the buffer has room for all of it, and each
/// range is up to date in some of these places. Ranges move apart, so cards may work on their own
/// parts.
class Residence {
 public:
  /// A card's index, or this.
  static constexpr unsigned host = HEDDLE_MAX_CARDS;

  explicit Residence(size_t bytes) : bytes_(bytes) {}

  /// Keeps a copy on the host, for whichever cards come to need it.
  void fill_from(const void* contents);
  /// Makes room there if need be, or throws runtime::Error.
  const runtime::Memory& room_in(unsigned place);

  struct Claim {
    unsigned place;
    size_t offset;
    size_t bytes;
    Access access;
  };
  /// Call it when all that `user` follows has been claimed for. Queues the copies that it needs on
  /// `mover`, and returns what it must wait for.
  runtime::WaitList claim(const Claim& claim, const runtime::CommandPtr& user,
                          runtime::Queue& mover);

 private:
  struct Range {
    std::bitset<host + 1> is_current;
    /// For each current place, the command that brings the bytes there, while it is still to end.
    std::array<runtime::CommandPtr, host + 1> arrival;

    bool operator==(const Range&) const = default;
    void forget_ended_arrivals();
    unsigned best_source() const;
  };
  /// By offset. Each reaches to the next.
  using Ranges = std::map<size_t, Range>;

  Ranges::iterator split_at(size_t offset);
  void join_alike(Ranges::iterator first, Ranges::iterator last);
  void fetch(Ranges::iterator range, unsigned place, runtime::Queue& mover);

  size_t bytes_;
  std::array<std::shared_ptr<runtime::Memory>, host + 1> rooms_;
  Ranges ranges_{{0, {}}};
};

}  // namespace heddle::opencl
