// Sines, cosines and tangents in single precision.
#include "pointer_forms.h"
#include "single.h"

// An angle, as a number of quarter turns and the sine and cosine of what is left.
typedef struct {
  uint quarters;
  float sine, cosine;
} Angle;

static float sine_of(Angle angle) {
  return flip_sign(choose(angle.quarters & 1, angle.cosine, angle.sine), angle.quarters << 30);
}

static float cosine_of(Angle angle) {
  ++angle.quarters;
  return sine_of(angle);
}

static Angle from_radians(float x) {
  const float sine_series[] = {-0.166666538f, 0.0083321128f, -0.000195092536f};
  const float cosine_series[] = {1, -0.5f, 0.0416666456f, -0.00138873025f, 2.44310031e-05f};
  const float rounded = fma(x, M_2_PI_F, ROUNDER), n = rounded - ROUNDER;
  // The three parts of pi/2 are all positive, and the cube of -0 is made +0, so that -0 stays -0.
  const float r = fma(n, -0x1.84698ap-48f, fma(n, -0x1.4442dp-24f, fma(n, -0x1.921fb4p0f, x)));
  const float square = r * r, cube = fma(r, square, 0);
  const float sine = fma(cube, POLYNOMIAL(sine_series, square), r);
  const float cosine = POLYNOMIAL(cosine_series, square);
  return (Angle){as_uint(rounded), sine, cosine};
}

// Larger angles need more digits of pi, and the special-function unit has them all.
static bool is_moderate(float x) { return fabs(x) < 0x1p15f; }

BUILTIN float sin(float x) {
  return choose(is_moderate(x), sine_of(from_radians(x)), __heddle_sin(x));
}
UNARY_VECTORS(sin, float)

BUILTIN float cos(float x) {
  return choose(is_moderate(x), cosine_of(from_radians(x)), __heddle_cos(x));
}
UNARY_VECTORS(cos, float)

BUILTIN float tan(float x) { return sin(x) / cos(x); }
UNARY_VECTORS(tan, float)

BUILTIN float sincos(float x, float* cosine) {
  *cosine = cos(x);
  return sin(x);
}
OTHER_FORMS(sincos, float, float, TAKES_X, PASSES_X)

// The angle pi |x|.
static Angle from_half_turns(float x) {
  const float sine_series[] = {-9.73122098e-08f, -5.16770792f, 2.54977107f, -0.589114845f};
  const float cosine_series[] = {1, -4.93480206f, 4.05869627f, -1.33473527f, 0.228729531f};
  const float bounded = fmin(fabs(x), 0x1p24f);  // from there on, every float is even
  const int n = __builtin_rintf(2 * bounded);
  const float r = fma(x, 0, fma(n, -0.5f, bounded));  // NaN unless x is finite
  const float sine = fma(r, M_PI_F, r * POLYNOMIAL(sine_series, r * r));
  const float cosine = POLYNOMIAL(cosine_series, r * r);
  return (Angle){n, sine, cosine};
}

// Adding 0 turns -0 into +0.
BUILTIN float sinpi(float x) { return flip_sign(sine_of(from_half_turns(x)) + 0, as_uint(x)); }
UNARY_VECTORS(sinpi, float)

BUILTIN float cospi(float x) { return cosine_of(from_half_turns(x)) + 0; }
UNARY_VECTORS(cospi, float)
