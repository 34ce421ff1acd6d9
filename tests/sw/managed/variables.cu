// `__managed__` variables. The program's device code is relocatable.
#include "scenario.cuh"

struct Pair {
  int first;
  double second;
};

__managed__ int counter = 5;
__device__ __managed__ Pair pair = {1, 2.5};
static __managed__ int table[3 * block_ints];
alignas(1024) __managed__ char aligned = 'a';
template <class T>
__managed__ T typed = 7;
extern __managed__ int elsewhere;
int* const to_counter = &counter;

__global__ void bump() {
  static __managed__ int calls = 100;
  int* const all[] = {&counter, &pair.first, table + 2 * block_ints, &typed<int>, &elsewhere};
  atomicAdd(all[threadIdx.x], 1);
  if (threadIdx.x == 0) table[0] = ++calls;
}

SCENARIO(variables) {
  CHECK(counter == 5 && pair.second == 2.5 && table[9] == 0 && elsewhere == 30);
  CHECK(aligned == 'a' && reinterpret_cast<size_t>(to_counter) != 0);
  char* volatile place = &aligned;
  CHECK(reinterpret_cast<size_t>(place) % 1024 == 0);
  int cards = 0;
  OK(cudaGetDeviceCount(&cards));
  for (int card = 0; card < cards; ++card) {
    OK(cudaSetDevice(card));
    bump<<<1, 5>>>();
    OK(cudaDeviceSynchronize());
    counter *= 2;
  }
  const int* const all[] = {&pair.first, &typed<int>};
  CHECK(cards == 2 && *to_counter == 26 && *all[0] == 3 && *all[1] == 9 && elsewhere == 32);
  CHECK(table[0] == 102 && table[2 * block_ints] == 2);

  const int sent = 11;
  int received = 0;
  void* address = nullptr;
  size_t bytes = 0;
  OK(cudaMemcpyToSymbol(table, &sent, sizeof sent, sizeof(int)));
  OK(cudaMemcpyFromSymbol(&received, counter, sizeof received));
  OK(cudaGetSymbolAddress(&address, table));
  OK(cudaGetSymbolSize(&bytes, table));
  CHECK(table[1] == 11 && received == 26 && address == table && bytes == sizeof table);
  OK(cudaMemPrefetchAsync(table, sizeof table, 0));
  INVALID(cudaFree(table));

  OK(cudaDeviceReset());
  bump<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  CHECK(counter == 27);
}
