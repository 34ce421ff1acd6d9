// The rest of what libclc leaves to NVIDIA's library.
#include "builtin.h"

// libclc's vector code takes these for masks, so truth is -1 here, and 1 only in the scalar
// built-in.
int __nv_isinff(float x) { return -__builtin_isinf(x); }
int __nv_isinfd(double x) { return -__builtin_isinf(x); }
INLINE_BUILTIN int isinf(float x) { return __builtin_isinf(x); }
INLINE_BUILTIN int isinf(double x) { return __builtin_isinf(x); }

float __nv_sqrtf(float x) { return __builtin_elementwise_sqrt(x); }
double __nv_sqrt(double x) { return __builtin_elementwise_sqrt(x); }
float __nv_rsqrtf(float x) { return __heddle_rsqrt(x); }
double __nv_rsqrt(double x) { return 1 / __builtin_elementwise_sqrt(x); }

float __nv_logf(float x) { return log(x); }
float __nv_sinpif(float x) { return sinpi(x); }

// With x = 2^e (1 + f), 1 + f within a factor of sqrt(2) of 1, and s = f / (2 + f),
//     log(1 + f) = 2 atanh(s) = f - s (f - 2 s^2/3 - 2 s^4/5 - ...).
// f is exact, and the rounding errors fall on a correction that is under a fifth of it.
double __nv_log(double x) {
  const bool tiny = x < DBL_MIN;
  const long bits = as_long(x * (tiny ? 0x1p53 : 1));
  const long power = (bits - as_long(M_SQRT1_2)) >> 52;
  const double f = as_double(bits - (power << 52)) - 1;
  const double e = power - (tiny ? 53 : 0);

  const double s = f / (2 + f);
  double series = 2.0 / 21;
#pragma unroll
  for (int k = 19; k > 1; k -= 2) series = __builtin_fma(series, s * s, 2.0 / k);
  const double correction = s * __builtin_fma(series, s * s, -f);
  const double rest_of_ln2 = 0x1.abc9e3b39803fp-56;
  const double result = __builtin_fma(e, M_LN2, f + __builtin_fma(e, rest_of_ln2, correction));

  const double special = x == 0 ? -INFINITY : x < 0 ? NAN : x;
  return x > 0 && x < INFINITY ? result : special;
}

// x is n/2 + r exactly, with |r| <= 1/4, so the result is the sine or cosine of t = pi r, with a
// sign. Their Taylor series nest as 1 - t^2/(2 3) (1 - t^2/(4 5) (...)) and the same from 1 2.
double __nv_sinpi(double x) {
  const double turn = fabs(x) - 2 * floor(fabs(x) / 2);
  const double n = rint(2 * turn);
  const double t = M_PI * (turn - n / 2);
  const bool cosine = n == 1 || n == 3;
  double tail = 0;
#pragma unroll
  for (int k = 16; k > 0; k -= 2) {
    const double step = t * t * (cosine ? -1.0 / (k * (k - 1)) : -1.0 / (k * (k + 1)));
    tail = fma(step, tail, step);
  }
  const double lead = cosine ? 1 : t;
  const double value = fma(lead, tail, lead);
  return copysign(1.0, x) * (n == 2 || n == 3 ? 0 - value : value);
}
