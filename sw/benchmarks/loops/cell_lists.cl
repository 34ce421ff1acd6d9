// The short-range part of an Ewald sum: the field at each probe, from the charges in the nine cells
// around it. Cells hold very different numbers of charges, so the inner loop is ragged.
#define SIDE 16
#define SOFTENING 0.01f

kernel void cell_lists(global const float2* probes, global const int* cell_starts,
                       global const float2* charges, global float2* fields, int count) {
  int id = get_global_id(0);
  if (id >= count) return;
  float2 probe = probes[id], field = 0;
  int home = (int)probe.y * SIDE + (int)probe.x;
  for (int neighbour = 0; neighbour < 9; ++neighbour) {
    int cell = home + (neighbour / 3 - 1) * SIDE + neighbour % 3 - 1;
    for (int i = cell_starts[cell]; i < cell_starts[cell + 1]; ++i) {
      float2 apart = probe - charges[i];
      float square = apart.x * apart.x + apart.y * apart.y + SOFTENING;
      float distance = sqrt(square);
      field += apart * (erfc(distance) / distance + M_2_SQRTPI_F * exp(-square)) / square;
    }
  }
  fields[id] = field;
}
