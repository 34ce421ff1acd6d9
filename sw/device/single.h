/* What the single-precision functions are made of.
 *
 * They have no tables and, but for fmod, no branches, so warps stay whole. They aim at the length
 * of nvcc's, so that a kernel takes the time that it would on a real card. That is why `log` and
 * `sin` are polynomials, although this card's special-function unit is accurate enough to stand in.
 * fit_polynomials.py derives the coefficients. */
#pragma once

#include "sw/device/builtin.h"

/* The instructions themselves, with no call to libclc. */
#define copysign __builtin_copysignf
#define fabs __builtin_fabsf
#define fma __builtin_fmaf
#define fmax __builtin_fmaxf
#define fmin __builtin_fminf
#define sqrt __builtin_sqrtf

/* Adding this rounds a number below 2^22 to an integer, which then lies in the sum's last bits. */
#define ROUNDER 0x1.8p23f

/* What a constant loses by being rounded to a float. */
#define REST_OF(constant) ((float)((constant) - (float)(constant)))

/* Unlike ?:, this works out both values, so it needs no branch. */
static inline float choose(bool condition, float yes, float no) { return condition ? yes : no; }

static inline float flip_sign(float x, uint by_top_bit) {
  return as_float(as_uint(x) ^ (by_top_bit & as_uint(-0.0f)));
}

/* The coefficients come lowest first. */
#define POLYNOMIAL(terms, x) horner(terms, sizeof terms / sizeof *terms, x)

static inline float horner(const float* terms, int count, float x) {
  float sum = terms[count - 1];
  for (int k = count - 2; k >= 0; --k) sum = fma(sum, x, terms[k]);
  return sum;
}

/* 2^(x (high + low) + shift). The whole part of the power is taken out before the product is
 * rounded, as far as a float's exponent can hold it. For an infinite x, `low` has `high`'s sign. */
static inline float exp2_of_product(float x, float high, float low, int shift) {
  const float bias = ROUNDER + 127 + shift;
  const float biased = fmin(fmax(fma(x, high, bias), ROUNDER + 1), ROUNDER + 254);
  const float fraction = fma(x, low, fma(x, high, bias - biased));
  return __heddle_exp2(fraction) * as_float(as_uint(biased) << 23);
}

/* 2^power (1 + fraction), where 1 + fraction is within a factor of sqrt(2) of 1. */
typedef struct {
  float power, fraction;
} Factors;

/* The power of those factors, where it lies in a float's bits. */
static inline int power_bits(float x) { return (as_uint(x) - as_uint(M_SQRT1_2_F)) & 0xFF800000; }

static inline Factors factors_of(float x) {
  const bool tiny = x < FLT_MIN;
  const float normal = choose(tiny, x * 0x1p24f, x);
  const int power = power_bits(normal);
  return (Factors){fma(power, 0x1p-23f, choose(tiny, -24, 0)),
                   as_float(as_uint(normal) - power) - 1};
}
