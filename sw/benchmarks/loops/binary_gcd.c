#include "sw/benchmarks/harness/harness.h"

static int euclid(int x, int y) {
  while (y != 0) {
    const int rest = x % y;
    x = y;
    y = rest;
  }
  return x;
}

int main(int argc, char** argv) {
  const int count = start(argc, argv, (Size){"number of pairs", 8192, 1 << 24});
  int *first = ARRAY(int, count), *second = ARRAY(int, count);
  int *divisors = ARRAY(int, count), *expected = ARRAY(int, count);
  for (int i = 0; i < count; ++i) {
    const int factor = 1 + random_below(100);
    first[i] = factor * (1 + random_below(1 << 24));
    second[i] = factor * (1 + random_below(1 << 24));
    expected[i] = euclid(first[i], second[i]);
  }
  LAUNCH("binary_gcd", linear(count), in(first), in(second), on_device(divisors), integer(count));
  check_ints("divisors", divisors, expected);
  return finish();
}
