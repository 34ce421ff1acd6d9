// libclc's ldexp flushes subnormal floats to zero, and loses a NaN.
#include "builtin.h"

static BUILTIN float power_of_two(float, int n) { return as_float((n + 127) << 23); }
static BUILTIN double power_of_two(double, int n) { return as_double((n + 1023l) << 52); }

// Three factors span every useful power. The last is the farthest from 1, so that a result is
// rounded only once.
#define LDEXP(real, lowest, highest)                                              \
  BUILTIN real ldexp(real x, int n) {                                             \
    const int total = clamp(n, 3 * lowest, 3 * highest);                          \
    const int last = clamp(total, lowest, highest);                               \
    const int middle = clamp(total - last, lowest, highest);                      \
    return x * power_of_two(x, total - last - middle) * power_of_two(x, middle) * \
           power_of_two(x, last);                                                 \
  }                                                                               \
  BINARY_VECTORS(ldexp, real, int)                                                \
  FOR_EACH_WIDTH(LDEXP_BY_SCALAR, real)

#define LDEXP_BY_SCALAR(n, part, rest, type) \
  BUILTIN type##n ldexp(type##n x, int power) { return ldexp(x, (int##n)power); }

LDEXP(float, -126, 127)
LDEXP(double, -1022, 1023)
