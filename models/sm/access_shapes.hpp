#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "models/sm/coalescer.hpp"
#include "models/sm/l1_banks.hpp"

namespace heddle {

/// The lines of an access to VRAM, and its cost in L1. A kernel's accesses have few shapes, which
/// recur in other places, so this remembers the regular ones.
class AccessShapes {
 public:
  struct Shape {
    std::span<const Coalescer::Line> lines;  ///< valid until the next call
    std::uint64_t moved_by;                  ///< to be added to their addresses
    L1Banks::Cost cost;
  };

  AccessShapes(Coalescer& coalescer, const L1Banks& banks, unsigned line_bytes)
      : coalescer_(coalescer),
        banks_(banks),
        period_(std::max(line_bytes, L1Banks::banks * sector_bytes)) {}

  /// Its lines are fit for Coalescer::describe().
  Shape of(const Access& access) {
    return access.origin.kind == isa::Kind::load ? recall(access) : with_changes(access);
  }
  /// The same, but it says nothing of which bytes a store covers.
  Shape sectors_of(const Access& access) {
    return access.origin.kind <= isa::Kind::store ? recall(access) : with_changes(access);
  }

 private:
  static constexpr unsigned lanes = 32, blocks = lanes / isa::block_lanes;
  static constexpr unsigned hash_bits = 8;

  /// All that a regular shape depends on.
  struct Key {
    std::uint64_t sort = 0;
    std::array<std::uint64_t, blocks> starts{};  ///< of each block of lanes, within the period

    bool operator==(const Key& other) const {
      std::uint64_t differences = sort ^ other.sort;
#pragma GCC unroll 4
      for (unsigned block = 0; block < blocks; ++block) {
        differences |= starts[block] ^ other.starts[block];
      }
      return differences == 0;
    }
    unsigned hash() const {
      constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
      return (sort + starts[0] + 2 * starts[1] + 8 * starts[3]) * golden_ratio >> (64 - hash_bits);
    }
  };
  struct alignas(64) Known {
    Key key;
    std::uint64_t start = 0;  ///< of the period in which `lines` were found
    L1Banks::Cost cost{};
    unsigned count = 0;
    std::array<Coalescer::Line, 4> lines{};
  };

  Shape recall(const Access& access) {
    using enum isa::Addresses::Pattern;
    const isa::Addresses& addresses = access.addresses;
    if (access.lanes != isa::first_lanes(lanes) ||
        (addresses.in_blocks == scattered && addresses.pattern == scattered)) {
      return work_out(access);
    }
    const std::uint64_t start = addresses.of_lane[0] & -period_;
    Key key{std::uint64_t{access.is_matrix} << 48 |
            static_cast<std::uint64_t>(addresses.in_blocks) << 40 |
            static_cast<std::uint64_t>(access.origin.kind) << 32 | access.origin.bytes << 24};
#pragma GCC unroll 4
    for (unsigned block = 0; block < blocks; ++block) {
      key.starts[block] = addresses.of_lane[block * isa::block_lanes] - start;
    }
    Known& known = known_[key.hash()];
    if (known.key == key) [[likely]] {
      return {{known.lines.data(), known.count}, start - known.start, known.cost};
    }
    const Shape shape = work_out(access);
    if (shape.lines.size() <= known.lines.size()) {
      known = {key, start, shape.cost, static_cast<unsigned>(shape.lines.size())};
      std::ranges::copy(shape.lines, known.lines.begin());
    }
    return shape;
  }

  Shape shape_of(const Access& access, std::span<const Coalescer::Line> lines) const {
    return {lines, 0, banks_.cost_of(access, lines)};
  }
  [[gnu::noinline, gnu::flatten]] Shape work_out(const Access& access) {
    return shape_of(access,
                    coalescer_.sectors_of(access.addresses, access.lanes, access.origin.bytes));
  }
  [[gnu::noinline, gnu::flatten]] Shape with_changes(const Access& access) {
    return shape_of(access, coalescer_.lines_of(access));
  }

  Coalescer& coalescer_;
  const L1Banks& banks_;
  std::uint64_t period_;  ///< a shape that moves by this stays the same
  std::array<Known, 1U << hash_bits> known_;
};

}  // namespace heddle
