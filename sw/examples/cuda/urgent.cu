// A short, urgent kernel arrives while a long one fills the card. Its latency depends on
// dispatch.sharing. The argument is the long kernel's length, in waves of blocks.
#include "example.cuh"

constexpr int block = 128;
constexpr int steps = 2000;

__host__ __device__ unsigned scramble(unsigned value) {
  for (int step = 0; step < steps; ++step) value = value * 1664525 + (value >> 13) + 1;
  return value;
}

__global__ void work(unsigned* results) {
  const unsigned mine = scramble(threadIdx.x);
  if (threadIdx.x == blockIdx.x % block) results[blockIdx.x] = mine;
}

/// A launch in a stream of its own, between two events.
class Job {
 public:
  Job(int blocks, int priority) : blocks_(blocks), results_(std::vector<unsigned>(blocks)) {
    check(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, priority));
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&end_));
  }

  void start() {
    check(cudaEventRecord(start_, stream_));
    work<<<blocks_, block, 0, stream_>>>(results_.data());
    check(cudaEventRecord(end_, stream_));
  }

  float microseconds() const {
    float milliseconds = 0;
    check(cudaEventSynchronize(end_));
    check(cudaEventElapsedTime(&milliseconds, start_, end_));
    return 1000 * milliseconds;
  }

  bool is_right() const {
    const std::vector<unsigned> results = results_.download();
    for (int index = 0; index < blocks_; ++index) {
      if (results[index] != scramble(index % block)) return false;
    }
    return true;
  }

 private:
  int blocks_;
  DeviceArray<unsigned> results_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t end_ = nullptr;
};

int main(int argc, char** argv) {
  const int waves = size_from(argc, argv, 8, 1000);
  int sms = 0, blocks_an_sm = 0, lowest = 0, highest = 0;
  check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_an_sm, work, block, 0));
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  Job long_one(waves * sms * blocks_an_sm, lowest);
  Job urgent(sms * blocks_an_sm, highest);

  urgent.start();
  const float alone = urgent.microseconds();
  long_one.start();
  urgent.start();
  const float beside = urgent.microseconds();
  std::printf("urgent alone %.0f us, beside the long one %.0f us; the long one %.0f us\n", alone,
              beside, long_one.microseconds());
  return finish("urgent", urgent.is_right() && long_one.is_right());
}
