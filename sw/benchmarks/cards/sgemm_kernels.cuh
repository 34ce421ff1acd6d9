// Matrices are row-major: A has k columns, and B and C have n. All sizes are whole tiles.
#pragma once

/// A warp's lanes go down a column of C, so each reads another row of A.
__global__ void naive(int n, int k, float alpha, const float* a, const float* b, float beta,
                      float* c) {
  const int row = blockIdx.y * 32 + threadIdx.x % 32, column = blockIdx.x * 32 + threadIdx.x / 32;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = alpha * sum + beta * c[row * n + column];
}

/// They go along a row.
__global__ void coalesced(int n, int k, float alpha, const float* a, const float* b, float beta,
                          float* c) {
  const int row = blockIdx.y * 32 + threadIdx.x / 32, column = blockIdx.x * 32 + threadIdx.x % 32;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = alpha * sum + beta * c[row * n + column];
}

__global__ void shared_tiles(int n, int k, float alpha, const float* a, const float* b, float beta,
                             float* c) {
  constexpr int tile = 32;
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x % tile, y = threadIdx.x / tile;
  const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < k; start += tile) {
    a_tile[y][x] = a[row * k + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  c[row * n + column] = alpha * sum + beta * c[row * n + column];
}

/// A thread makes 8 results of one column, which share each value of B.
__global__ void results_8(int n, int k, float alpha, const float* a, const float* b, float beta,
                          float* c) {
  constexpr int tile = 64, depth = 8;
  __shared__ float a_tile[tile][depth], b_tile[depth][tile];
  const int x = threadIdx.x % tile, y = threadIdx.x / tile;
  const int a_x = threadIdx.x % depth, a_y = threadIdx.x / depth;
  a += blockIdx.y * tile * k;
  b += blockIdx.x * tile;
  c += blockIdx.y * tile * n + blockIdx.x * tile;

  float sums[8] = {};
  for (int start = 0; start < k; start += depth) {
    a_tile[a_y][a_x] = a[a_y * k + start + a_x];
    b_tile[y][x] = b[(start + y) * n + x];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      const float from_b = b_tile[i][x];
#pragma unroll
      for (int row = 0; row < 8; ++row) sums[row] += a_tile[8 * y + row][i] * from_b;
    }
    __syncthreads();
  }
#pragma unroll
  for (int row = 0; row < 8; ++row) {
    float& result = c[(8 * y + row) * n + x];
    result = alpha * sums[row] + beta * result;
  }
}

__device__ __forceinline__ void add_outer_product(float (&sums)[8][8], const float (&from_a)[8],
                                                  const float (&from_b)[8]) {
#pragma unroll
  for (int row = 0; row < 8; ++row) {
#pragma unroll
    for (int column = 0; column < 8; ++column) sums[row][column] += from_a[row] * from_b[column];
  }
}

/// A thread makes a square of results, with 64 multiply-adds for 16 loads.
__global__ void __launch_bounds__(256)
    results_8x8(int n, int k, float alpha, const float* a, const float* b, float beta, float* c) {
  constexpr int tile = 128, depth = 8, threads = 256;
  __shared__ float a_tile[tile][depth], b_tile[depth][tile];
  const int x = threadIdx.x % 16 * 8, y = threadIdx.x / 16 * 8;
  const int a_x = threadIdx.x % depth, a_y = threadIdx.x / depth;
  const int b_x = threadIdx.x % tile, b_y = threadIdx.x / tile;
  a += blockIdx.y * tile * k;
  b += blockIdx.x * tile;
  c += blockIdx.y * tile * n + blockIdx.x * tile;

  float sums[8][8] = {};
  for (int start = 0; start < k; start += depth) {
#pragma unroll
    for (int row = 0; row < tile; row += threads / depth) {
      a_tile[a_y + row][a_x] = a[(a_y + row) * k + start + a_x];
    }
#pragma unroll
    for (int row = 0; row < depth; row += threads / tile) {
      b_tile[b_y + row][b_x] = b[(start + b_y + row) * n + b_x];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      float from_a[8], from_b[8];
#pragma unroll
      for (int j = 0; j < 8; ++j) {
        from_a[j] = a_tile[y + j][i];
        from_b[j] = b_tile[i][x + j];
      }
      add_outer_product(sums, from_a, from_b);
    }
    __syncthreads();
  }
#pragma unroll
  for (int row = 0; row < 8; ++row) {
#pragma unroll
    for (int column = 0; column < 8; ++column) {
      float& result = c[(y + row) * n + x + column];
      result = alpha * sums[row][column] + beta * result;
    }
  }
}

__device__ __forceinline__ float4& four_at(float* first) {
  return *reinterpret_cast<float4*>(first);
}

__device__ __forceinline__ float4 four_at(const float* first) {
  return *reinterpret_cast<const float4*>(first);
}

__device__ __forceinline__ void load_eight(float (&to)[8], const float* from) {
#pragma unroll
  for (int i = 0; i < 8; i += 4) {
    const float4 four = four_at(from + i);
    to[i] = four.x;
    to[i + 1] = four.y;
    to[i + 2] = four.z;
    to[i + 3] = four.w;
  }
}

/// Moves four floats at a time. A's tile is transposed, so that a thread's 8 lie side by side.
__global__ void __launch_bounds__(256) results_8x8_float4(int n, int k, float alpha, const float* a,
                                                          const float* b, float beta, float* c) {
  constexpr int tile = 128, depth = 8;
  __shared__ __align__(16) float a_tile[depth][tile], b_tile[depth][tile];
  const int x = threadIdx.x % 16 * 8, y = threadIdx.x / 16 * 8;
  const int a_x = threadIdx.x % (depth / 4) * 4, a_y = threadIdx.x / (depth / 4);
  const int b_x = threadIdx.x % (tile / 4) * 4, b_y = threadIdx.x / (tile / 4);
  a += blockIdx.y * tile * k;
  b += blockIdx.x * tile;
  c += blockIdx.y * tile * n + blockIdx.x * tile;

  float sums[8][8] = {};
  for (int start = 0; start < k; start += depth) {
    const float4 four = four_at(&a[a_y * k + start + a_x]);
    a_tile[a_x][a_y] = four.x;
    a_tile[a_x + 1][a_y] = four.y;
    a_tile[a_x + 2][a_y] = four.z;
    a_tile[a_x + 3][a_y] = four.w;
    four_at(&b_tile[b_y][b_x]) = four_at(&b[(start + b_y) * n + b_x]);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < depth; ++i) {
      float from_a[8], from_b[8];
      load_eight(from_a, &a_tile[i][y]);
      load_eight(from_b, &b_tile[i][x]);
      add_outer_product(sums, from_a, from_b);
    }
    __syncthreads();
  }
#pragma unroll
  for (int row = 0; row < 8; ++row) {
#pragma unroll
    for (int column = 0; column < 8; column += 4) {
      float4& results = four_at(&c[(y + row) * n + x + column]);
      const float4 old = results;
      const float* const sum = &sums[row][column];
      results = make_float4(alpha * sum[0] + beta * old.x, alpha * sum[1] + beta * old.y,
                            alpha * sum[2] + beta * old.z, alpha * sum[3] + beta * old.w);
    }
  }
}
