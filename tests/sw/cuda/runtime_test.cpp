#include <numeric>

#include "tests/sw/cuda/calls.hpp"

namespace {

TEST(Cuda, PropertiesDescribeTheCard) {
  cudaDeviceProp card{};
  ASSERT_OK(cudaGetDeviceProperties(&card, 0));
  EXPECT_STREQ(card.name, "Heddle small");
  EXPECT_EQ(card.multiProcessorCount, 4);
  EXPECT_NEAR(2e3 * card.memoryClockRate * card.memoryBusWidth / 8, 2 * 28e9, 1e9);
  int value = 0;
  ASSERT_OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  EXPECT_EQ(value, 32 * 32);
  ASSERT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, symbols().spin, 96, 0));
  EXPECT_EQ(value, 32 / 3);
  ASSERT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, symbols().spin, 96, 20000));
  EXPECT_EQ(value, 65536 / 20000);
  EXPECT_EQ(cudaSetDevice(1), cudaErrorInvalidDevice);
}

TEST(Cuda, PitchedCopiesAndFillsKeepToTheirRows) {
  int* rows = nullptr;
  size_t pitch = 0;
  ASSERT_OK(cudaMallocPitch(&rows, &pitch, 12, 2));
  const Ints source{1, 2, 3, 4, 5, 6};
  ASSERT_OK(cudaMemcpy2D(rows, pitch, source.data(), 12, 12, 2, cudaMemcpyHostToDevice));
  ASSERT_OK(cudaMemset2D(rows + 1, pitch, 0xFF, 4, 2));
  Ints result(4);
  cudaMemcpy3DParms corner{.srcPos = {4, 0, 0},
                           .srcPtr = {rows, pitch, 12, 2},
                           .dstPtr = {result.data(), 8, 8, 2},
                           .extent = {8, 2, 1},
                           .kind = cudaMemcpyDeviceToHost};
  ASSERT_OK(cudaMemcpy3D(&corner));
  EXPECT_THAT(result, ElementsAre(-1, 3, -1, 6));
}

