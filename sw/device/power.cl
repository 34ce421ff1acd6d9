// Powers and roots in single precision.
#include "single.h"

typedef struct {
  float high, low;
} Sum;

// log2(x) to about 30 bits. With s = f / (2 + f), log2(1 + f) = slope (s + s^3/3 + ...).
static Sum long_log2(Factors x) {
  const float series[] = {0.961796701f, 0.577078998f, 0.411911756f, 0.336815f};
  const float slope = 2 * M_LOG2E_F, f = x.fraction;
  const float reciprocal = __heddle_rcp(2 + f);
  const float s = f * reciprocal, square = s * s;
  const float rest_of_s = reciprocal * fma(-s, f, fma(-2, s, f));

  const float high = fma(s, slope, x.power);
  float low = fma(s, slope, x.power - high);
  low = fma(rest_of_s, fma(square, slope, slope), low);
  low = fma(s, 2 * REST_OF(M_LOG2E), low);
  low = fma(s * square, POLYNOMIAL(series, square), low);
  const float sum = high + low;
  return (Sum){sum, low - (sum - high)};
}

BUILTIN float powr(float x, float y) {
  const Sum logarithm = long_log2(factors_of(x));
  const float power = exp2_of_product(y, logarithm.high, logarithm.low, 0);
  // Out of range, this tells 0 from infinity from NaN, as the specification has them.
  const float rough = y * __heddle_log2(x);
  return choose(fabs(rough) < 200, power, __heddle_exp2(rough));
}
BINARY_VECTORS(powr, float, float)

BUILTIN float pow(float x, float y) {
  const float bounded = fmin(fabs(y), 0x1p24f);  // from there on, every float is even
  const int n = bounded;
  const bool whole = n == bounded && y == y;
  const float base = choose(whole || x == -INFINITY, fabs(x), x);
  const float size = choose(y == 0 || base == 1, 1, powr(base, y));
  return flip_sign(size, as_uint(choose(whole, x, 0)) & (uint)n << 31);
}
BINARY_VECTORS(pow, float, float)

// The guess has 18 bits, and a step of Newton's method gives the rest.
BUILTIN float cbrt(float x) {
  const float guess = copysign(__heddle_exp2(__heddle_log2(fabs(x)) * (1.0f / 3)), x);
  const float root = fma(x / (guess * guess) - guess, 1.0f / 3, guess);
  return choose(guess == x, x, root);
}
UNARY_VECTORS(cbrt, float)

// Measured in a power of two near the longer side, the squares stay in range.
BUILTIN float hypot(float x, float y) {
  const float longer = fmax(fabs(x), fabs(y));
  const float unit = fmax(as_float(as_uint(longer) & as_uint(INFINITY)), FLT_MIN);
  const float a = x * __heddle_rcp(unit), b = y * __heddle_rcp(unit);
  return choose(longer == INFINITY, longer, unit * sqrt(fma(a, a, b * b)));
}
BINARY_VECTORS(hypot, float, float)
