// What QEMU cannot check: newer and custom instructions, and the patterns of a warp's addresses.

#include <gtest/gtest.h>
#include <mpfr.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstring>

#include "heddle/abi/abi.h"
#include "heddle/isa/memory_access.hpp"
#include "models/isa/host_float_mode.hpp"
#include "tests/models/isa/support.hpp"

namespace heddle::isa {
namespace {

using Pattern = Addresses::Pattern;

void execute(std::uint32_t bits, const Warp& warp, HostVectors vectors = best_host_vectors()) {
  const Instruction instruction = decode(bits, 0, vectors);
  instruction.function(instruction, warp.lanes);
}

float float_in(std::uint64_t value) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(value));
}

TEST(Lanes, ConditionalZeroLooksAtTheWholeRegister) {
  for (const HostVectors vectors : host_targets()) {
    Warp warp(32);
    for (unsigned lane = 0; lane < 32; ++lane) {
      warp.x(1, lane) = ~std::uint64_t{lane};
      warp.x(2, lane) = lane % 2 == 0 ? 0 : lane_bit(2 * lane + 1);
    }
    execute(r_type(0x33, 5, 7, 3, 1, 2), warp, vectors);
    execute(r_type(0x33, 7, 7, 4, 1, 2), warp, vectors);
    for (unsigned lane = 0; lane < 32; ++lane) {
      EXPECT_EQ(warp.x(3, lane), lane % 2 == 0 ? 0 : warp.x(1, lane));
      EXPECT_EQ(warp.x(4, lane), lane % 2 == 0 ? warp.x(1, lane) : 0);
    }
  }
}

