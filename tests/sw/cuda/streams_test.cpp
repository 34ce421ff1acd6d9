#include <algorithm>
#include <numeric>

#include "tests/sw/cuda/calls.hpp"

namespace {

using testing::Each;

/// A kernel that spins until release() has run in another stream.
class Waiter {
 public:
  explicit Waiter(cudaStream_t stream) {
    EXPECT_OK(launch(symbols().answer, stream, words_, words_ + 1, 1));
  }

  void release(cudaStream_t stream) const { launch_increment({1, words_}, 1, stream); }
  bool has_ended() const { return download(words_ + 1)[0] == 1; }

 private:
  int* words_ = upload({0, 0});
};

cudaStream_t free_stream() { return new_stream(cudaStreamNonBlocking); }

size_t free_vram() {
  size_t free = 0, total = 0;
  EXPECT_OK(cudaMemGetInfo(&free, &total));
  return free;
}

int* allocate_in(cudaStream_t stream, size_t bytes) {
  int* pointer = nullptr;
  EXPECT_OK(cudaMallocAsync(&pointer, bytes, stream));
  return pointer;
}

TEST(CudaStreams, AKernelWaitsForAnotherStreamsAmongManyIdleOnes) {
  std::vector<cudaStream_t> streams(100);
  std::ranges::generate(streams, free_stream);
  for (const size_t distance : {1, 30, 31, 60}) {
    const Waiter waiter(streams[0]);
    waiter.release(streams[distance]);
    ASSERT_OK(cudaDeviceSynchronize());
    EXPECT_TRUE(waiter.has_ended());
  }
}

TEST(CudaStreams, StreamsThatWaitForAKernelLeaveARingToTheOneThatReleasesIt) {
  int* counts = upload(Ints(40));
  cudaStream_t first = free_stream();
  const Waiter waiter(first);
  cudaEvent_t released = record(first);
  for (int index = 0; index < 40; ++index) {
    cudaStream_t follower = free_stream();
    ASSERT_OK(cudaStreamWaitEvent(follower, released));
    launch_increment({1, counts + index}, 1, follower);
  }
  waiter.release(free_stream());
  ASSERT_OK(cudaDeviceSynchronize());
  EXPECT_THAT(download(counts, 40), Each(1));
}

TEST(CudaStreams, MoreCommandsThanARingHoldsMayQueueBehindAKernelThatWaits) {
  int* count = upload({0});
  cudaStream_t stream = free_stream();
  const Waiter waiter(stream);
  for (int index = 0; index < 100; ++index) launch_increment({1, count}, 1, stream);
  waiter.release(free_stream());
  ASSERT_OK(cudaDeviceSynchronize());
  EXPECT_THAT(download(count), ElementsAre(100));
}

TEST(CudaStreams, MoreBusyStreamsThanRingsKeepTheOrderOfTheirEvents) {
  int* value = upload({0});
  std::vector<cudaStream_t> streams(45);
  std::ranges::generate(streams, free_stream);
  cudaEvent_t previous = record(streams[0]);
  unsigned expected = 0;
  for (size_t step = 0; step < 120; ++step) {
    cudaStream_t stream = streams[step * 7 % streams.size()];
    ASSERT_OK(cudaStreamWaitEvent(stream, previous));
    if (step % 5 == 0) {
      ASSERT_OK(launch(symbols().scale, stream, value));
      expected = expected * 2 + 3;
    } else {
      launch_increment({1, value}, 1, stream);
      ++expected;
    }
    previous = record(stream);
  }
  ASSERT_OK(cudaDeviceSynchronize());
  EXPECT_THAT(download(value), ElementsAre(expected));
}

TEST(CudaStreams, AWaitHoldsThoughNoCommandFollowsIt) {
  const auto untimed_in = [](cudaStream_t stream) {
    cudaEvent_t event = nullptr;
    EXPECT_OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    EXPECT_OK(cudaEventRecord(event, stream));
    return event;
  };
  cudaStream_t first = free_stream(), second = new_stream(), third = free_stream();
  EXPECT_OK(cudaEventQuery(untimed_in(first)));
  const Waiter waiter(first);
  ASSERT_OK(cudaStreamWaitEvent(second, untimed_in(first)));
  ASSERT_OK(cudaStreamWaitEvent(third, untimed_in(second)));
  for (cudaStream_t stream : {second, third, cudaStream_t{}}) {
    EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  }
  waiter.release(free_stream());
  ASSERT_OK(cudaStreamSynchronize(third));
  EXPECT_OK(cudaStreamQuery(first));
}

TEST(CudaStreams, AKernelMayWaitForOneThatTheHostStillHoldsBack) {
  int* arrived = upload({0});
  cudaStream_t printing = free_stream();
  testing::internal::CaptureStdout();
  EXPECT_OK(launch(symbols().answer, free_stream(), arrived, upload({0}), 6));
  for (int guest = 0; guest < 6; ++guest) {
    EXPECT_OK(launch(symbols().meet_and_greet, printing, arrived, 0));
  }
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::EndsWith("guest 5\n"));
}

