// A random program over all cards, with streams, events and every kind of memory. The host carries
// out each command on its own copy as it queues it, so the two must agree. Arguments: seed, steps.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "random_kernels.cuh"

#define CHECK(call) check(call, #call)

void check(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  std::printf("%s: %s\n", call, cudaGetErrorName(error));
  std::exit(1);
}

std::mt19937 engine;
unsigned below(unsigned limit) { return engine() % limit; }

enum class Kind { device, managed, pinned };

struct Buffer {
  Kind kind;
  unsigned* data = nullptr;
  std::vector<unsigned> expected;
  std::vector<cudaEvent_t> writer, readers;

  size_t bytes() const { return expected.size() * sizeof(unsigned); }
};

struct Stream {
  int card;
  cudaStream_t handle = nullptr;
};

int cards = 0;
std::vector<Buffer> buffers;
std::vector<Stream> streams;

/// Orders what `queue` puts in a random stream after the commands that it conflicts with.
template <class Queue>
void in_order(Buffer& written, Buffer& read, Queue queue) {
  const Stream& stream = streams[below(streams.size())];
  CHECK(cudaSetDevice(stream.card));
  for (const auto* events : {&written.writer, &written.readers, &read.writer}) {
    for (cudaEvent_t event : *events) CHECK(cudaStreamWaitEvent(stream.handle, event, 0));
  }
  queue(stream.handle);
  CHECK(cudaGetLastError());
  cudaEvent_t done = nullptr;
  CHECK(cudaEventCreate(&done));
  CHECK(cudaEventRecord(done, stream.handle));
  read.readers.push_back(done);
  written.writer = {done};
  written.readers.clear();
}

void mix_on_host(const Step& step) {
  for (unsigned index = 0; index < step.to_words; ++index) step.to[index] = mixed(step, index);
}

void launch(Buffer& to, Buffer& from, cudaStream_t stream) {
  const Step step{to.data, from.data, unsigned(to.expected.size()), unsigned(from.expected.size()),
                  below(1 << 20)};
  Step model = step;
  model.to = to.expected.data();
  model.from = from.expected.data();
  const unsigned blocks = 1 + below(12);
  const unsigned threads = 32 + below(300);
  switch (below(6)) {
    case 0:
      mix<<<blocks, threads, 0, stream>>>(step);
      break;
    case 1:
      mix_in_shared<<<blocks, threads, 4 * threads + below(30000), stream>>>(step);
      break;
    case 2:
      mix_on_stack<6><<<blocks, threads, 0, stream>>>(step);
      break;
    case 3:
      mix_on_stack<21><<<blocks, threads, 0, stream>>>(step);
      break;
    case 4:
      gather<<<gathered_words / 64, 64, 0, stream>>>(step);
      for (unsigned index = 0; index < gathered_words; ++index) {
        model.to[index * step.key % step.to_words] += source_of(model, index);
      }
      return;
    default:
      mix_in_children<<<2, 1, 0, stream>>>(step);
      for (unsigned child = 0; child < 4; ++child) {
        Step part = model;
        part.to_words /= 2;
        part.to += child / 2 * part.to_words;
        mix_on_host(part);
      }
  }
  mix_on_host(model);
}

void copy(Buffer& to, Buffer& from, cudaStream_t stream) {
  const size_t words = 1 + below(std::min(to.expected.size(), from.expected.size()));
  const size_t offset = below(to.expected.size() - words + 1);
  const size_t bytes = words * sizeof(unsigned);
  std::copy_n(from.expected.begin(), words, to.expected.begin() + offset);
  if (below(2) == 0) {
    CHECK(cudaMemcpyAsync(to.data + offset, from.data, bytes, cudaMemcpyDefault, stream));
    return;
  }
  void* between = nullptr;
  CHECK(cudaMallocAsync(&between, bytes, stream));
  CHECK(cudaMemcpyAsync(between, from.data, bytes, cudaMemcpyDefault, stream));
  CHECK(cudaMemcpyAsync(to.data + offset, between, bytes, cudaMemcpyDefault, stream));
  CHECK(cudaFreeAsync(between, stream));
}

void fill(Buffer& to, cudaStream_t stream) {
  const unsigned byte = below(256);
  const size_t words = below(to.expected.size() / 4);
  CHECK(cudaMemsetAsync(to.data, byte, words * sizeof(unsigned), stream));
  std::fill_n(to.expected.begin(), words, byte * 0x01010101);
}

