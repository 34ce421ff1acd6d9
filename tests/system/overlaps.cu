// Things that only end, or only end soon, if they overlap. The argument names one.
#include <cstdio>
#include <string>

__device__ volatile int flag;

__global__ void linger(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

__global__ void raise_flag(int value) {
  printf("raising %d\n", value);
  flag = value;
}

__global__ void await_flag(int value) {
  while (flag != value) continue;
  printf("saw %d\n", value);
}

__global__ void await_child() {
  raise_flag<<<1, 1>>>(2);
  while (flag != 2) continue;
  printf("saw 2\n");
}

/// Two children in each block's own stream, two in streams that it makes, and two in none.
__global__ void spread() {
  for (int twice = 0; twice < 2; ++twice) {
    cudaStream_t made;
    cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking);
    linger<<<1, 1>>>(200000);
    linger<<<1, 2, 0, made>>>(200000);
    linger<<<1, 3, 0, cudaStreamFireAndForget>>>(200000);
    cudaStreamDestroy(made);
  }
}

int main(int argc, char** argv) {
  const std::string which = argc > 1 ? argv[1] : "";
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  if (which == "flag") {
    await_flag<<<1, 1, 0, streams[0]>>>(1);
    linger<<<1, 1, 0, streams[1]>>>(100000);
    raise_flag<<<1, 1, 0, streams[1]>>>(1);
  } else if (which == "child") {
    await_child<<<1, 1>>>();
  } else if (which == "spread") {
    spread<<<2, 1>>>();
  } else {
    for (int count = 0; count < 4; ++count) {
      linger<<<1, 32, 0, streams[which == "four" ? count : 0]>>>(40000);
    }
  }
  return cudaDeviceSynchronize();
}