TEST(CudaStreams, FourSmallKernelsOverlapInFourStreams) {
  const auto time_in = [](const std::vector<cudaStream_t>& streams) {
    cudaEvent_t start = record(nullptr);
    for (cudaStream_t stream : streams) keep_busy(stream);
    cudaEvent_t end = record(nullptr);
    EXPECT_OK(cudaEventSynchronize(end));
    return milliseconds(start, end);
  };
  keep_busy(nullptr);
  const float together = time_in({new_stream(), new_stream(), new_stream(), new_stream()});
  EXPECT_LT(together, 0.3 * time_in(std::vector(4, new_stream())));
}

TEST(CudaStreams, KernelsThatPrintAndAllocateRunTogether) {
  int* arrived = upload({0});
  testing::internal::CaptureStdout();
  for (int guest = 0; guest < 3; ++guest) {
    EXPECT_OK(launch(symbols().meet_and_greet, free_stream(), arrived, 3));
  }
  EXPECT_OK(cudaDeviceSynchronize());
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_EQ(printed.size(), 3 * sizeof "guest 0");
  for (const char* line : {"guest 0\n", "guest 1\n", "guest 2\n"}) {
    EXPECT_THAT(printed, testing::HasSubstr(line));
  }
}

TEST(CudaStreams, KernelsThatPrintTakeTurnsWhenVramHoldsOneBuffer) {
  int* arrived = upload({0});
  ASSERT_OK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, free_vram() * 2 / 3));
  testing::internal::CaptureStdout();
  for (int guest = 0; guest < 2; ++guest) {
    EXPECT_OK(launch(symbols().meet_and_greet, free_stream(), arrived, 0));
  }
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "guest 0\nguest 1\n");
  // An idle buffer gives way to the program's own.
  int* large = nullptr;
  ASSERT_OK(cudaMalloc(&large, 2 * free_vram()));
  EXPECT_OK(cudaFree(large));
}

TEST(CudaStreams, PrioritiesAreClampedToTheirRange) {
  int least = 1, greatest = 1;
  ASSERT_OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT_EQ(least, 0);
  EXPECT_EQ(greatest, -5);
  for (const auto& [asked, given] : {std::pair{-2, -2}, {-100, -5}, {3, 0}}) {
    cudaStream_t stream = nullptr;
    ASSERT_OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, asked));
    int priority = 1;
    unsigned flags = 0;
    EXPECT_OK(cudaStreamGetPriority(stream, &priority));
    EXPECT_OK(cudaStreamGetFlags(stream, &flags));
    EXPECT_EQ(priority, given);
    EXPECT_EQ(flags, cudaStreamNonBlocking);
  }
}

TEST(CudaStreams, AnUrgentStreamsBlocksPassThoseThatAreStillToStart) {
  unsigned* out = upload<unsigned>({0});
  const auto start = [&](int priority, unsigned blocks) {
    cudaStream_t stream = nullptr;
    EXPECT_OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
    unsigned rounds = 300;
    void* arguments[] = {static_cast<void*>(&out), &rounds};
    // Each block has all of an SM's shared memory.
    EXPECT_OK(cudaLaunchKernel(symbols().spin, blocks, 1, arguments, 60000, stream));
    return record(stream);
  };
  cudaEvent_t bulk = start(0, 80);
  cudaEvent_t urgent = start(-1, 4);
  ASSERT_OK(cudaDeviceSynchronize());
  EXPECT_GT(milliseconds(urgent, bulk), 0.01);
}

TEST(CudaStreams, APageableUploadReturnsAtOnceWithWhatTheSourceHeldThen) {
  int* target = upload(Ints(4));
  cudaStream_t stream = free_stream();
  const Waiter waiter(stream);
  Ints source{1, 2, 0, 3, 4, 0};
  ASSERT_OK(cudaMemcpy2DAsync(target, 8, source.data(), 12, 8, 2, cudaMemcpyHostToDevice, stream));
  std::ranges::fill(source, -1);
  waiter.release(free_stream());
  ASSERT_OK(cudaStreamSynchronize(stream));
  EXPECT_THAT(download(target, 4), ElementsAre(1, 2, 3, 4));
}

