// The hyperbolic functions and their inverses, in single precision.
#include "single.h"

// e^x / 2, which is finite for a little longer than e^x.
static float half_of_exp(float x) { return exp2_of_product(x, M_LOG2E_F, REST_OF(M_LOG2E), -1); }

BUILTIN float cosh(float x) {
  const float rising = half_of_exp(fabs(x));
  return fma(__heddle_rcp(rising), 0.25f, rising);
}
UNARY_VECTORS(cosh, float)

BUILTIN float sinh(float x) {
  const float series[] = {0.166667163f, 0.00833027437f, 0.000203728327f};
  const float a = fabs(x), rising = half_of_exp(a);
  const float near = fma(a * a * POLYNOMIAL(series, a * a), a, a);
  return copysign(choose(a < 1, near, fma(__heddle_rcp(rising), -0.25f, rising)), x);
}
UNARY_VECTORS(sinh, float)

BUILTIN float tanh(float x) {
  const float series[] = {-0.333332986f, 0.133319363f, -0.0537847169f, 0.0207986254f,
                          -0.00589796668f};
  const float a = fabs(x);
  const float near = fma(a * a * POLYNOMIAL(series, a * a), a, a);
  const float far = fma(__heddle_rcp(__heddle_exp2(a * (2 * M_LOG2E_F)) + 1), -2, 1);
  return copysign(choose(a < 0.6f, near, far), x);
}
UNARY_VECTORS(tanh, float)

// log(1 + excess). For a huge x that is log(2 x), and the excess may have overflowed.
static float area(float x, float excess) {
  const bool huge = x > 0x1p30f;
  return log1p(choose(huge, x, excess)) + choose(huge, M_LN2_F, 0);
}

BUILTIN float asinh(float x) {
  const float a = fabs(x);
  return copysign(area(a, fma(a, a / (1 + sqrt(fma(a, a, 1))), a)), x);
}
UNARY_VECTORS(asinh, float)

BUILTIN float acosh(float x) {
  const float t = x - 1;
  return choose(x < 1, NAN, area(x, t + sqrt(fma(t, t, 2 * t))));
}
UNARY_VECTORS(acosh, float)

BUILTIN float atanh(float x) {
  const float a = fabs(x);
  return copysign(log1p(2 * (a / (1 - a))) / 2, x);
}
UNARY_VECTORS(atanh, float)
