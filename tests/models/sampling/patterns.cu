// Shapes of work that mislead a sampler: `patterns NAME SCALE` runs one and prints a checksum.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>

#include "../../../sw/examples/cuda/example.cuh"

constexpr int block = 256;

__device__ int thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ int churn(unsigned value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = value * value + round;
  return value;
}

__global__ void escape_times(int* out, int side) {
  const float re = 3.0f * (thread_id() % side) / side - 2;
  const float im = 3.0f * (thread_id() / side) / side - 1.5f;
  int steps = 0;
  for (float x = 0, y = 0; steps < 256 && x * x + y * y < 4; ++steps) {
    const float next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  out[thread_id()] = steps;
}

__global__ void sparse_product(const int* starts, const int* columns, const int* in, int* out) {
  int sum = 0;
  for (int at = starts[thread_id()]; at < starts[thread_id() + 1]; ++at) sum += in[columns[at]];
  out[thread_id()] = sum % 1000;
}

__global__ void smooth(const int* in, int* out, int count) {
  const int id = thread_id();
  out[id] = (in[max(id - 1, 0)] + in[id] + in[min(id + 1, count - 1)]) / 3 + id % 2;
}

/// The first half of the grid computes, and the second gathers.
__global__ void compute_then_gather(const int* places, int* out) {
  const int id = thread_id();
  out[id] = blockIdx.x < gridDim.x / 2 ? churn(id, 100) : places[places[places[id]]];
}

__global__ void count_rounds(int* out, int rounds, unsigned slow_block, int slow_rounds) {
  out[thread_id()] += churn(thread_id(), blockIdx.x == slow_block ? slow_rounds : rounds);
}

__global__ void sum_with_stride(const int* in, int* out, int count, int stride) {
  int sum = 0;
  for (int step = 0; step < 8; ++step) sum += in[(thread_id() + step * 4096u) * stride % count];
  out[thread_id()] += sum;
}

__global__ void take_tasks(int* next, int* out, int tasks) {
  __shared__ int task;
  for (;;) {
    if (threadIdx.x == 0) task = atomicAdd(next, 1);
    __syncthreads();
    if (task >= tasks) return;
    atomicAdd(&out[threadIdx.x], churn(task + threadIdx.x, 20 + task % 7 * 10));
    __syncthreads();
  }
}

/// Each work-group waits for the sum of those before it.
__global__ void chain_sums(volatile int* sums) {
  const int own = churn(thread_id(), 100) & 3;
  if (threadIdx.x != 0) return;
  while (sums[blockIdx.x] == 0) {
  }
  sums[blockIdx.x + 1] = sums[blockIdx.x] + own;
}

/// Lanes that part at a branch go on to load, and overtake each other.
__global__ void sum_neighbours(const int* in, int* out, int side, int planes) {
  const int x = thread_id() % side, y = thread_id() / side % side;
  int sum = 0;
  for (int plane = 0; plane < planes; ++plane) {
    for (int near = 0; near < 9; ++near) {
      const int u = x + near % 3 - 1, v = y + near / 3 - 1;
      if (u >= 0 && u < side && v >= 0 && v < side) sum += in[(plane * side + v) * side + u] * near;
    }
  }
  out[thread_id()] = sum;
}

/// Particles that start in order and spread, so that each launch touches more lines.
__global__ void move_particles(int2* particles, int* cells, int mask) {
  int2& particle = particles[thread_id()];
  particle.x += particle.y;
  atomicAdd(&cells[particle.x >> 8 & mask], 1);
}

__global__ void end_badly(int* out, bool hangs) {
  out[thread_id()] = churn(thread_id(), 100);
  if (blockIdx.x != gridDim.x * 3 / 4) return;
  if (!hangs) out[thread_id() + (1L << 40)] = 1;
  while (static_cast<volatile int*>(out)[0] != 12345) {
  }
}

namespace {

using Numbers = std::vector<int>;
using Array = DeviceArray<int>;

Numbers fractal(int scale) {
  const int side = 64 * scale;
  const Array out(Numbers(side * side));
  escape_times<<<side * side / block, block>>>(out.data(), side);
  return out.download();
}

Numbers sparse(int scale) {
  const int rows = 8192 * scale;
  Numbers starts = random_numbers(rows + 1, 1000);
  for (int& length : starts) length = 2 + 400 / (length / 4 + 4);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const Array on_card(starts), columns(random_numbers(starts.back(), rows));
  const Array vectors[2] = {Array(random_numbers(rows, 1000)), Array(Numbers(rows))};
  for (int round = 0; round < 4; ++round) {
    sparse_product<<<rows / block, block>>>(
        on_card.data(), columns.data(), vectors[round % 2].data(), vectors[1 - round % 2].data());
  }
  return vectors[0].download();
}

Numbers steps(int scale) {
  const int count = 1 << 15;
  const Array grids[2] = {Array(random_numbers(count, 1000)), Array(Numbers(count))};
  for (int step = 0; step < 50 * scale; ++step) {
    smooth<<<count / block, block>>>(grids[step % 2].data(), grids[1 - step % 2].data(), count);
  }
  return grids[0].download();
}

Numbers phases(int scale) {
  const int count = scale << 17;
  const Array places(random_numbers(count, count)), out{Numbers(count)};
  compute_then_gather<<<count / block, block>>>(places.data(), out.data());
  return out.download();
}

Numbers straggler(int scale) {
  const int blocks = 512 * scale;
  const Array out(Numbers(blocks * block));
  count_rounds<<<blocks, block>>>(out.data(), 100, blocks * 2 / 3, 20000 * scale);
  return out.download();
}

/// The same kernel and grid throughout, but a stride that changes twice.
Numbers strides(int scale) {
  const int count = 1 << 20, threads = 1 << 14;
  const Array in(random_numbers(count, 1000)), out{Numbers(threads)};
  for (const int stride : {1, 4, 2}) {
    for (int round = 0; round < 20 * scale; ++round) {
      sum_with_stride<<<threads / block, block>>>(in.data(), out.data(), count, stride);
    }
  }
  return out.download();
}

Numbers persistent(int scale) {
  const Array next(Numbers(1)), out{Numbers(block)};
  take_tasks<<<8, block>>>(next.data(), out.data(), 1000 * scale);
  return out.download();
}

Numbers chained(int scale) {
  Numbers first(1000 * scale + 1);
  first[0] = 1;
  const Array sums(first);
  chain_sums<<<first.size() - 1, block>>>(sums.data());
  return sums.download();
}

/// The host takes the data back now and then.
Numbers managed(int scale) {
  const int count = 1 << 15;
  int* data = nullptr;
  check(cudaMallocManaged(&data, count * sizeof(int)));
  for (int round = 0; round < 40 * scale; ++round) {
    if (round % 25 == 0) check(cudaDeviceSynchronize());
    if (round % 25 == 0) data[round] = round;
    count_rounds<<<count / block, block>>>(data, 30, -1, 0);
  }
  check(cudaDeviceSynchronize());
  return {data, data + count};
}

/// Short launches in one stream keep interrupting a long one in another.
Numbers streams(int scale) {
  const int blocks = 512 * scale;
  const Array out(Numbers((blocks + 1) * block));
  cudaStream_t main, urgent;
  check(cudaStreamCreate(&main));
  check(cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, -1));
  count_rounds<<<blocks, block, 0, main>>>(out.data() + block, 100, -1, 0);
  for (int round = 0; round < 5; ++round) {
    count_rounds<<<1, block, 0, urgent>>>(out.data(), 100, -1, 0);
  }
  return out.download();
}

Numbers edges(int scale) {
  const int side = 56, planes = 16, count = side * side * 16 * scale;
  const Array in(random_numbers(side * side * planes, 1000)), out{Numbers(count)};
  sum_neighbours<<<count / block, block>>>(in.data(), out.data(), side, planes);
  return out.download();
}

Numbers spreading(int scale) {
  const int count = 1 << 17, cells = 1 << 15;
  Numbers numbers = random_numbers(2 * count, 2000);
  for (int index = 0; index < count; ++index) numbers[2 * index] = 64 * index;
  const Array particles(numbers), density{Numbers(cells)};
  for (int step = 0; step < 20 * scale; ++step) {
    move_particles<<<count / block, block>>>(reinterpret_cast<int2*>(particles.data()),
                                             density.data(), cells - 1);
  }
  return density.download();
}

template <bool Hangs>
Numbers bad_end(int scale) {
  const int blocks = 1024 * scale;
  const Array out(Numbers(blocks * block));
  end_badly<<<blocks, block>>>(out.data(), Hangs);
  return out.download();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Numbers (*)(int)> patterns{
      {"fractal", fractal},       {"sparse", sparse},       {"steps", steps},
      {"phases", phases},         {"straggler", straggler}, {"strides", strides},
      {"persistent", persistent}, {"chained", chained},     {"managed", managed},
      {"streams", streams},       {"edges", edges},         {"spreading", spreading},
      {"fault", bad_end<false>},  {"hang", bad_end<true>}};
  if (argc != 3) return 2;
  unsigned checksum = 0;
  for (const int number : patterns.at(argv[1])(std::atoi(argv[2])))
    checksum = checksum * 31 + number;
  std::printf("checksum %08x\n", checksum);
}
