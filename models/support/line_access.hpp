#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <systemc>

#include "heddle/support/access.hpp"
#include "heddle/support/counters.hpp"
#include "heddle/support/extension.hpp"

namespace heddle {

inline constexpr unsigned sector_bytes = 32;
inline constexpr unsigned most_sectors = 8;

/// A bit for each byte of a line, by sector.
struct ByteMasks {
  static constexpr std::uint32_t whole = ~std::uint32_t{0};

  std::array<std::uint32_t, most_sectors> of_sector{};

  /// Adds the bytes from `begin` up to `end`, and gives those of their sectors that are now whole.
  unsigned add(unsigned begin, unsigned end) {
    unsigned filled = 0;
    while (begin < end) {
      const unsigned sector = begin / sector_bytes;
      const unsigned count = std::min(end, (sector + 1) * sector_bytes) - begin;
      of_sector[sector] |= whole >> (sector_bytes - count) << begin % sector_bytes;
      filled |= (of_sector[sector] == whole ? 1U : 0U) << sector;
      begin += count;
    }
    return filled;
  }
};

/// Timing traffic from an SM is one payload a cache line: its address is the line's offset into
/// VRAM, and its data is scratch. This ignorable extension says which part of the line is meant;
/// without it, a target takes the sectors that the address and length cover.
struct LineAccess : Extension<LineAccess> {
  Origin origin;
  /// The launch that is charged, also for what is no warp's own, such as a write-back.
  Payer payer = no_launch;
  std::uint8_t sectors = 0;  ///< a bit for each sector touched
  std::uint8_t whole = 0;    ///< of a write: the sectors that it overwrites completely
  /// Not 0 for an atomic, which travels as a read and is carried out in L2: the most lanes that
  /// meet at one address, and so take turns.
  std::uint8_t atomic_turns = 0;
  /// Set by L1 by the time it ends the request phase: whether a read had to go further.
  bool missed = false;
  ByteMasks written;  ///< of a write: its bytes in the sectors that are not whole
};

/// The side door of an SM's cache, for what carries no address.
class CacheControl : public virtual sc_core::sc_interface {
 public:
  /// Empties the cache for a launch that takes `shared_bytes` of each SM as shared memory.
  virtual void begin_launch(unsigned shared_bytes) = 0;
  /// Shared memory now takes that much. The cache is emptied only if that changes its size.
  virtual void carve_out(unsigned shared_bytes) = 0;
  /// For a launch that joins others, whose private memory stays.
  virtual void forget_global_lines() = 0;
  /// The lines that it holds at present; 0 if there is no such cache.
  virtual unsigned capacity_lines() const = 0;
};

}  // namespace heddle
