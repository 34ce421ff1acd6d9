// The exponentials in single precision.
#include "single.h"

BUILTIN float exp(float x) { return exp2_of_product(x, M_LOG2E_F, REST_OF(M_LOG2E), 0); }
UNARY_VECTORS(exp, float)

BUILTIN float exp2(float x) { return __heddle_exp2(x); }
UNARY_VECTORS(exp2, float)

BUILTIN float exp10(float x) {
  return exp2_of_product(x, M_LN10 / M_LN2, REST_OF(M_LN10 / M_LN2), 0);
}
UNARY_VECTORS(exp10, float)

// With x = n ln(2) + r, this is 2^n expm1(r) + (2^n - 1). Those terms would cancel below 0.41.
BUILTIN float expm1(float x) {
  const float series[] = {0.5f,           0.166666657f,  0.0416663028f,
                          0.00833349768f, 0.0013951218f, 0.00019819774f};
  const bool small = fabs(x) < 0.41f;
  const float bounded = choose(x > 89, 89, choose(x < -18, -18, x));
  const float biased = fma(bounded, M_LOG2E_F, ROUNDER + 126);
  const float n = choose(small, 0, biased - (ROUNDER + 126));
  const float r = fma(n, -REST_OF(M_LN2), fma(n, -M_LN2_F, bounded));
  const float rest = fma(r * r, POLYNOMIAL(series, r), r);
  const float half_power = as_float(as_uint(biased) << 23);  // since 2^128 is no float
  return copysign(choose(small, rest, 2 * fma(half_power, rest, half_power - 0.5f)), x);
}
UNARY_VECTORS(expm1, float)
