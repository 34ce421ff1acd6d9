// Random work on managed memory, against a plain array.
#include <random>
#include <vector>

#include "scenario.cuh"

__managed__ int elsewhere = 30;

namespace {

/// Only the first word of each page is used, which keeps the work small.
constexpr size_t page_ints = 1024;

__global__ void mix(unsigned* to, const unsigned* from, size_t stride, unsigned factor) {
  const size_t index = threadIdx.x * stride * page_ints;
  to[index] = to[index] * factor + from[index];
}

struct Buffer {
  unsigned* words = nullptr;
  std::vector<unsigned> model;
};

class RandomWork {
 public:
  RandomWork() {
    OK(cudaGetDeviceCount(&cards_));
    for (Buffer& buffer : buffers_) renew(buffer);
  }

  void step() {
    const size_t which = below(buffers_.size());
    Buffer &buffer = buffers_[which], &other = buffers_[(which + 1 + below(3)) % buffers_.size()];
    const size_t page = below(buffer.model.size()), from = below(other.model.size());
    const size_t pages = 1 + below(std::min<size_t>(buffer.model.size() - page, 200));
    unsigned* const words = buffer.words + page * page_ints;
    const size_t bytes = ((pages - 1) * page_ints + 1) * sizeof *words;
    const int place = static_cast<int>(below(cards_ + 1)) - 1;
    switch (below(12)) {
      case 0:
        OK(cudaDeviceSynchronize());
        OK(cudaSetDevice(below(cards_)));
        return;
      case 1:
        OK(cudaDeviceSynchronize());
        *words = buffer.model[page] = random_();
        return;
      case 2:
        OK(cudaDeviceSynchronize());
        CHECK(*words == buffer.model[page]);
        return;
      case 3:
        OK(cudaMemPrefetchAsync(words, bytes, place));
        return;
      case 4:
      case 5:
        OK(cudaMemAdvise(words, bytes, static_cast<cudaMemoryAdvise>(1 + below(6)), place));
        return;
      case 6:
        OK(cudaMemcpyAsync(words, other.words + from * page_ints, sizeof *words,
                           cudaMemcpyDefault));
        buffer.model[page] = other.model[from];
        return;
      case 7:
        if (below(4) == 0) renew(buffer);
        return;
      default:
        return launch(buffer, page, other, from);
    }
  }

  void check() {
    OK(cudaDeviceSynchronize());
    for (const Buffer& buffer : buffers_) {
      for (size_t page = 0; page < buffer.model.size(); ++page) {
        CHECK(buffer.words[page * page_ints] == buffer.model[page]);
      }
    }
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }

  void renew(Buffer& buffer) {
    OK(cudaFree(buffer.words));
    const size_t most_pages[] = {4, 100, 4000, 4000};
    buffer.model.assign(1 + below(most_pages[below(4)]), 0);
    buffer.words = managed<unsigned>((buffer.model.size() - 1) * page_ints + 1);
    for (size_t page = 0; page < buffer.model.size(); page += 1 + below(40)) {
      buffer.words[page * page_ints] = buffer.model[page] = random_();
    }
  }

  void launch(Buffer& to, size_t first, const Buffer& from, size_t source) {
    const size_t room = std::min(to.model.size() - first, from.model.size() - source);
    const size_t stride = 1 + below(room), threads = std::min<size_t>((room - 1) / stride + 1, 8);
    const unsigned factor = random_() | 1;
    mix<<<1, threads>>>(to.words + first * page_ints, from.words + source * page_ints, stride,
                        factor);
    for (size_t offset = 0; offset < threads * stride; offset += stride) {
      to.model[first + offset] = to.model[first + offset] * factor + from.model[source + offset];
    }
  }

  std::mt19937 random_{scenario_seed()};
  std::vector<Buffer> buffers_{6};
  int cards_ = 0;
};

}  // namespace

SCENARIO(random_work) {
  RandomWork work;
  for (int step = 0; step < 400; ++step) work.step();
  work.check();
}