TEST(Lanes, MultiplyAddsWrapAndSelectLooksAtTheWholeRegister) {
  for (const HostVectors vectors : host_targets()) {
    Warp warp(32);
    for (unsigned lane = 0; lane < 32; ++lane) {
      warp.x(1, lane) = lane % 2 == 0 ? 0 : 0x1'0000'0000;
      warp.x(2, lane) = 0x4000'0000 + lane;
      warp.x(3, lane) = 3;
    }
    const auto with_sources = [&](unsigned function, unsigned rd, unsigned rs1) {
      execute(r_type(0x2B, 1, 3 << 2 | function, rd, rs1, 2), warp, vectors);
    };
    with_sources(0, 4, 1);
    with_sources(1, 5, 3);
    with_sources(2, 6, 1);
    for (unsigned lane = 0; lane < 32; ++lane) {
      EXPECT_EQ(warp.x(4, lane), lane % 2 == 0 ? 3 : ((0x4000'0000ULL + lane) << 32) + 3);
      EXPECT_EQ(warp.x(5, lane), 0xFFFF'FFFF'C000'0003 + 3 * lane);
      EXPECT_EQ(warp.x(6, lane), lane % 2 == 0 ? 3 : 0x4000'0000 + lane);
    }
  }
}

TEST(Lanes, TrailingZerosOfAWordStopAt32) {
  Warp warp(64);
  for (unsigned lane = 0; lane < 64; ++lane) warp.x(1, lane) = ~0ULL << lane;
  execute(i_type(0x1B, 1, 2, 1, 0x601), warp);
  for (unsigned lane = 0; lane < 64; ++lane) EXPECT_EQ(warp.x(2, lane), std::min(lane, 32U));
}

TEST(Lanes, AnAtomicAddsFloatsOfItsWidth) {
  float singles[] = {1.5F, 7};
  const Instruction word = decode(r_type(0x2B, 2, 0, 1, 2, 3), 0);
  EXPECT_EQ(apply_atomic(word, reinterpret_cast<std::byte*>(singles), 0x3E800000, 0), 0x3FC00000U);
  EXPECT_EQ(singles[0], 1.75F);
  EXPECT_EQ(singles[1], 7);
  double total = 0.1;
  const Instruction whole = decode(r_type(0x2B, 3, 0, 1, 2, 3), 0);
  apply_atomic(whole, reinterpret_cast<std::byte*>(&total), std::bit_cast<std::uint64_t>(0.2), 0);
  EXPECT_EQ(total, 0.1 + 0.2);
}

TEST(Lanes, CompareAndSwapComparesOnlyItsWidth) {
  const Instruction word = decode(r_type(0x2F, 2, 5 << 2, 1, 2, 3), 0);
  const Instruction whole = decode(r_type(0x2F, 3, 5 << 2, 1, 2, 3), 0);
  std::uint64_t memory = 0x1111111180000000;
  auto* bytes = reinterpret_cast<std::byte*>(&memory);
  EXPECT_EQ(apply_atomic(word, bytes, 7, 1), 0xFFFFFFFF80000000);
  EXPECT_EQ(apply_atomic(whole, bytes, 7, 0x80000000), 0x1111111180000000U);
  EXPECT_EQ(apply_atomic(word, bytes, 0x2222222200000007, 0x3333333380000000), 0xFFFFFFFF80000000);
  EXPECT_EQ(apply_atomic(whole, bytes, ~0ULL, 0x1111111100000007), 0x1111111100000007U);
  EXPECT_EQ(memory, ~0ULL);
}

TEST(Lanes, HostFloatModeHidesTheProgramsRounding) {
  Warp warp(32);
  warp.x(1, 0) = std::bit_cast<std::uint32_t>(1.0F);
  warp.x(2, 0) = std::bit_cast<std::uint32_t>(0x1p-30F);
  const std::uint32_t add = r_type(0x53, 0, 0, 3, 1, 2);
  std::fesetround(FE_UPWARD);
  {
    const HostFloatMode mode;
    execute(add, warp);
  }
  const std::uint64_t inside = warp.x(3, 0);
  execute(add, warp);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(inside, 0x3F800000U);
  EXPECT_EQ(warp.x(3, 0), 0x3F800001U) << "the program's mode comes back";
}

/// MPFR's value to 53 bits, with IEEE 754's sign for the reciprocal square root of -0.
double reference(unsigned function, float x) {
  MPFR_DECL_INIT(value, 53);
  mpfr_set_flt(value, x, MPFR_RNDN);
  if (function == HEDDLE_RCP || (function == HEDDLE_RSQRT && x == 0)) {
    mpfr_ui_div(value, 1, value, MPFR_RNDN);
  } else {
    const std::array functions{mpfr_rec_sqrt, mpfr_exp2, mpfr_log2, mpfr_sin, mpfr_cos};
    functions[function - HEDDLE_RSQRT](value, value, MPFR_RNDN);
  }
  return mpfr_get_d(value, MPFR_RNDN);
}

void expect_close(std::uint64_t result, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (std::isnan(exact)) {
    EXPECT_EQ(result, 0x7FC00000U);
  } else if (std::isinf(rounded) || exact == 0) {
    EXPECT_EQ(static_cast<std::int64_t>(result), std::bit_cast<std::int32_t>(rounded));
  } else {
    const double unit = std::ldexp(1, std::max(std::ilogb(exact), -126) - 23);
    EXPECT_NEAR(float_in(result), exact, 0.501 * unit);
  }
}

TEST(Lanes, SpecialFunctionsAgreeWithMpfr) {
  Random random(6);
  Warp warp(32);
  for (int round = 0; round < 600; ++round) {
    for (unsigned lane = 0; lane < 32; ++lane) {
      const auto near_a_zero = static_cast<float>(static_cast<double>(random() % 100000) * M_PI_2);
      const float moderate = static_cast<float>(random() % 3200000) / 1e4F - 160;
      const std::uint64_t choices[] = {awkward_value(random), random(),
                                       std::bit_cast<std::uint32_t>(near_a_zero),
                                       std::bit_cast<std::uint32_t>(moderate)};
      warp.x(1, lane) = choices[lane % 4];
    }
    for (unsigned function = HEDDLE_RCP; function <= HEDDLE_COS; ++function) {
      execute(r_type(0x0B, HEDDLE_GROUP_SPECIAL, function, 2, 1, 0), warp, HostVectors::none);
      for (unsigned lane = 0; lane < 32; ++lane) {
        expect_close(warp.x(2, lane), reference(function, float_in(warp.x(1, lane))));
        ASSERT_FALSE(HasFailure())
            << "function " << function << " of " << float_in(warp.x(1, lane));
      }
      for (const HostVectors vectors : host_targets()) {
        execute(r_type(0x0B, HEDDLE_GROUP_SPECIAL, function, 3, 1, 0), warp, vectors);
        ASSERT_TRUE(std::equal(&warp.x(2, 0), &warp.x(2, 32), &warp.x(3, 0)));
      }
    }
  }
}

/// Rows of `width` lanes that step by 0, 1 or 2 elements, around an address where carries matter.
std::uint64_t lay_out_addresses(Warp& warp, unsigned size, unsigned bytes, Random& random) {
  const std::uint64_t origins[] = {0x20000000, 0x1FFFFFF00, -std::uint64_t{64}};
  const std::uint64_t origin = origins[random() % 3];
  const unsigned width = 4U << random() % 5, step = random() % 3 * bytes, start = random() % 64;
  const unsigned pitches[] = {0, width * bytes, 3, 100};
  const unsigned pitch = pitches[random() % 4];
  for (unsigned lane = 0; lane < size; ++lane) {
    warp.x(1, lane) = origin + start + lane / width * pitch + lane % width * step - 5;
    warp.x(2, lane) = random();
  }
  if (random() % 4 == 0) warp.x(1, random() % size) = origin + random() % 2000 - 5;
  if (random() % 3 == 0) {
    const LaneMask run = ~LaneMask{0} << random() % size;
    warp.lanes.active &= (random() % 2 == 0 ? run : random()) | lane_bit(size - 1);
  }
  return origin;
}

void expect_summary(const Addresses& addresses, const Warp& warp, unsigned bytes) {
  std::vector<std::uint64_t> all;
  bool follows = true;
  const unsigned first = lowest_lane(warp.lanes.active);
  for (const unsigned lane : Each{warp.lanes.active}) {
    const std::uint64_t address = warp.x(1, lane) + 5;
    EXPECT_EQ(addresses.of_lane[lane], address);
    follows &= lane == first + all.size() &&
               (all.empty() || (address > all.back() && address - all.back() == bytes));
    all.push_back(address);
  }
  const auto [lowest, highest] = std::ranges::minmax(all);
  EXPECT_EQ(addresses.lowest, lowest);
  EXPECT_EQ(addresses.highest, highest);
  EXPECT_EQ(addresses.pattern, lowest == highest ? Pattern::uniform
                               : follows         ? Pattern::contiguous
                                                 : Pattern::scattered);
}

TEST(Memory, WholeWarpAccessesEqualOneLaneAtATime) {
  Random random(7);
  std::vector<std::byte> original(2048);
  for (std::byte& each : original) each = static_cast<std::byte>(random());
  for (int round = 0; round < 6000; ++round) {
    const unsigned size = std::array{32, 32, 32, 64, 16, 8, 4, 1}[random() % 8];
    const unsigned type = random() % 7, bytes = 1U << type % 4;
    Warp warp(size);
    const std::uint64_t origin = lay_out_addresses(warp, size, bytes, random);
    for (const HostVectors vectors : host_targets()) {
      std::vector<std::byte> memory = original, expected = original;
      const Instruction loading = decode(i_type(0x03, type, 3, 1, 5), 0, vectors);
      const Instruction storing = decode(store_type(type % 4, 1, 2, 5), 0, vectors);
      std::fill_n(&warp.x(3, 0), warp.lanes.length, 42);
      Addresses addresses;
      compute_addresses(loading, warp.lanes, addresses);
      expect_summary(addresses, warp, bytes);
      load(loading, warp.lanes, addresses, {memory.data(), origin});
      store(storing, warp.lanes, addresses, {memory.data(), origin});
      for (unsigned lane = 0; lane < warp.lanes.length; ++lane) {
        const bool active = (warp.lanes.active & lane_bit(lane)) != 0;
        const std::uint64_t offset = warp.x(1, lane) + 5 - origin;
        ASSERT_EQ(warp.x(3, lane), active ? load_value(loading, &original[offset]) : 42);
        if (active) std::memcpy(&expected[offset], &warp.x(2, lane), bytes);
      }
      ASSERT_TRUE(memory == expected && !HasFailure()) << "round " << round;
    }
  }
}

TEST(Memory, SingleValuesExtendAndTruncate) {
  std::uint64_t memory = 0x8182838485868788;
  auto* bytes = reinterpret_cast<std::byte*>(&memory);
  const std::uint64_t loaded[] = {
      0xFFFFFFFFFFFFFF88, 0xFFFFFFFFFFFF8788, 0xFFFFFFFF85868788, memory, 0x88, 0x8788, 0x85868788};
  for (unsigned type = 0; type < 7; ++type) {
    EXPECT_EQ(load_value(decode(i_type(0x03, type, 1, 1, 0), 0), bytes), loaded[type]);
  }
  for (unsigned type = 0; type < 4; ++type) {
    memory = 0;
    store_value(decode(store_type(type, 1, 1, 0), 0), bytes, ~0ULL);
    EXPECT_EQ(memory, first_lanes(8U << type));
  }
}

}  // namespace
}  // namespace heddle::isa
