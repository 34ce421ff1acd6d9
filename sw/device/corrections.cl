// Where libclc departs from section 7.5 of the OpenCL 1.2 specification: in signs of zero, at
// infinities, and with subnormal floats.
#include "pointer_forms.h"

#define UNARY(name, real, expression)              \
  BUILTIN real libclc_##name(real);                \
  BUILTIN real name(real x) { return expression; } \
  UNARY_VECTORS(name, real)

#define BINARY(name, real, second, expression)               \
  BUILTIN real libclc_##name(real, second);                  \
  BUILTIN real name(real x, second y) { return expression; } \
  BINARY_VECTORS(name, real, second)

#define KEEP_ZERO(name) UNARY(name, double, x == 0 ? x : libclc_##name(x))

KEEP_ZERO(asin)
KEEP_ZERO(asinpi)
KEEP_ZERO(atan)
KEEP_ZERO(atanpi)
KEEP_ZERO(erf)
KEEP_ZERO(expm1)
KEEP_ZERO(sin)
KEEP_ZERO(tan)

// Adding 0 turns -0 into +0.
UNARY(cospi, double, libclc_cospi(x) + 0)
UNARY(tanpi, float, sinpi(x) / cospi(x))
UNARY(tanpi, double, sinpi(x) / cospi(x))
UNARY(lgamma, float, isinf(x) ? INFINITY : libclc_lgamma(x))

// As a double, no float is subnormal.
BINARY(remainder, float, float, remainder((double)x, (double)y))
BINARY(rootn, float, int, rootn((double)x, y))

// libclc's `power`, x^y, is arbitrary when it lies far out of range.
static double saturated(double power, double x, double y) {
  const double at_most_logarithm = fabs(fabs(x) - 1) / fmax(fabs(x), 1);
  if (isnan(power) || !(fabs(y) * at_most_logarithm > 1000)) return power;
  const double size = (fabs(x) > 1) == (y > 0) ? INFINITY : 0;
  const bool odd = fabs(y - 2 * rint(y / 2)) == 1;
  return odd ? copysign(size, x) : size;
}
BINARY(pow, double, double, saturated(libclc_pow(x, y), x, y))
BINARY(pown, double, int, saturated(libclc_pown(x, y), x, y))
BINARY(powr, double, double, saturated(libclc_powr(x, y), fabs(x), y))

#define FRACT(real, below_one)                                                               \
  BUILTIN real fract(real x, real* whole) {                                                  \
    *whole = floor(x);                                                                       \
    const real fraction = x - *whole;                                                        \
    return x == 0 || isinf(x) ? copysign((real)0, x) : fraction == 1 ? below_one : fraction; \
  }                                                                                          \
  OTHER_FORMS(fract, real, real, TAKES_X, PASSES_X)

FRACT(float, 0x1.fffffep-1f)
FRACT(double, 0x1.fffffffffffffp-1)

BUILTIN double libclc_sincos(double, double*);
BUILTIN double sincos(double x, double* cosine) {
  const double sine = libclc_sincos(x, cosine);
  return x == 0 ? x : sine;
}
OTHER_FORMS(sincos, double, double, TAKES_X, PASSES_X)

#define LGAMMA_R(real)                            \
  BUILTIN real libclc_lgamma_r(real, int*);       \
  BUILTIN real lgamma_r(real x, int* sign) {      \
    const real result = libclc_lgamma_r(x, sign); \
    if (x <= 0 && x == floor(x)) *sign = 0;       \
    return isinf(x) ? INFINITY : result;          \
  }                                               \
  OTHER_FORMS(lgamma_r, real, int, TAKES_X, PASSES_X)

LGAMMA_R(float)
LGAMMA_R(double)

BUILTIN float remquo(float x, float y, int* quotient) {
  return remquo((double)x, (double)y, quotient);
}
OTHER_FORMS(remquo, float, int, TAKES_X_Y, PASSES_X_Y)
