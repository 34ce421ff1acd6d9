// Programs whose migrations can be counted by hand.
#include <cstring>

#include "scenario.cuh"

SCENARIO(one_word_of_many) {
  int* words = managed(8 * chunk_ints);
  words[0] = 0;
  for (int launch = 0; launch < 10; ++launch) add_on_card(words, 1);
  CHECK(words[0] == 10);
}

SCENARIO(sweep) {
  int* words = managed(2 * chunk_ints);
  for (size_t block = 0; block < 64; ++block) words[block * block_ints] = 1;
  add_on_card(words, 1, 64, block_ints);
  for (size_t block = 0; block < 64; ++block) CHECK(words[block * block_ints] == 2);
}

SCENARIO(sweep_down) { add_on_card(managed(2 * chunk_ints) + 63 * block_ints, 1, 64, -block_ints); }

SCENARIO(untouched) {
  int* words = managed(chunk_ints);
  words[5 * block_ints] = 7;
  OK(cudaMemPrefetchAsync(words, chunk_bytes, 0));
  CHECK(read_on_card(words + 5 * block_ints) == 7 && read_on_card(words + chunk_ints - 1) == 0);
}

SCENARIO(prefetch_both_ways) {
  int* words = managed(3 * block_ints);
  std::memset(words, 1, 3 * block_bytes);
  OK(cudaMemPrefetchAsync(words, 3 * block_bytes, 0));
  add_on_card(words, 1, 3, block_ints);
  OK(cudaMemPrefetchAsync(words + block_ints - 1, 2 * sizeof(int), cudaCpuDeviceId));
  OK(cudaDeviceSynchronize());
  CHECK(words[0] == 0x01010102 && words[block_ints] == 0x01010102);
}

SCENARIO(read_mostly) {
  int* word = managed(1);
  OK(cudaMemAdvise(word, sizeof *word, cudaMemAdviseSetReadMostly, 0));
  *word = 1;
  for (int round = 0; round < 3; ++round) CHECK(read_on_card(word) == 1 && *word == 1);
  *word = 2;
  CHECK(read_on_card(word) == 2);
  add_on_card(word, 1);
  CHECK(*word == 3);
}

