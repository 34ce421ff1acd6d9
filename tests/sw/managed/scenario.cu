#include "scenario.cuh"

namespace {

unsigned seed;

__global__ void add(volatile int* words, int amount, long count, long stride) {
  for (long index = 0; index < count; ++index) words[index * stride] += amount;
}

__device__ int seen;
__global__ void look(const int* word) { seen = *word; }

}  // namespace

void add_on_card(int* words, int amount, long count, long stride) {
  add<<<1, 1>>>(words, amount, count, stride);
  OK(cudaDeviceSynchronize());
}

int read_on_card(const int* word) {
  int value = 0;
  look<<<1, 1>>>(word);
  OK(cudaMemcpyFromSymbol(&value, seen, sizeof value));
  return value;
}

unsigned scenario_seed() { return seed; }

int main(int count, char** arguments) {
  CHECK(count >= 2 && scenarios().count(arguments[1]) == 1);
  if (count > 2) seed = std::atoi(arguments[2]);
  scenarios()[arguments[1]]();
}
