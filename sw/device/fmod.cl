// fmod in single precision.
#include "single.h"

// libclc's loop is right for doubles, as which no float is subnormal.
__attribute__((noinline)) static float long_division(float x, float y) {
  return fmod((double)x, (double)y);
}

// A quotient that fits a float's digits is at most 1 too large, and leaves an exact remainder.
BUILTIN float fmod(float x, float y) {
  const float a = fabs(x), b = fabs(y), quotient = a / b;
  if (!(quotient < 0x1p24f && b < INFINITY)) return long_division(x, y);
  const float rest = fma(-(float)(int)quotient, b, a);
  return copysign(choose(rest < 0, rest + b, rest), x);
}
BINARY_VECTORS(fmod, float, float)