SCENARIO(preferred_on_host) {
  int* word = managed(1);
  OK(cudaMemAdvise(word, sizeof *word, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  for (int round = 0; round < 3; ++round, ++*word) add_on_card(word, 1);
  CHECK(*word == 6);
}

SCENARIO(accessed_by) {
  int* word = managed(1);
  *word = 1;
  OK(cudaMemAdvise(word, sizeof *word, cudaMemAdviseSetAccessedBy, 0));
  add_on_card(word, 1);
  OK(cudaMemPrefetchAsync(word, sizeof *word, 0));
  add_on_card(word, 1);
  ++*word;
  add_on_card(word, 1);
  CHECK(*word == 5);
}

SCENARIO(from_card_to_card) {
  int* word = managed(1);
  *word = 1;
  for (const int card : {0, 1, 0}) {
    OK(cudaSetDevice(card));
    add_on_card(word, 1);
  }
  CHECK(*word == 4);
}

SCENARIO(preferred_on_peer) {
  int* word = managed(block_ints);
  OK(cudaMemAdvise(word, sizeof *word, cudaMemAdviseSetPreferredLocation, 0));
  for (const int card : {0, 1, 0, 1}) {
    OK(cudaSetDevice(card));
    add_on_card(word, 1);
  }
  CHECK(*word == 4);
}

namespace {

__global__ void take_turns(int* turn, int first, int end) {
  for (int mine = first; mine < end; mine += 2) {
    while (atomicCAS_system(turn, mine, mine + 1) != mine) continue;
  }
}

size_t free_vram() {
  size_t free = 0, total = 0;
  OK(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace

SCENARIO(thrash_with_host) {
  volatile int* turn = managed(1);
  *turn = 0;
  take_turns<<<1, 1>>>(const_cast<int*>(turn), 0, 20);
  for (int mine = 1; mine < 20; mine += 2) {
    while (*turn != mine) cudaStreamQuery(nullptr);
    *turn = mine + 1;
  }
  OK(cudaDeviceSynchronize());
  CHECK(read_on_card(const_cast<int*>(turn)) == 20);
}

SCENARIO(thrash_between_cards) {
  int* turn = managed(1);
  for (const int card : {0, 1}) {
    OK(cudaSetDevice(card));
    take_turns<<<1, 1>>>(turn, card, 40);
  }
  for (const int card : {0, 1}) {
    OK(cudaSetDevice(card));
    OK(cudaDeviceSynchronize());
  }
  CHECK(*turn == 40);
}

/// Fills VRAM with a block of each chunk, uses the first again, and brings one more. Then the host
/// reads the first.
SCENARIO(evict_one) {
  int* words = managed(16 * chunk_ints);
  const size_t free = free_vram();
  const auto prefetch = [&](size_t chunk) {
    OK(cudaMemPrefetchAsync(words + chunk * chunk_ints, 1, 0));
    OK(cudaDeviceSynchronize());
  };
  // Of 16 MiB, the first chunk has buffers and the last has page tables.
  constexpr size_t frames = 6;
  for (size_t chunk = 0; chunk <= frames; ++chunk) words[chunk * chunk_ints] = 1;
  void* buffer = nullptr;
  OK(cudaMalloc(&buffer, 1));
  for (size_t chunk = 0; chunk < frames; ++chunk) prefetch(chunk);
  CHECK((free - free_vram()) / chunk_bytes == frames);
  prefetch(0);
  prefetch(frames);
  CHECK(words[0] == 1);
}

SCENARIO(room_for_a_buffer) {
  int* words = managed(8 * chunk_ints);
  add_on_card(words, 1, 8, chunk_ints);
  void* buffer = nullptr;
  OK(cudaMalloc(&buffer, 6 * chunk_bytes));
  // No frame is left, so the kernel reaches across the bus.
  add_on_card(words, 1, 8, chunk_ints);
  for (size_t chunk = 0; chunk < 8; ++chunk) CHECK(words[chunk * chunk_ints] == 2);
}

namespace {

struct Node {
  Node* next;
  long visits;
  char rest[block_bytes - 16];
};

/// Each lane follows its own list, so one warp needs far more chunks than VRAM holds.
__global__ void visit(Node* nodes, size_t spacing, int steps) {
  Node* node = nodes + threadIdx.x * spacing;
  for (; steps > 0; --steps, node = node->next) atomicAdd((unsigned long long*)&node->visits, 1);
}

__global__ void increment(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

}  // namespace

SCENARIO(three_times_vram) {
  size_t free = 0, vram = 0;
  OK(cudaMemGetInfo(&free, &vram));
  const size_t count = 3 * vram / sizeof(Node);
  Node* nodes = managed<Node>(count);
  // One cycle through all: the step has no factor in common with the count.
  for (size_t index = 0; index < count; ++index) nodes[index].next = nodes + (index + 97) % count;
  visit<<<1, 32>>>(nodes, count / 32, count / 32);
  OK(cudaDeviceSynchronize());
  std::map<const Node*, long> expected;
  for (size_t lane = 0; lane < 32; ++lane) {
    const Node* node = nodes + lane * (count / 32);
    for (size_t step = 0; step < count / 32; ++step, node = node->next) ++expected[node];
  }
  CHECK(expected.size() == count);
  for (const auto& [node, visits] : expected) CHECK(node->visits == visits);
}

/// Prints the milliseconds for a kernel on 8 MiB that it faults in, for a prefetch of them, and for
/// the kernel after that.
SCENARIO(faults_against_prefetch) {
  constexpr size_t bytes = 8 << 20, count = bytes / sizeof(float);
  float* values = managed<float>(count);
  const auto time = [](const auto& work) {
    cudaEvent_t start, end;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventRecord(start));
    work();
    OK(cudaEventRecord(end));
    OK(cudaEventSynchronize(end));
    float milliseconds = 0;
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    std::printf("%f\n", milliseconds);
  };
  const auto launch = [&] { increment<<<count / 256, 256>>>(values); };
  cudaFuncAttributes loaded;
  OK(cudaFuncGetAttributes(&loaded, increment));
  std::memset(values, 0, bytes);
  time(launch);
  for (size_t index = 0; index < count; ++index) CHECK(values[index] == 1);
  time([&] { OK(cudaMemPrefetchAsync(values, bytes, 0)); });
  time(launch);
}