TEST(CudaStreams, APageableUploadSeesWhatAHostFunctionBeforeItWrites) {
  int *target = upload({0}), source = 1;
  cudaStream_t stream = free_stream();
  const Waiter waiter(stream);
  ASSERT_OK(cudaLaunchHostFunc(stream, [](void* x) { *static_cast<int*>(x) = 2; }, &source));
  waiter.release(free_stream());
  ASSERT_OK(cudaMemcpyAsync(target, &source, 4, cudaMemcpyHostToDevice, stream));
  ASSERT_OK(cudaStreamSynchronize(stream));
  EXPECT_THAT(download(target), ElementsAre(2));
}

TEST(CudaPool, AStreamReusesWhatItFreesWithoutWaiting) {
  constexpr int rounds = 20;
  int* results = upload(Ints(rounds));
  cudaStream_t stream = free_stream();
  const Waiter waiter(stream);
  const size_t before = free_vram(), bytes = before / 4;
  for (int round = 0; round < rounds; ++round) {
    int* scratch = allocate_in(stream, bytes - size_t{256} * round);
    ASSERT_OK(cudaMemcpyAsync(scratch, &round, 4, cudaMemcpyHostToDevice, stream));
    launch_increment({1, scratch}, 1, stream);
    ASSERT_OK(cudaMemcpyAsync(results + round, scratch, 4, cudaMemcpyDeviceToDevice, stream));
    ASSERT_OK(cudaFreeAsync(scratch, stream));
  }
  EXPECT_EQ(free_vram(), before - bytes);
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  waiter.release(free_stream());
  ASSERT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(free_vram(), before);
  Ints expected(rounds);
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(download(results, rounds), expected);
}

TEST(CudaPool, AnotherStreamGetsABusyBlockOnlyWhenVramIsFullAndThenFollowsItsUser) {
  cudaStream_t first = free_stream(), second = free_stream();
  keep_busy(first);
  int* small = allocate_in(first, 256);
  const size_t most = free_vram() * 2 / 3;
  int* large = allocate_in(first, most);
  const Waiter waiter(first);
  cudaEvent_t used = record(first);
  ASSERT_OK(cudaFreeAsync(small, first));
  ASSERT_OK(cudaFreeAsync(large, first));
  EXPECT_EQ(cudaFreeAsync(large, first), cudaErrorInvalidValue);

  int* other = allocate_in(second, 256);
  EXPECT_NE(other, small);
  EXPECT_EQ(allocate_in(second, most), large);
  cudaEvent_t taken = record(second);
  waiter.release(free_stream());
  EXPECT_OK(cudaFree(large));
  EXPECT_OK(cudaFree(other));
  EXPECT_GE(milliseconds(used, taken), 0);
}

TEST(CudaPool, CudaMallocWaitsForAFreeThatMakesRoom) {
  cudaStream_t stream = free_stream();
  keep_busy(stream);
  const size_t most = free_vram() * 2 / 3;
  ASSERT_OK(cudaFreeAsync(allocate_in(stream, most), stream));
  int* plain = nullptr;
  ASSERT_OK(cudaMalloc(&plain, most));
  EXPECT_OK(cudaStreamQuery(stream));
  EXPECT_OK(cudaFree(plain));
}

TEST(CudaPool, ItKeepsItsThresholdUntilItIsTrimmed) {
  ASSERT_OK(cudaDeviceReset());
  cudaMemPool_t pool = nullptr;
  ASSERT_OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  const auto attribute = [&](cudaMemPoolAttr name) {
    std::uint64_t value = 1;
    EXPECT_OK(cudaMemPoolGetAttribute(pool, name, &value));
    return value;
  };
  std::uint64_t threshold = 3000;
  ASSERT_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  for (int* block : {allocate_in(nullptr, 1024), allocate_in(nullptr, 2048)}) {
    ASSERT_OK(cudaFreeAsync(block, nullptr));
  }
  ASSERT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(attribute(cudaMemPoolAttrUsedMemCurrent), 0);
  EXPECT_EQ(attribute(cudaMemPoolAttrUsedMemHigh), 3072);
  EXPECT_EQ(attribute(cudaMemPoolAttrReservedMemCurrent), 2048);
  ASSERT_OK(cudaMemPoolTrimTo(pool, 0));
  EXPECT_EQ(attribute(cudaMemPoolAttrReservedMemCurrent), 0);
  EXPECT_EQ(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &threshold),
            cudaErrorInvalidValue);
  EXPECT_OK(cudaDeviceReset());
}

}  // namespace
