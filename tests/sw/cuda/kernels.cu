#include "kernels.hpp"

__constant__ int factors[2] = {2, 3};
__device__ int calls;

__global__ void increment(Span span) {
  if (threadIdx.x < span.count) span.values[threadIdx.x] += 1;
}

__global__ void scale(int* value) {
  *value = *value * factors[0] + factors[1];
  ++calls;
}

__global__ void spin(unsigned* out, unsigned rounds) {
  unsigned x = threadIdx.x;
  for (unsigned i = 0; i < rounds; ++i) x = x * x + i;
  *out = x;
}

__global__ void double_links(Link* link) {
  for (; link != nullptr; link = link->next) link->value *= 2;
}

__device__ __noinline__ int count_down(int depth) {
  volatile int frame[16];
  frame[depth % 16] = 1;
  return depth == 0 ? 0 : count_down(depth - 1) + frame[depth % 16];
}

__global__ void recurse(int* depth) { *depth = count_down(*depth); }

__global__ void allocate(void** block, size_t bytes) { *block = malloc(bytes); }

__global__ void store(char* base, long offset) { *reinterpret_cast<int*>(base + offset) = 19; }

__global__ void find_code(void** out) { *out = reinterpret_cast<void*>(count_down); }

__global__ void answer(volatile int* question, volatile int* reply, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    while (*question < round) continue;
    *reply = round;
  }
}

__global__ void meet_and_greet(int* arrived, int expected) {
  const int place = atomicAdd(arrived, 1);
  while (*static_cast<volatile int*>(arrived) < expected) continue;
  int* kept = new int(place);
  printf("guest %d\n", *kept);
  delete kept;
}

Symbols symbols() {
  return {(void*)increment, (void*)scale,          (void*)spin,  (void*)double_links,
          (void*)recurse,   (void*)allocate,       (void*)store, (void*)find_code,
          (void*)answer,    (void*)meet_and_greet, factors,      &calls};
}

void launch_increment(Span span, unsigned threads, cudaStream_t stream) {
  increment<<<1, threads, 0, stream>>>(span);
}
