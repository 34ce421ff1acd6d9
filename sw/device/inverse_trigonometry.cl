// Arc sines, arc cosines and arc tangents in single precision.
#include "single.h"

// Above this, acos(x) = 2 asin(sqrt((1 - x) / 2)).
#define STEEP 0.57f

// asin(|x|), or for a steep x, acos(|x|) / 2.
static float small_arc(float x) {
  const float series[] = {0.16666624f,   0.0750247315f,  0.0441717654f,
                          0.0344299152f, 0.00543566234f, 0.0489877984f};
  const float a = fabs(x);
  const float square = choose(a > STEEP, fma(a, -0.5f, 0.5f), a * a);
  const float sine = choose(a > STEEP, sqrt(square), a);
  return fma(square * POLYNOMIAL(series, square), sine, sine);
}

BUILTIN float asin(float x) {
  const float arc = small_arc(x);
  return copysign(choose(fabs(x) > STEEP, fma(arc, -2, M_PI_2_F), arc), x);
}
UNARY_VECTORS(asin, float)

BUILTIN float acos(float x) {
  const float arc = copysign(small_arc(x), x);
  return choose(fabs(x) > STEEP, fma(arc, 2, choose(x < 0, M_PI_F, 0)), M_PI_2_F - arc);
}
UNARY_VECTORS(acos, float)

// atan(t) for t between 0 and 1, or with `inverted`, atan(1 / t).
static float first_quadrant(float t, bool inverted) {
  const float series[] = {-0.333331525f, 0.199937686f,  -0.142110229f,  0.106658801f,
                          -0.075519532f, 0.0432088189f, -0.0163660813f, 0.00292023714f};
  const float arc = fma(t * t * POLYNOMIAL(series, t * t), t, t);
  return choose(inverted, M_PI_2_F - arc, arc);
}

BUILTIN float atan(float x) {
  const float a = fabs(x);
  return copysign(first_quadrant(fmin(a, __heddle_rcp(a)), a > 1), x);
}
UNARY_VECTORS(atan, float)

BUILTIN float atan2(float y, float x) {
  const float a = fabs(x), b = fabs(y);
  const float ratio = choose(b > a, a, b) / choose(b > a, b, a);
  // Two zeros lie on the axis, and two infinities on the diagonal.
  const float arc = first_quadrant(choose(a == b, a > 0, ratio), b > a);
  return copysign(choose(as_int(x) < 0, M_PI_F - arc, arc), y);
}
BINARY_VECTORS(atan2, float, float)
