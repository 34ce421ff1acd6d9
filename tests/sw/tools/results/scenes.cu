// Work that overlaps, for the tools to describe. The argument names a scene.
#include <cstdio>
#include <cstring>
#include <vector>

__global__ void count(int* out, int rounds) {
  int value = threadIdx.x;
  for (int round = 0; round < rounds; ++round) value = value * value + round;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void gather(int* out, const int* in) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = in[id];
}

namespace {

constexpr size_t copy_bytes = 1 << 20;

__global__ void mark(int* out) { *out = 1; }

struct Card {
  int* host;
  int* buffers[2];
  cudaStream_t streams[2];
};

std::vector<Card> cards;

template <class Work>
void on_each_card(Work work) {
  for (int index = 0; index < static_cast<int>(cards.size()); ++index) {
    cudaSetDevice(index);
    work(cards[index], index);
  }
}

void finish() {
  on_each_card([](Card&, int) { cudaDeviceSynchronize(); });
}

/// A long launch, and then a short one that ends first, beside copies in both directions.
void streams() {
  const Card& card = cards[0];
  count<<<1, 32, 0, card.streams[0]>>>(card.buffers[0], 20000);
  count<<<1, 32, 0, card.streams[1]>>>(card.buffers[0] + 32, 2000);
  cudaStream_t up, down;
  cudaStreamCreate(&up);
  cudaStreamCreate(&down);
  cudaMemcpyAsync(card.buffers[1], card.host, copy_bytes, cudaMemcpyHostToDevice, up);
  cudaMemcpyAsync(card.host + copy_bytes / 4, card.buffers[0] + 64, copy_bytes,
                  cudaMemcpyDeviceToHost, down);
}

void uploads() {
  on_each_card([](Card& card, int) {
    cudaMemcpyAsync(card.buffers[0], card.host, copy_bytes, cudaMemcpyHostToDevice);
  });
}

void launches() {
  for (int round = 0; round < 2; ++round) {
    on_each_card([](Card& card, int index) { count<<<1, 32>>>(card.buffers[0], 100 + index); });
    finish();
  }
}

void peer_copy() {
  cudaDeviceEnablePeerAccess(1, 0);
  cudaMemcpyPeer(cards[1].buffers[0], 1, cards[0].buffers[0], 0, copy_bytes);
}

void peer_loads() {
  cudaSetDevice(1);
  cudaMemset(cards[1].buffers[0], 2, sizeof(int));
  finish();
  cudaSetDevice(0);
  cudaDeviceEnablePeerAccess(1, 0);
  gather<<<copy_bytes / 4 / 256, 256>>>(cards[0].buffers[0], cards[1].buffers[0]);
}

void fault() {
  on_each_card([](Card& card, int index) {
    mark<<<1, 32>>>(index == 1 ? nullptr : card.buffers[0]);
    cudaDeviceSynchronize();
  });
}

void managed() {
  int* values;
  cudaMallocManaged(&values, copy_bytes);
  std::memset(values, 1, copy_bytes);
  gather<<<16, 256>>>(cards[0].buffers[0], values);
  count<<<1, 32>>>(values, 1);
}

void endless() {
  for (cudaStream_t stream : cards[0].streams) {
    count<<<1, 32, 0, stream>>>(cards[0].buffers[0], 1 << 30);
  }
  std::puts("started");
  std::fflush(stdout);
}

}  // namespace

int main(int, char** arguments) {
  int card_count = 0;
  cudaGetDeviceCount(&card_count);
  cards.resize(card_count);
  on_each_card([](Card& card, int) {
    cudaMallocHost(&card.host, 2 * copy_bytes);
    for (int*& buffer : card.buffers) cudaMalloc(&buffer, 2 * copy_bytes);
    for (cudaStream_t& stream : card.streams) cudaStreamCreate(&stream);
  });
  cudaSetDevice(0);
  const struct {
    const char* name;
    void (*play)();
  } scenes[] = {{"streams", streams},     {"uploads", uploads},       {"launches", launches},
                {"peer_copy", peer_copy}, {"peer_loads", peer_loads}, {"fault", fault},
                {"managed", managed},     {"endless", endless}};
  for (const auto& scene : scenes) {
    if (std::strcmp(scene.name, arguments[1]) == 0) scene.play();
  }
  finish();
}
