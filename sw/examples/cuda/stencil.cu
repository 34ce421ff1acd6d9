// Heat spreads over a square plate, of which each card has a band of rows. In every step a card
// works out its first and last rows and sends them to its neighbours, while it does the interior.
#include <algorithm>

#include "example.cuh"

constexpr int steps = 8;
constexpr int block = 128;

/// `cell` lies in `column`. Beyond the plate's sides it is cold.
__host__ __device__ float next_heat(const float* cell, int column, int width) {
  const float left = column > 0 ? cell[-1] : 0;
  const float right = column < width - 1 ? cell[1] : 0;
  return (left + right + cell[-width] + cell[width]) * 0.25f;
}

__global__ void relax(float* after, const float* before, int width, int first_row, int row_step) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int cell = (first_row + blockIdx.y * row_step) * width + column;
  if (column < width) after[cell] = next_heat(before + cell, column, width);
}

/// A card's rows are numbered from 1, and its neighbours' lie on either side of them.
struct Band {
  int device, rows, width;
  float* plates[2];
  cudaStream_t edges, interior;
  cudaEvent_t edges_done, edges_sent, interior_done;

  Band(int device, const float* heat, int rows, int width)
      : device(device), rows(rows), width(width) {
    check(cudaSetDevice(device));
    for (float*& plate : plates) check(cudaMalloc(&plate, bytes(rows + 2)));
    check(cudaMemcpy(plates[0], heat, bytes(rows + 2), cudaMemcpyDefault));
    check(cudaMemset(plates[1], 0, bytes(rows + 2)));
    int least = 0, greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    check(cudaStreamCreateWithPriority(&edges, cudaStreamNonBlocking, greatest));
    check(cudaStreamCreateWithPriority(&interior, cudaStreamNonBlocking, least));
    for (cudaEvent_t* event : {&edges_done, &edges_sent, &interior_done}) {
      check(cudaEventCreateWithFlags(event, cudaEventDisableTiming));
    }
    cudaFuncAttributes unused;
    check(cudaFuncGetAttributes(&unused, relax));  // This loads the code, before the clock starts.
  }

  size_t bytes(int row_count) const { return sizeof(float) * width * row_count; }
  float* row(int step, int number) const { return plates[step % 2] + number * width; }

  void wait_for_last_step(const Band* above, const Band* below) const {
    check(cudaStreamWaitEvent(interior, edges_done));
    check(cudaStreamWaitEvent(edges, interior_done));
    for (const Band* neighbour : {above, below}) {
      if (neighbour != nullptr) check(cudaStreamWaitEvent(edges, neighbour->edges_sent));
    }
  }

  void start(int step, const Band* above, const Band* below) const {
    check(cudaSetDevice(device));
    launch(step, edges, std::min(rows, 2), 1, rows - 1);
    check(cudaEventRecord(edges_done, edges));
    if (above != nullptr) send(step, 1, *above, above->rows + 1);
    if (below != nullptr) send(step, rows, *below, 0);
    check(cudaEventRecord(edges_sent, edges));
    if (rows > 2) launch(step, interior, rows - 2, 2, 1);
    check(cudaEventRecord(interior_done, interior));
  }

  void launch(int step, cudaStream_t stream, int row_count, int first_row, int row_step) const {
    const dim3 grid((width + block - 1) / block, row_count);
    relax<<<grid, block, 0, stream>>>(row(step + 1, 0), row(step, 0), width, first_row, row_step);
    check(cudaGetLastError());
  }

  void send(int step, int own_row, const Band& to, int halo_row) const {
    check(cudaMemcpyPeerAsync(to.row(step + 1, halo_row), to.device, row(step + 1, own_row), device,
                              bytes(1), edges));
  }
};

/// Returns the milliseconds until the last card has ended.
float run_steps(const std::vector<Band>& bands) {
  cudaEvent_t start, end;
  check(cudaSetDevice(0));
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaEventRecord(start));
  const auto above = [&](const Band& band) {
    return &band == &bands.front() ? nullptr : &band - 1;
  };
  const auto below = [&](const Band& band) { return &band == &bands.back() ? nullptr : &band + 1; };
  for (int step = 0; step < steps; ++step) {
    for (const Band& band : bands) band.wait_for_last_step(above(band), below(band));
    for (const Band& band : bands) band.start(step, above(band), below(band));
  }
  check(cudaSetDevice(0));
  for (const Band& band : bands) {
    check(cudaStreamWaitEvent(nullptr, band.edges_sent));
    check(cudaStreamWaitEvent(nullptr, band.interior_done));
  }
  check(cudaEventRecord(end));
  check(cudaEventSynchronize(end));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  return milliseconds;
}

std::vector<float> on_the_host(std::vector<float> heat, int size) {
  std::vector<float> next(heat.size());
  for (int step = 0; step < steps; ++step, heat.swap(next)) {
    for (int cell = size; cell < size * (size + 1); ++cell) {
      next[cell] = next_heat(&heat[cell], cell % size, size);
    }
  }
  return heat;
}

int main(int argc, char** argv) {
  const int size = size_from(argc, argv, 512, 8192);
  int cards = 0;
  check(cudaGetDeviceCount(&cards));
  cards = std::min(cards, size);
  const auto rows_before = [&](int card) { return size * card / cards; };

  // A cold row lies above the plate, and one below it.
  std::vector<float> heat(size * (size + 2));
  const std::vector<int> numbers = random_numbers(size * size, 1000);
  std::copy(numbers.begin(), numbers.end(), heat.begin() + size);
  const std::vector<float> expected = on_the_host(heat, size);

  std::vector<Band> bands;
  for (int card = 0; card < cards; ++card) {
    bands.emplace_back(card, &heat[rows_before(card) * size],
                       rows_before(card + 1) - rows_before(card), size);
  }
  const float milliseconds = run_steps(bands);
  for (const Band& band : bands) {
    check(cudaMemcpy(&heat[(rows_before(band.device) + 1) * size], band.row(steps, 1),
                     band.bytes(band.rows), cudaMemcpyDefault));
  }

  double total = 0;
  for (const float cell : heat) total += cell;
  std::printf("cards %d, %.1f us a step, heat %.6f\n", cards, 1000 * milliseconds / steps, total);
  return finish("stencil", heat == expected);
}
