// Times launches as the real cards' were timed: between two events.
#pragma once

#include "array.cuh"

inline cudaDeviceProp device_properties() {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  return device;
}

__global__ void fill_l2(int* words, int count, bool copy) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) words[i] = copy ? words[count + i] : 0;
}

/// What L2 is full of when the clock starts. None of it is the timed kernel's.
enum class L2 { dirty, half_dirty };

/// The time holds the card's share of a launch and of the second event, and nothing of the host's,
/// since all is queued while the card still fills L2. NVBench holds its stream back to that end.
template <class Launch>
double microseconds(L2 contents, Launch launch) {
  // A real card's cudaMemset goes through L2. Heddle's passes it by, so a kernel does the work.
  const int words = device_properties().l2CacheSize / sizeof(int);
  const bool half = contents == L2::half_dirty;
  const int written = half ? words / 2 : words;
  int* const unrelated = allocate<int>(words + 1);
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));

  fill_l2<<<written / 256 + 1, 256>>>(unrelated, written, half);
  check(cudaEventRecord(start));
  launch();
  check(cudaEventRecord(stop));
  check(cudaGetLastError());
  check(cudaEventSynchronize(stop));

  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  check(cudaFree(unrelated));
  return 1e3 * milliseconds;
}

/// scripts/validate reads this line.
inline void print_time(double microseconds) { std::printf("time: %.2f us\n", microseconds); }
