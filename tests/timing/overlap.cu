// Three kernels and a copy, one after another or, with an argument, all at once.
#include <cuda_runtime.h>

constexpr int threads = 64, rounds = 1024, count = threads * rounds;

__global__ void reads(const int* in, int* out) {
  int sum = 0;
  for (int round = 0; round < rounds; ++round) sum += in[round * threads + threadIdx.x];
  out[threadIdx.x] = sum;
}

__global__ void shares(int* out) {
  __shared__ volatile int words[threads];
  words[threadIdx.x] = 0;
  for (int round = 0; round < 2 * rounds; ++round) words[threadIdx.x] = words[threadIdx.x] + 1;
  out[threadIdx.x] = words[threadIdx.x];
}

__global__ void crosses(volatile int* host) {
  for (int round = 0; round < 32; ++round) host[threadIdx.x] = host[threadIdx.x] + 1;
}

int main(int argc, char**) {
  constexpr int copied = 1 << 20;
  cudaStream_t streams[4] = {};
  for (cudaStream_t& stream : streams) {
    if (argc > 1) cudaStreamCreate(&stream);
  }
  int *in, *out, *far, *host, *source;
  cudaMalloc(&in, count * sizeof(int));
  cudaMalloc(&out, 2 * threads * sizeof(int));
  cudaMalloc(&far, copied);
  cudaMallocHost(&host, threads * sizeof(int));
  cudaMallocHost(&source, copied);
  for (int thread = 0; thread < threads; ++thread) host[thread] = 0;

  cudaMemcpyAsync(far, source, copied, cudaMemcpyHostToDevice, streams[0]);
  reads<<<1, threads, 0, streams[1]>>>(in, out);
  shares<<<1, threads, 0, streams[2]>>>(out + threads);
  crosses<<<1, threads, 0, streams[3]>>>(host);
  return cudaDeviceSynchronize() != cudaSuccess || host[threads - 1] != 32;
}