/// Neither changes a value, so neither needs an order.
void hint(const Buffer& buffer) {
  if (buffer.kind != Kind::managed) return;
  const int place = int(below(cards + 1)) - 1;
  const int card = below(cards);
  const size_t bytes = 1 + below(buffer.bytes());
  static const cudaMemoryAdvise advice[] = {
      cudaMemAdviseSetReadMostly,        cudaMemAdviseUnsetReadMostly,
      cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation,
      cudaMemAdviseSetAccessedBy,        cudaMemAdviseUnsetAccessedBy};
  if (below(2) == 0) {
    CHECK(cudaMemAdvise(buffer.data, bytes, advice[below(6)], card));
  } else {
    const Stream& stream = streams[below(streams.size())];
    CHECK(cudaSetDevice(stream.card));
    CHECK(cudaMemPrefetchAsync(buffer.data, bytes, place, stream.handle));
  }
}

/// Waits for this buffer alone, so other work goes on meanwhile.
bool touch_on_host(Buffer& buffer) {
  if (buffer.kind == Kind::device) return true;
  for (const auto* events : {&buffer.writer, &buffer.readers}) {
    for (cudaEvent_t event : *events) CHECK(cudaEventSynchronize(event));
  }
  const size_t index = below(buffer.expected.size());
  return ++buffer.data[index] == ++buffer.expected[index];
}

void add_buffer(Kind kind, unsigned most_words) {
  Buffer buffer{kind, nullptr, std::vector<unsigned>(64 + below(most_words)), {}, {}};
  for (unsigned& word : buffer.expected) word = engine();
  if (kind == Kind::device) CHECK(cudaMalloc(&buffer.data, buffer.bytes()));
  if (kind == Kind::managed) CHECK(cudaMallocManaged(&buffer.data, buffer.bytes()));
  if (kind == Kind::pinned)
    CHECK(cudaHostAlloc(&buffer.data, buffer.bytes(), cudaHostAllocPortable));
  CHECK(cudaMemcpy(buffer.data, buffer.expected.data(), buffer.bytes(), cudaMemcpyDefault));
  buffers.push_back(buffer);
}

void set_up() {
  CHECK(cudaGetDeviceCount(&cards));
  for (int card = 0; card < cards; ++card) {
    CHECK(cudaSetDevice(card));
    for (int peer = 0; peer < cards; ++peer) {
      if (peer != card) CHECK(cudaDeviceEnablePeerAccess(peer, 0));
    }
    for (int count = 0; count < 3; ++count) {
      Stream& stream = streams.emplace_back(Stream{card});
      CHECK(cudaStreamCreateWithPriority(&stream.handle, cudaStreamNonBlocking, -int(below(3))));
      add_buffer(Kind::device, 6000);
    }
  }
  for (const unsigned most_words : {500, 500, 20000, 50000}) add_buffer(Kind::managed, most_words);
  add_buffer(Kind::pinned, 2000);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  engine.seed(std::atoi(argv[1]));
  set_up();
  int wrong = 0;
  for (int left = std::atoi(argv[2]); left > 0; --left) {
    const unsigned first = below(buffers.size());
    Buffer& to = buffers[first];
    Buffer& from = buffers[(first + 1 + below(buffers.size() - 1)) % buffers.size()];
    const unsigned choice = below(12);
    if (choice < 6) in_order(to, from, [&](cudaStream_t stream) { launch(to, from, stream); });
    if (choice / 2 == 3) in_order(to, from, [&](cudaStream_t stream) { copy(to, from, stream); });
    if (choice == 8) in_order(to, to, [&](cudaStream_t stream) { fill(to, stream); });
    if (choice == 9) wrong += !touch_on_host(to);
    if (choice > 9) hint(to);
  }

  for (const Stream& stream : streams) CHECK(cudaStreamSynchronize(stream.handle));
  for (const Buffer& buffer : buffers) {
    std::vector<unsigned> got(buffer.expected.size());
    CHECK(cudaMemcpy(got.data(), buffer.data, buffer.bytes(), cudaMemcpyDefault));
    wrong += got != buffer.expected;
  }
  std::printf("%d wrong\n", wrong);
  return wrong != 0;
}
