// A centred square mask over an image with interleaved channels, which is zero beyond its edges.
#pragma once

#include "mask.cuh"

constexpr int block_2d = 16;

__global__ void convolution_2d_basic(float* in, float* mask, float* out, int mask_width, int width,
                                     int height, int channels) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height) return;
  for (int channel = 0; channel < channels; ++channel) {
    float sum = 0;
    for (int i = 0; i < mask_width; ++i) {
      for (int j = 0; j < mask_width; ++j) {
        const int y = row - mask_width / 2 + i, x = column - mask_width / 2 + j;
        if (y >= 0 && y < height && x >= 0 && x < width) {
          sum += in[(y * width + x) * channels + channel] * mask[i * mask_width + j];
        }
      }
    }
    out[(row * width + column) * channels + channel] = clamped(sum);
  }
}

__global__ void convolution_2d_constant(float* in, float* out, int mask_width, int width,
                                        int height, int channels) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height) return;
  for (int channel = 0; channel < channels; ++channel) {
    float sum = 0;
    for (int i = 0; i < mask_width; ++i) {
      for (int j = 0; j < mask_width; ++j) {
        const int y = row - mask_width / 2 + i, x = column - mask_width / 2 + j;
        if (y >= 0 && y < height && x >= 0 && x < width) {
          sum += in[(y * width + x) * channels + channel] * constant_mask[i * mask_width + j];
        }
      }
    }
    out[(row * width + column) * channels + channel] = clamped(sum);
  }
}

/// A block is as large as its tile of inputs, so the threads of two edges have no output.
__global__ void convolution_2d_tiled(float* in, float* out, int mask_width, int width, int height,
                                     int channels) {
  extern __shared__ float tile[];
  const int tx = threadIdx.x, ty = threadIdx.y, tile_width = blockDim.x;
  const int outputs = tile_width - mask_width + 1;
  const int column = blockIdx.x * outputs + tx, row = blockIdx.y * outputs + ty;
  const int x = column - mask_width / 2, y = row - mask_width / 2;
  for (int channel = 0; channel < channels; ++channel) {
    const bool inside = y >= 0 && y < height && x >= 0 && x < width;
    tile[ty * tile_width + tx] = inside ? in[(y * width + x) * channels + channel] : 0;
    __syncthreads();
    if (tx < outputs && ty < outputs && column < width && row < height) {
      float sum = 0;
      for (int i = 0; i < mask_width; ++i) {
        for (int j = 0; j < mask_width; ++j) {
          sum += tile[(ty + i) * tile_width + tx + j] * constant_mask[i * mask_width + j];
        }
      }
      out[(row * width + column) * channels + channel] = clamped(sum);
    }
    __syncthreads();
  }
}

/// `launch` gets the input, the mask, the output, the image's side and its channels.
template <class Launch>
void try_2d(Trial& trial, Launch launch) {
  const int n = trial.size(37, 1024), channels = trial.size(2, 1);
  const auto in = trial.input<float>(n * n * channels, -1, 1);
  const auto mask = trial.input<float>(taps * taps, -0.5, 0.5);
  const Array<float> out(n * n * channels);
  set_constant_mask(mask);
  trial.run([&] { launch(in.data(), mask.data(), out.data(), n, channels); });
  const auto expected = [&](int i) {
    const int pixel = i / channels;
    double sum = 0;
    for (int tap = 0; tap < taps * taps; ++tap) {
      const int y = pixel / n + tap / taps - taps / 2, x = pixel % n + tap % taps - taps / 2;
      if (y < 0 || y >= n || x < 0 || x >= n) continue;
      sum += in[(y * n + x) * channels + i % channels] * mask[tap];
    }
    return clamped(sum);
  };
  trial.expect(out, expected, 1e-5);
}

inline void convolve_2d_basic(Trial& trial) {
  try_2d(trial, [](float* in, float* mask, float* out, int n, int channels) {
    const dim3 block(block_2d, block_2d), grid(ceil_div(n, block_2d), ceil_div(n, block_2d));
    convolution_2d_basic<<<grid, block>>>(in, mask, out, taps, n, n, channels);
  });
}

template <auto kernel, bool tiled>
void convolve_2d(Trial& trial) {
  try_2d(trial, [](float* in, float*, float* out, int n, int channels) {
    const int outputs = tiled ? block_2d - taps + 1 : block_2d;
    const size_t shared = tiled ? block_2d * block_2d * sizeof(float) : 0;
    const dim3 block(block_2d, block_2d), grid(ceil_div(n, outputs), ceil_div(n, outputs));
    kernel<<<grid, block, shared>>>(in, out, taps, n, n, channels);
  });
}