TEST(Cuda, MistakesAreErrorsThatDoNotLast) {
  int* pair = upload({1, 2});
  Ints host(3);
  EXPECT_EQ(cudaMemcpy(host.data(), pair, 12, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(host.data(), pair, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(pair + 1), cudaErrorInvalidValue);
  int* huge = pair;
  EXPECT_EQ(cudaMalloc(&huge, SIZE_MAX), cudaErrorMemoryAllocation);
  EXPECT_EQ(huge, nullptr);
  launch_increment({2, pair}, 2048);
  EXPECT_STREQ(cudaGetErrorName(cudaPeekAtLastError()), "cudaErrorInvalidConfiguration");
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidConfiguration);
  launch_increment({2, pair}, 32);
  EXPECT_OK(cudaGetLastError());
  EXPECT_THAT(download(pair, 2), ElementsAre(2, 3));
  EXPECT_OK(cudaFree(pair));
  EXPECT_EQ(cudaFree(pair), cudaErrorInvalidValue);
}

TEST(Cuda, SymbolsKeepTheirValuesUntilAReset) {
  const Symbols names = symbols();
  int* value = upload({10});
  ASSERT_OK(launch(names.scale, nullptr, value));
  const int addend = 100;
  ASSERT_OK(cudaMemcpyToSymbol(names.factors, &addend, 4, 4));
  ASSERT_OK(launch(names.scale, nullptr, value));
  EXPECT_THAT(download(value), ElementsAre((10 * 2 + 3) * 2 + 100));
  EXPECT_EQ(cudaMemcpyToSymbol(names.factors, &addend, 4, 8), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyToSymbol(addend, &addend, 4), cudaErrorInvalidSymbol);
  int calls = -1;
  ASSERT_OK(cudaMemcpyFromSymbol(&calls, names.calls, 4));
  EXPECT_EQ(calls, 2);
  ASSERT_OK(cudaDeviceReset());
  ASSERT_OK(cudaMemcpyFromSymbol(&calls, names.calls, 4));
  EXPECT_EQ(calls, 0);
}

TEST(Cuda, KernelsTakePinnedPointersAsTheyAre) {
  int* pinned = nullptr;
  ASSERT_OK(cudaMallocHost(&pinned, 12));
  std::iota(pinned, pinned + 3, 1);
  launch_increment({2, pinned + 1}, 32);
  Ints registered{7};
  ASSERT_OK(cudaHostRegister(registered.data(), 4, cudaHostRegisterMapped));
  launch_increment({1, registered.data()}, 32);
  ASSERT_OK(cudaHostUnregister(registered.data()));
  EXPECT_THAT(Ints(pinned, pinned + 3), ElementsAre(1, 3, 4));
  EXPECT_THAT(registered, ElementsAre(8));
  EXPECT_OK(cudaFreeHost(pinned));
}

TEST(Cuda, ManagedMemoryKeepsPointersAndBothSidesChanges) {
  Link* links = nullptr;
  ASSERT_OK(cudaMallocManaged(&links, 3 * sizeof(Link)));
  links[0] = {&links[1], 1};
  links[1] = {nullptr, 2};
  ASSERT_OK(launch(symbols().double_links, nullptr, links));
  links[2] = {&links[1], 3};
  ASSERT_OK(launch(symbols().double_links, nullptr, links + 2));
  ASSERT_OK(cudaDeviceSynchronize());
  EXPECT_THAT((Ints{links[0].value, links[1].value, links[2].value}), ElementsAre(2, 8, 6));
  EXPECT_OK(cudaFree(links));
}

TEST(Cuda, OnlyTheDefaultStreamAndEventsOrderStreams) {
  constexpr size_t bytes = 1 << 16;
  int *pinned = nullptr, *target = upload(Ints(bytes / 4));
  ASSERT_OK(cudaMallocHost(&pinned, bytes));
  cudaStream_t busy = new_stream(), beside = new_stream();
  cudaStream_t waiting = new_stream(cudaStreamNonBlocking);
  keep_busy(busy);
  cudaEvent_t start = record(busy);
  keep_busy(busy);
  cudaEvent_t computed = record(busy);
  ASSERT_OK(cudaMemcpyAsync(target, pinned, bytes, cudaMemcpyHostToDevice, beside));
  cudaEvent_t copied = record(beside), in_default = record(nullptr), unordered = record(waiting);
  ASSERT_OK(cudaStreamWaitEvent(waiting, computed));
  cudaEvent_t waited = record(waiting);
  EXPECT_EQ(cudaStreamQuery(busy), cudaErrorNotReady);
  EXPECT_OK(cudaGetLastError());
  ASSERT_OK(cudaStreamDestroy(busy));
  ASSERT_OK(cudaDeviceSynchronize());

  EXPECT_GT(milliseconds(start, computed), spin_rounds * 4 / 1365e3) << "4 cycles a multiply";
  EXPECT_LT(milliseconds(start, copied), 0);
  EXPECT_LT(milliseconds(start, unordered), 0);
  EXPECT_GE(milliseconds(computed, in_default), 0);
  EXPECT_GE(milliseconds(computed, waited), 0);
  EXPECT_EQ(cudaStreamQuery(busy), cudaErrorInvalidResourceHandle);
}

TEST(Cuda, AHostFunctionRunsBetweenItsNeighbours) {
  int* value = nullptr;
  ASSERT_OK(cudaMallocHost(&value, 4));
  *value = 1;
  cudaStream_t stream = new_stream();
  launch_increment({1, value}, 1, stream);
  ASSERT_OK(cudaLaunchHostFunc(stream, [](void* x) { *static_cast<int*>(x) *= 10; }, value));
  launch_increment({1, value}, 1, stream);
  ASSERT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(*value, 21);
}

TEST(Cuda, AnOverflowLastsUntilAResetAndALargerStackCuresIt) {
  ASSERT_OK(launch(symbols().recurse, nullptr, upload({200})));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorHardwareStackError);
  int* depth = nullptr;
  EXPECT_EQ(cudaMalloc(&depth, 4), cudaErrorHardwareStackError);
  ASSERT_OK(cudaDeviceReset());
  EXPECT_EQ(cudaPeekAtLastError(), cudaSuccess);
  ASSERT_OK(cudaDeviceSetLimit(cudaLimitStackSize, 32 << 10));
  depth = upload({200});
  ASSERT_OK(launch(symbols().recurse, nullptr, depth));
  EXPECT_THAT(download(depth), ElementsAre(200));
}

TEST(Cuda, TheHeapHasTheSizeThatWasSetBeforeItsFirstUse) {
  ASSERT_OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 20));
  int* block = upload({0, 0});
  ASSERT_OK(launch(symbols().allocate, nullptr, block, size_t{2 << 20}));
  EXPECT_EQ(download(block, 2), Ints(2));
  ASSERT_OK(launch(symbols().allocate, nullptr, block, size_t{1 << 18}));
  EXPECT_NE(download(block, 2), Ints(2));
  EXPECT_EQ(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 4 << 20), cudaErrorInvalidValue);
  EXPECT_EQ(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 25), cudaErrorInvalidValue);
}

}  // namespace
