#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "heddle/isa/lanes.hpp"
#include "models/isa/encodings.hpp"

namespace heddle::isa {

using Random = std::mt19937_64;

struct Warp {
  explicit Warp(unsigned size) : lanes{registers.data(), row_length(size), first_lanes(size)} {}
  Warp(const Warp&) = delete;

  std::uint64_t& x(unsigned index, unsigned lane) const { return lanes.row(index)[lane]; }

  alignas(row_alignment) std::array<std::uint64_t, base_registers * max_lanes> registers{};
  Lanes lanes;
};

/// Every kind of lane function that this host can run.
std::vector<HostVectors> host_targets();

/// A register value that favours the edges of integers, floats and doubles.
std::uint64_t awkward_value(Random& random);

/// A legal instruction of this encoding, with random fields.
std::uint32_t random_instance(const Encoding& encoding, Random& random);

constexpr std::uint32_t r_type(std::uint32_t opcode, std::uint32_t funct3, std::uint32_t funct7,
                               std::uint32_t rd, std::uint32_t rs1, std::uint32_t rs2) {
  return opcode | rd << 7 | funct3 << 12 | rs1 << 15 | rs2 << 20 | funct7 << 25;
}
constexpr std::uint32_t i_type(std::uint32_t opcode, std::uint32_t funct3, std::uint32_t rd,
                               std::uint32_t rs1, std::uint32_t immediate) {
  return r_type(opcode, funct3, 0, rd, rs1, 0) | immediate << 20;
}
constexpr std::uint32_t store_type(std::uint32_t funct3, std::uint32_t rs1, std::uint32_t rs2,
                                   std::uint32_t offset) {
  return r_type(0x23, funct3, offset >> 5, offset & 31, rs1, rs2);
}

/// A program's standard output. Throws if it fails.
std::string run_program(std::vector<const char*> command, std::string_view input);

}  // namespace heddle::isa
