// Each input is the number of its bin, so the zeros of a timed run all meet in one.
#pragma once

#include "../trial.cuh"

constexpr int histogram_bins = 512, histogram_block = 512;

/// Other blocks may count before block 0 has cleared the bins. The measured kernel has that race.
__global__ void histogram_global(unsigned* in, unsigned* bins, int n, int bin_count) {
  const int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
  for (int bin = first; bin < bin_count; bin += stride) bins[bin] = 0;
  __syncthreads();
  for (int i = first; i < n; i += stride) atomicAdd(&bins[in[i]], 1);
}

__global__ void histogram_shared(unsigned* in, unsigned* bins, int n, int bin_count) {
  extern __shared__ unsigned own_bins[];
  for (int bin = threadIdx.x; bin < bin_count; bin += blockDim.x) own_bins[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&own_bins[in[i]], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bin_count; bin += blockDim.x) {
    atomicAdd(&bins[bin], own_bins[bin]);
  }
}

template <auto kernel>
void count(Trial& trial, int blocks, size_t shared) {
  const int n = trial.size(3001, blocks * histogram_block);
  const auto in = trial.input<unsigned>(n, 0, histogram_bins);
  const Array<unsigned> bins(histogram_bins);
  trial.run([&] {
    kernel<<<blocks, histogram_block, shared>>>(in.data(), bins.data(), n, histogram_bins);
  });
  trial.expect(bins, [&](unsigned bin) {
    int hits = 0;
    for (int i = 0; i < n; ++i) hits += in[i] == bin;
    return hits;
  });
}

/// Checked with one block, which cannot race.
inline void count_in_global(Trial& trial) { count<histogram_global>(trial, trial.size(1, 512), 0); }

inline void count_in_shared(Trial& trial) {
  count<histogram_shared>(trial, trial.size(3, 2048), histogram_bins * sizeof(unsigned));
}
