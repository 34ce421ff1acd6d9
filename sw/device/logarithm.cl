// The logarithms in single precision.
#include "single.h"

// log(1 + f) = f + f^2 curvature(f). Since f is exact, rounding touches only the small term.
static float curvature(float f) {
  const float series[] = {-0.499999881f, 0.333333254f,  -0.250016004f, 0.20002f,      -0.166087642f,
                          0.141812235f,  -0.132446736f, 0.129084378f,  -0.0762281418f};
  return POLYNOMIAL(series, f);
}

static float natural_log(Factors x) {
  const float f = x.fraction;
  return fma(x.power, M_LN2_F, fma(f * curvature(f), f, f));
}

// (high + low) log(1 + f)
static float scaled_log(float f, float high, float low) {
  return fma(f, high, f * fma(f * curvature(f), high, low));
}

// Where the logarithm of x is infinite or NaN, it is the same in every base.
static float if_finite(float logarithm, float x) {
  const float special = __heddle_log2(x);
  return choose(fabs(special) < INFINITY, logarithm, special);
}

BUILTIN float log(float x) { return if_finite(natural_log(factors_of(x)), x); }
UNARY_VECTORS(log, float)

BUILTIN float log2(float x) {
  const Factors factors = factors_of(x);
  return if_finite(factors.power + scaled_log(factors.fraction, M_LOG2E_F, REST_OF(M_LOG2E)), x);
}
UNARY_VECTORS(log2, float)

BUILTIN float log10(float x) {
  const Factors factors = factors_of(x);
  const float rest = fma(factors.power, REST_OF(M_LN2 / M_LN10),
                         scaled_log(factors.fraction, M_LOG10E_F, REST_OF(M_LOG10E)));
  return if_finite(fma(factors.power, M_LN2 / M_LN10, rest), x);
}
UNARY_VECTORS(log10, float)

// 1 + x loses digits, so it gives only the power p. The fraction is x / 2^p + (1 / 2^p - 1).
BUILTIN float log1p(float x) {
  const int power = power_bits(1 + x);
  const float four_scaled = as_float(as_uint(4.0f) - power);  // since 2^-128 is subnormal
  const float fraction = as_float(as_uint(x) - power) + fma(four_scaled, 0.25f, -1);
  return if_finite(copysign(natural_log((Factors){power * 0x1p-23f, fraction}), x), 1 + x);
}
UNARY_VECTORS(log1p, float)
