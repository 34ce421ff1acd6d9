#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace heddle::isa {

inline constexpr unsigned max_lanes = 64;
/// Those that plain RISC-V can name, and those that a prefix can.
inline constexpr unsigned base_registers = 32;
inline constexpr unsigned register_count = 256;
/// The row, before x0's, in which a core spreads an instruction's constant over the lanes.
inline constexpr int constant_row = -1;

/// A bit for each lane of a warp.
using LaneMask = std::uint64_t;

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr LaneMask first_lanes(unsigned count) {
  return count >= max_lanes ? ~LaneMask{0} : lane_bit(count) - 1;
}
constexpr unsigned lowest_lane(LaneMask mask) { return std::countr_zero(mask); }

/// The indices of a mask's set bits, lowest first: `for (unsigned lane : Each{mask})`.
struct Each {
  std::uint64_t mask;

  Each begin() const { return *this; }
  Each end() const { return {0}; }
  unsigned operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Each&) const = default;
};

/// The lanes in the widest host vector.
inline constexpr unsigned block_lanes = 8;

/// The values in a register's row: the warp size, padded to whole host vectors.
constexpr unsigned row_length(unsigned warp_size) {
  return (warp_size + block_lanes - 1) / block_lanes * block_lanes;
}
inline constexpr std::size_t row_alignment = 64;

/// A warp's registers, and the lanes that take part in an instruction. Each register is one aligned
/// row of lanes. Row 0 holds zeros, and nothing writes it.
struct Lanes {
  std::uint64_t* registers = nullptr;
  unsigned length = 0;  ///< from row_length()
  LaneMask active = 0;
  /// Each lane's rounding mode, 0 to 4; null while all lanes round to nearest even.
  const std::uint8_t* frm = nullptr;

  std::uint64_t* row(std::ptrdiff_t index) const { return registers + index * length; }
};

}  // namespace heddle::isa
