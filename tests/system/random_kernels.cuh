// The kernels of random_program.cu, and what each must do to one word.
#pragma once

struct Step {
  unsigned* to;
  const unsigned* from;
  unsigned to_words;
  unsigned from_words;
  unsigned key;
};

__host__ __device__ inline unsigned source_of(const Step& step, unsigned index) {
  return step.from[(index + step.key) % step.from_words];
}

__host__ __device__ inline unsigned mixed(const Step& step, unsigned index) {
  return step.to[index] * 5 + source_of(step, index) + step.key;
}

#define FOR_EACH_WORD(index, step)                                                      \
  for (unsigned index = blockIdx.x * blockDim.x + threadIdx.x; index < (step).to_words; \
       index += gridDim.x * blockDim.x)

__global__ void mix(Step step) { FOR_EACH_WORD(index, step) step.to[index] = mixed(step, index); }

/// Each result passes through another thread's word of shared memory, and back.
__global__ void mix_in_shared(Step step) {
  extern __shared__ unsigned staged[];
  for (unsigned first = blockIdx.x * blockDim.x; first < step.to_words;
       first += gridDim.x * blockDim.x) {
    const unsigned mine = first + threadIdx.x;
    const unsigned other = blockDim.x - 1 - threadIdx.x;
    if (mine < step.to_words) staged[threadIdx.x] = mixed(step, mine);
    __syncthreads();
    if (first + other < step.to_words) step.to[first + other] = staged[other];
    __syncthreads();
  }
}

template <unsigned words>
__global__ void mix_on_stack(Step step) {
  volatile unsigned kept[words];
  FOR_EACH_WORD(index, step) {
    kept[index % words] = mixed(step, index);
    step.to[index] = kept[index % words];
  }
}

constexpr unsigned gathered_words = 256;

__global__ void gather(Step step) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&step.to[index * step.key % step.to_words], source_of(step, index));
}

/// Each block mixes its own half twice, in children. A tail launch then mixes all of it.
__global__ void mix_in_children(Step step) {
  const unsigned half = step.to_words / 2;
  Step part = step;
  part.to += blockIdx.x * half;
  part.to_words = half;
  mix<<<2, 64>>>(part);
  mix<<<1, 96>>>(part);
  if (blockIdx.x == 0) mix<<<3, 32, 0, cudaStreamTailLaunch>>>(step);
}
