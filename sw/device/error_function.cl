// The error function and its complement in single precision.
#include "single.h"

BUILTIN float erf(float x) {
  const float near_series[] = {0.128379166f,   -0.37612626f,    0.11283581f,    -0.0268535297f,
                               0.00518766465f, -0.00080035365f, 7.82960196e-05f};
  const float far_series[] = {-2.66841674f,  -3.80722141f,    -1.21640217f,   -0.0596942492f,
                              0.0139331268f, -0.00236292183f, 0.000190673163f};
  const float a = fabs(x);
  const float near = fma(a, POLYNOMIAL(near_series, a * a), a);
  const float log2_of_erfc = POLYNOMIAL(far_series, fmin(a, 4) - 1);
  return copysign(choose(a > 1, 1 - __heddle_exp2(log2_of_erfc), near), x);
}
UNARY_VECTORS(erf, float)

// exp(x^2) erfc(x), for x >= 0. Times x + 1/2 it is nearly constant. CUDA's erfcxf calls it too.
float __heddle_scaled_erfc(float x) {
  const float series[] = {0.276978403f,  -0.739484608f, 0.814844728f, -0.31728068f,
                          -0.232841536f, 0.20888488f,   0.138525605f, -0.120027147f,
                          -0.118222326f, 0.0498235673f, 0.0666443408f};
  const float t = fmin(x / (x + 2), 1);
  return fma(t, POLYNOMIAL(series, t - 0.5f), 0.5f) / (x + 0.5f);
}

BUILTIN float erfc(float x) {
  const float a = fabs(x), bounded = fmin(a, 11);
  const float high = bounded * -M_LOG2E_F;
  const float low = fma(bounded, -REST_OF(M_LOG2E), fma(bounded, -M_LOG2E_F, -high));
  const float tail = exp2_of_product(bounded, high, low, 0) * __heddle_scaled_erfc(a);
  return choose(x < 0, 2 - tail, tail);
}
UNARY_VECTORS(erfc, float)
