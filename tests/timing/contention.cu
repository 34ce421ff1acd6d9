// Two kernels that each fill two SMs and read a megabyte from DRAM, at once.
#include <cuda_runtime.h>

constexpr int groups = 2, threads = 1024, count = 1 << 18;

__global__ void reads(const int* in, int* out) {
  const int first = blockIdx.x * threads + threadIdx.x;
  int sum = 0;
  for (int index = first; index < count; index += groups * threads) sum += in[index];
  if (sum != 0) *out = sum;
}

int main() {
  cudaStream_t streams[2] = {};
  int* in;
  cudaMalloc(&in, 2 * count * sizeof(int));
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (int half = 0; half < 2; ++half) {
    reads<<<groups, threads, 0, streams[half]>>>(in + half * count, in);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
