// A centred mask over an array, which is zero beyond its ends.
#pragma once

#include "mask.cuh"

constexpr int block_1d = 512;

__global__ void convolution_1d_basic(float* in, float* mask, float* out, int mask_width, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int first = i - mask_width / 2;
  float sum = 0;
  for (int j = 0; j < mask_width; ++j) {
    if (first + j >= 0 && first + j < n) sum += in[first + j] * mask[j];
  }
  out[i] = clamped(sum);
}

__global__ void convolution_1d_constant(float* in, float* out, int mask_width, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int first = i - mask_width / 2;
  float sum = 0;
  for (int j = 0; j < mask_width; ++j) {
    if (first + j >= 0 && first + j < n) sum += in[first + j] * constant_mask[j];
  }
  out[i] = clamped(sum);
}

__global__ void convolution_1d_tiled(float* in, float* out, int mask_width, int n) {
  extern __shared__ float tile[];
  const int t = threadIdx.x, width = blockDim.x, halo = mask_width / 2;
  const int i = blockIdx.x * width + t;
  if (t >= width - halo) tile[t - (width - halo)] = i - width < 0 ? 0 : in[i - width];
  tile[halo + t] = in[i];
  if (t < halo) tile[halo + width + t] = i + width >= n ? 0 : in[i + width];
  __syncthreads();

  float sum = 0;
  for (int j = 0; j < mask_width; ++j) sum += tile[t + j] * constant_mask[j];
  out[i] = clamped(sum);
}

/// Leaves the halo to the caches.
__global__ void convolution_1d_caching(float* in, float* out, int mask_width, int n) {
  extern __shared__ float tile[];
  const int start = blockIdx.x * blockDim.x, end = start + blockDim.x;
  const int i = start + threadIdx.x;
  tile[threadIdx.x] = in[i];
  __syncthreads();

  float sum = 0;
  for (int j = 0; j < mask_width; ++j) {
    const int at = i - mask_width / 2 + j;
    if (at < 0 || at >= n) continue;
    if (at >= start && at < end) {
      sum += tile[at - start] * constant_mask[j];
    } else {
      sum += in[at] * constant_mask[j];
    }
  }
  out[i] = clamped(sum);
}

/// `launch` gets the input, the mask, the output and their length, which is whole blocks.
template <class Launch>
void try_1d(Trial& trial, Launch launch) {
  const int n = trial.size(3, 4096) * block_1d;
  const auto in = trial.input<float>(n, -1, 1), mask = trial.input<float>(taps, -1, 1);
  const Array<float> out(n);
  set_constant_mask(mask);
  trial.run([&] { launch(in.data(), mask.data(), out.data(), n); });
  const auto expected = [&](int i) {
    double sum = 0;
    for (int j = 0; j < taps; ++j) {
      const int at = i - taps / 2 + j;
      if (at >= 0 && at < n) sum += in[at] * mask[j];
    }
    return clamped(sum);
  };
  trial.expect(out, expected, 1e-5);
}

inline void convolve_1d_basic(Trial& trial) {
  try_1d(trial, [](float* in, float* mask, float* out, int n) {
    convolution_1d_basic<<<n / block_1d, block_1d>>>(in, mask, out, taps, n);
  });
}

template <auto kernel, int shared_floats>
void convolve_1d(Trial& trial) {
  try_1d(trial, [](float* in, float*, float* out, int n) {
    kernel<<<n / block_1d, block_1d, shared_floats * sizeof(float)>>>(in, out, taps, n);
  });
}
