// A matrix of integers times a matrix, and times a vector.
#pragma once

#include "../trial.cuh"

__global__ void matmul_naive(unsigned* a, unsigned* b, unsigned* c, int rows, int depth,
                             int columns) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) {
    unsigned sum = 0;
    for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * columns + column];
    c[row * columns + column] = sum;
  }
}

__global__ void matmul_tiled(unsigned* a, unsigned* b, unsigned* c, int rows, int depth,
                             int columns) {
  extern __shared__ unsigned staged[];
  const int tx = threadIdx.x, ty = threadIdx.y, width = blockDim.x;
  unsigned* const a_tile = staged;
  unsigned* const b_tile = staged + width * width;
  const int column = blockIdx.x * width + tx, row = blockIdx.y * width + ty;
  unsigned sum = 0;
  for (int start = 0; start < depth; start += width) {
    a_tile[ty * width + tx] = row < rows && start + tx < depth ? a[row * depth + start + tx] : 0;
    b_tile[ty * width + tx] =
        start + ty < depth && column < columns ? b[(start + ty) * columns + column] : 0;
    __syncthreads();
    for (int k = 0; k < width; ++k) sum += a_tile[ty * width + k] * b_tile[k * width + tx];
    __syncthreads();
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

__global__ void matvec(unsigned* matrix, unsigned* vector, unsigned* out, int rows, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) {
    unsigned sum = 0;
    for (int k = 0; k < columns; ++k) sum += matrix[row * columns + k] * vector[k];
    out[row] = sum;
  }
}

__global__ void matvec_shared(unsigned* matrix, unsigned* vector, unsigned* out, int rows,
                              int columns) {
  extern __shared__ unsigned staged[];
  const int t = threadIdx.x, width = blockDim.x;
  const int row = blockIdx.x * width + t;
  unsigned sum = 0;
  for (int start = 0; start < columns; start += width) {
    staged[t] = start + t < columns ? vector[start + t] : 0;
    __syncthreads();
    if (row < rows) {
      for (int k = 0; k < width && start + k < columns; ++k) {
        sum += matrix[row * columns + start + k] * staged[k];
      }
    }
    __syncthreads();
  }
  out[row] = sum;
}

template <auto kernel, int shared_tiles>
void multiply_matrices(Trial& trial) {
  const int n = trial.size(37, 512);
  const auto a = trial.input<unsigned>(n * n, 0, 1000), b = trial.input<unsigned>(n * n, 0, 1000);
  const Array<unsigned> c(n * n);
  const dim3 block(16, 16), grid(ceil_div(n, 16), ceil_div(n, 16));
  const size_t shared = shared_tiles * 16 * 16 * sizeof(unsigned);
  trial.run([&] { kernel<<<grid, block, shared>>>(a.data(), b.data(), c.data(), n, n, n); });
  trial.expect(c, [&](int i) {
    unsigned sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
    return sum;
  });
}

template <auto kernel, bool staged>
void multiply_vector(Trial& trial) {
  const int block = trial.size(64, 512), rows = 2 * block, columns = trial.size(75, 1024);
  const auto matrix = trial.input<unsigned>(rows * columns, 0, 1000);
  const auto vector = trial.input<unsigned>(columns, 0, 1000);
  const Array<unsigned> out(rows);
  const size_t shared = staged ? block * sizeof(unsigned) : 0;
  trial.run([&] {
    kernel<<<rows / block, block, shared>>>(matrix.data(), vector.data(), out.data(), rows,
                                            columns);
  });
  trial.expect(out, [&](int row) {
    unsigned sum = 0;
    for (int k = 0; k < columns; ++k) sum += matrix[row * columns + k] * vector[k];
    return sum;
  });
}
