#include <math.h>

#include "sw/benchmarks/harness/harness.h"

enum { SIDE = 16, CELLS = SIDE * SIDE, FULLEST = 16 };

/* Most cells have a few charges, and some have many. */
static void scatter_charges(int* cell_starts, float* charges) {
  for (int cell = 0; cell < CELLS; ++cell) {
    const int row = cell / SIDE, column = cell % SIDE;
    cell_starts[cell + 1] = cell_starts[cell] + random_below(1 + random_below(FULLEST));
    for (int i = cell_starts[cell]; i < cell_starts[cell + 1]; ++i) {
      charges[2 * i] = (float)column + random_between(0, 1);
      charges[2 * i + 1] = (float)row + random_between(0, 1);
    }
  }
}

static void add_field(const float* probe, const float* charge, float* field) {
  const float x = probe[0] - charge[0], y = probe[1] - charge[1];
  const float square = x * x + y * y + 0.01F, distance = sqrtf(square);
  const float strength = (erfcf(distance) / distance + 1.1283792F * expf(-square)) / square;
  field[0] += x * strength;
  field[1] += y * strength;
}

int main(int argc, char** argv) {
  const int count = start(argc, argv, (Size){"number of probes", 1024, 1 << 22});
  float* probes = random_floats(2 * (size_t)count, 1, SIDE - 1.01F);
  int* cell_starts = ARRAY(int, CELLS + 1);
  float* charges = ARRAY(float, 2 * CELLS * FULLEST);
  float *fields = ARRAY(float, 2 * count), *expected = ARRAY(float, 2 * count);
  scatter_charges(cell_starts, charges);
  LAUNCH("cell_lists", linear(count), in(probes), in(cell_starts), in(charges), on_device(fields),
         integer(count));

  for (int id = 0; id < count; ++id) {
    const float* probe = &probes[2 * id];
    for (int row = (int)probe[1] - 1; row <= (int)probe[1] + 1; ++row) {
      const int middle = row * SIDE + (int)probe[0];
      for (int i = cell_starts[middle - 1]; i < cell_starts[middle + 2]; ++i) {
        add_field(probe, &charges[2 * i], &expected[2 * id]);
      }
    }
  }
  check_floats("fields", fields, expected, 1e-3F);
  return finish();
}
