// One thread for each element of a matrix or an image.
#pragma once

#include "../trial.cuh"

__global__ void add_uncoalesced(float* a, float* b, float* sum, int rows, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) {
    const int i = row * columns + column;
    sum[i] = a[i] + b[i];
  }
}

__global__ void add_coalesced(float* a, float* b, float* sum, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) {
    const int i = row * columns + column;
    sum[i] = a[i] + b[i];
  }
}

__global__ void grayscale(unsigned char* rgb, unsigned char* gray, int rows, int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) {
    const int i = row * columns + column;
    gray[i] = 0.21f * rgb[3 * i] + 0.71f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
  }
}

template <auto kernel>
void add(Trial& trial) {
  const int n = trial.size(37, 2048);
  const auto a = trial.input<float>(n * n, -1, 1), b = trial.input<float>(n * n, -1, 1);
  const Array<float> sum(n * n);
  const dim3 block(16, 16), grid(ceil_div(n, 16), ceil_div(n, 16));
  trial.run([&] { kernel<<<grid, block>>>(a.data(), b.data(), sum.data(), n, n); });
  trial.expect(sum, [&](int i) { return a[i] + b[i]; });
}

inline void convert_to_gray(Trial& trial) {
  const int n = trial.size(37, 2048);
  const auto rgb = trial.input<unsigned char>(3 * n * n, 0, 256);
  const Array<unsigned char> gray(n * n);
  const dim3 block(16, 16), grid(ceil_div(n, 16), ceil_div(n, 16));
  trial.run([&] { grayscale<<<grid, block>>>(rgb.data(), gray.data(), n, n); });
  // Truncation takes off between 0 and 1.
  const auto expected = [&](int i) {
    return 0.21 * rgb[3 * i] + 0.71 * rgb[3 * i + 1] + 0.07 * rgb[3 * i + 2] - 0.5;
  };
  trial.expect(gray, expected, 0.501);
}
