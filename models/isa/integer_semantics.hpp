#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "heddle/isa/operation.hpp"
#include "models/isa/soft_float.hpp"

// What each integer operation does in one lane.

namespace heddle::isa::semantics {

constexpr std::uint64_t extend_word(std::uint64_t value) {
  return static_cast<std::int32_t>(value);
}

template <typename T>
constexpr T divide(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return -static_cast<std::uint64_t>(a);
  return a / b;
}

template <typename T>
constexpr T remainder(T a, T b) {
  if (b == 0) return a;
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 : a % b;
}

constexpr std::uint64_t or_combine_bytes(std::uint64_t value) {
  constexpr std::uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
  return (((((value & low_bits) + low_bits) | value) & ~low_bits) >> 7) * 0xFF;
}

template <Operation op>
constexpr std::uint64_t integer(std::uint64_t a, std::uint64_t b) {
  using enum Operation;
  [[maybe_unused]] const std::int64_t signed_a = a, signed_b = b;
  [[maybe_unused]] const std::uint32_t word_a = a, word_b = b;

  if constexpr (op == add) return a + b;
  if constexpr (op == sub) return a - b;
  if constexpr (op == sll) return a << b % 64;
  if constexpr (op == srl) return a >> b % 64;
  if constexpr (op == sra) return signed_a >> b % 64;
  if constexpr (op == slt || op == blt) return signed_a < signed_b;
  if constexpr (op == sltu || op == bltu) return a < b;
  if constexpr (op == bge) return signed_a >= signed_b;
  if constexpr (op == bgeu) return a >= b;
  if constexpr (op == beq) return a == b;
  if constexpr (op == bne) return a != b;
  if constexpr (op == bit_xor) return a ^ b;
  if constexpr (op == bit_or) return a | b;
  if constexpr (op == bit_and) return a & b;
  if constexpr (op == addw) return extend_word(a + b);
  if constexpr (op == subw) return extend_word(a - b);
  if constexpr (op == sllw) return extend_word(word_a << b % 32);
  if constexpr (op == srlw) return extend_word(word_a >> b % 32);
  if constexpr (op == sraw) return static_cast<std::int32_t>(a) >> b % 32;

  if constexpr (op == mul) return a * b;
  if constexpr (op == mulh) return Int128{signed_a} * signed_b >> 64;
  if constexpr (op == mulhsu) return Int128{signed_a} * b >> 64;
  if constexpr (op == mulhu) return Uint128{a} * b >> 64;
  if constexpr (op == mulw) return extend_word(a * b);
  if constexpr (op == div) return divide(signed_a, signed_b);
  if constexpr (op == divu) return divide(a, b);
  if constexpr (op == rem) return remainder(signed_a, signed_b);
  if constexpr (op == remu) return remainder(a, b);
  if constexpr (op == divw) return divide<std::int32_t>(word_a, word_b);
  if constexpr (op == divuw) return extend_word(divide(word_a, word_b));
  if constexpr (op == remw) return remainder<std::int32_t>(word_a, word_b);
  if constexpr (op == remuw) return extend_word(remainder(word_a, word_b));

  if constexpr (op == add_uw) return word_a + b;
  if constexpr (op == sh1add) return (a << 1) + b;
  if constexpr (op == sh2add) return (a << 2) + b;
  if constexpr (op == sh3add) return (a << 3) + b;
  if constexpr (op == sh1add_uw) return (std::uint64_t{word_a} << 1) + b;
  if constexpr (op == sh2add_uw) return (std::uint64_t{word_a} << 2) + b;
  if constexpr (op == sh3add_uw) return (std::uint64_t{word_a} << 3) + b;
  if constexpr (op == sll_uw) return std::uint64_t{word_a} << b % 64;

  if constexpr (op == andn) return a & ~b;
  if constexpr (op == orn) return a | ~b;
  if constexpr (op == xnor) return ~(a ^ b);
  if constexpr (op == clz) return std::countl_zero(a);
  if constexpr (op == clzw) return std::countl_zero(word_a);
  if constexpr (op == ctz) return std::countr_zero(a);
  if constexpr (op == ctzw) return std::countr_zero(word_a);
  if constexpr (op == cpop) return std::popcount(a);
  if constexpr (op == cpopw) return std::popcount(word_a);
  if constexpr (op == max) return std::max(signed_a, signed_b);
  if constexpr (op == maxu) return std::max(a, b);
  if constexpr (op == min) return std::min(signed_a, signed_b);
  if constexpr (op == minu) return std::min(a, b);
  if constexpr (op == sext_b) return signed_a << 56 >> 56;
  if constexpr (op == sext_h) return static_cast<std::int16_t>(a);
  if constexpr (op == zext_h) return static_cast<std::uint16_t>(a);
  if constexpr (op == rol) return std::rotl(a, b % 64);
  if constexpr (op == rolw) return extend_word(std::rotl(word_a, b % 32));
  if constexpr (op == ror) return std::rotr(a, b % 64);
  if constexpr (op == rorw) return extend_word(std::rotr(word_a, b % 32));
  if constexpr (op == orc_b) return or_combine_bytes(a);
  if constexpr (op == rev8) return __builtin_bswap64(a);

  if constexpr (op == czero_eqz) return b == 0 ? 0 : a;
  if constexpr (op == czero_nez) return b != 0 ? 0 : a;
}

template <Operation op>
constexpr std::uint64_t ternary(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  if constexpr (op == Operation::select) return a != 0 ? b : c;
  if constexpr (op == Operation::madd) return a * b + c;
  if constexpr (op == Operation::maddw) return extend_word(a * b + c);
}

}  // namespace heddle::isa::semantics
