#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "heddle/isa/instruction.hpp"
#include "heddle/isa/lanes.hpp"

namespace heddle::isa {

/// The addresses of one warp's load, store or atomic.
struct Addresses {
  enum class Pattern : std::uint8_t {
    uniform,     ///< one address for all active lanes
    contiguous,  ///< the active lanes have no gaps, and each follows the last in memory
    scattered,
  };

  alignas(row_alignment) std::array<std::uint64_t, max_lanes> of_lane;  ///< active lanes only
  std::uint64_t lowest;
  std::uint64_t highest;  ///< where the highest access starts
  Pattern pattern;
  /// The pattern that holds inside every block of `block_lanes` lanes, as when a warp spans several
  /// rows of a work-group. Whoever rewrites `of_lane` sets this to `scattered`.
  Pattern in_blocks = Pattern::scattered;
};

/// Host memory that stands for the guest addresses from `base` on.
struct Window {
  std::byte* bytes = nullptr;
  std::uint64_t base = 0;

  std::byte* at(std::uint64_t address) const { return bytes + (address - base); }
};

/// The functions below, for one size of access and one kind of host.
struct AccessFunctions {
  void (*compute_addresses)(const Instruction&, const Lanes&, Addresses&);
  void (*load)(const Instruction&, const Lanes&, const Addresses&, Window);
  void (*store)(const Instruction&, const Lanes&, const Addresses&, Window);
};

/// At least one lane must be active.
inline void compute_addresses(const Instruction& instruction, const Lanes& lanes,
                              Addresses& addresses) {
  instruction.access->compute_addresses(instruction, lanes, addresses);
}

/// Whole-warp accesses, for addresses that all lie inside `window`. They need not be aligned.
/// Where stores overlap, the highest lane wins.
inline void load(const Instruction& instruction, const Lanes& lanes, const Addresses& addresses,
                 Window window) {
  if (instruction.rd == 0 && instruction.elements == 1) return;
  instruction.access->load(instruction, lanes, addresses, window);
}
inline void store(const Instruction& instruction, const Lanes& lanes, const Addresses& addresses,
                  Window window) {
  instruction.access->store(instruction, lanes, addresses, window);
}

/// One lane's part, with all its elements.
void load_lane(const Instruction& instruction, const Lanes& lanes, unsigned lane,
               const std::byte* bytes);
void store_lane(const Instruction& instruction, const Lanes& lanes, unsigned lane,
                std::byte* bytes);

/// The register value of one element at `bytes`.
std::uint64_t load_value(const Instruction& instruction, const std::byte* bytes);
void store_value(const Instruction& instruction, std::byte* bytes, std::uint64_t value);

/// Applies an `atomic` to `bytes` and returns the value for rd. `operand` is rs2; `expected` is
/// the old rd, which only compare-and-swap reads.
std::uint64_t apply_atomic(const Instruction& instruction, std::byte* bytes, std::uint64_t operand,
                           std::uint64_t expected);

}  // namespace heddle::isa
