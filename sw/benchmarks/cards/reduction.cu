// The seven steps of M. Harris's "Optimizing Parallel Reduction in CUDA". Each block sums its share
// of the integers, and further launches sum the blocks' sums.
#include "trial.cuh"

constexpr unsigned block = 128;

extern __shared__ int sums[];

__device__ int load(const int* in, unsigned i, unsigned n) { return i < n ? in[i] : 0; }

__device__ int load_one(const int* in, unsigned n) {
  return load(in, blockIdx.x * blockDim.x + threadIdx.x, n);
}

__device__ int load_two(const int* in, unsigned n, unsigned threads) {
  const unsigned i = blockIdx.x * 2 * threads + threadIdx.x;
  return load(in, i, n) + load(in, i + threads, n);
}

/// Folds the block's sums in half until `left` remain.
__device__ void halve(unsigned left) {
  for (unsigned half = blockDim.x / 2; half >= left; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
}

/// Needs no barrier on a card whose warps run in lock step, as a G80's do.
__device__ void sum_last_64(volatile int* last) {
  if (threadIdx.x >= 32) return;
#pragma unroll
  for (unsigned half = 32; half >= 1; half /= 2) last[threadIdx.x] += last[threadIdx.x + half];
}

__device__ void sum_unrolled() {
#pragma unroll
  for (unsigned half = block / 2; half >= 64; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  sum_last_64(sums);
}

__device__ void stage(int value) {
  sums[threadIdx.x] = value;
  __syncthreads();
}

__device__ void store(int* out) {
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

__global__ void divergent(const int* in, int* out, unsigned n) {
  stage(load_one(in, n));
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    if (threadIdx.x % (2 * gap) == 0) sums[threadIdx.x] += sums[threadIdx.x + gap];
    __syncthreads();
  }
  store(out);
}

__global__ void bank_conflicts(const int* in, int* out, unsigned n) {
  stage(load_one(in, n));
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    const unsigned i = 2 * gap * threadIdx.x;
    if (i < blockDim.x) sums[i] += sums[i + gap];
    __syncthreads();
  }
  store(out);
}

__global__ void sequential(const int* in, int* out, unsigned n) {
  stage(load_one(in, n));
  halve(1);
  store(out);
}

__global__ void add_while_loading(const int* in, int* out, unsigned n) {
  stage(load_two(in, n, blockDim.x));
  halve(1);
  store(out);
}

__global__ void last_warp_unrolled(const int* in, int* out, unsigned n) {
  stage(load_two(in, n, blockDim.x));
  halve(64);
  sum_last_64(sums);
  store(out);
}

__global__ void all_unrolled(const int* in, int* out, unsigned n) {
  stage(load_two(in, n, block));
  sum_unrolled();
  store(out);
}

__global__ void many_a_thread(const int* in, int* out, unsigned n) {
  int sum = 0;
  for (unsigned i = blockIdx.x * 2 * block + threadIdx.x; i < n; i += gridDim.x * 2 * block) {
    sum += in[i] + load(in, i + block, n);
  }
  stage(sum);
  sum_unrolled();
  store(out);
}

/// A thread loads `loads` integers at a time. The time is that of all the launches.
template <auto kernel, int loads, int most_blocks = 65535>
void reduce(Trial& trial) {
  const int n = trial.size(20011, 1 << 22);
  const auto in = trial.input<int>(n, -1000, 1000);
  const Array<int> even(ceil_div(n, block)), odd(ceil_div(n, block)), total(1);
  trial.run([&] {
    const int* from = in.data();
    for (int left = n, pass = 0; left > 1; ++pass) {
      const int blocks = min(ceil_div(left, loads * block), most_blocks);
      int* const to = (blocks == 1 ? total : pass % 2 == 0 ? even : odd).data();
      kernel<<<blocks, block, block * sizeof(int)>>>(from, to, left);
      from = to;
      left = blocks;
    }
  });
  trial.expect(total, [&](int) {
    int sum = 0;
    for (int i = 0; i < n; ++i) sum += in[i];
    return sum;
  });
}

int main(int argc, char** argv) {
  return run(argc, argv,
             {{"divergent", reduce<divergent, 1>},
              {"bank_conflicts", reduce<bank_conflicts, 1>},
              {"sequential", reduce<sequential, 1>},
              {"add_while_loading", reduce<add_while_loading, 2>},
              {"last_warp_unrolled", reduce<last_warp_unrolled, 2>},
              {"all_unrolled", reduce<all_unrolled, 2>},
              {"many_a_thread", reduce<many_a_thread, 2, 64>}});
}
