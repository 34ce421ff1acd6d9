#include <thread>

#include "tests/sw/cuda/calls.hpp"
#include "tests/sw/several_cards.hpp"

namespace {

const heddle::test::SeveralCards machine(3);

class Cards : public testing::Test {
 protected:
  void TearDown() override {
    for (const int device : {2, 1, 0}) {
      on(device);
      EXPECT_OK(cudaDeviceReset());
    }
  }

  static void on(int device) { EXPECT_OK(cudaSetDevice(device)); }

  static int* upload_to(int device, const Ints& values) {
    on(device);
    return upload(values);
  }

  /// Takes long enough for anything that does not wait for it to pass it.
  static void increment_late(int* value, cudaStream_t stream = nullptr) {
    EXPECT_OK(launch(symbols().spin, stream, upload({0}), spin_rounds));
    launch_increment({1, value}, 1, stream);
  }

  static cudaError_t touch(int* value) {
    launch_increment({1, value}, 1);
    return cudaDeviceSynchronize();
  }
};

TEST_F(Cards, EachThreadHasItsOwnCurrentDevice) {
  int count = 0, device = -1;
  ASSERT_OK(cudaGetDeviceCount(&count));
  EXPECT_EQ(count, 3);
  on(2);
  EXPECT_EQ(cudaSetDevice(3), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
  std::thread([&] { EXPECT_OK(cudaGetDevice(&device)); }).join();
  EXPECT_EQ(device, 0);
  EXPECT_OK(cudaGetDevice(&device));
  EXPECT_EQ(device, 2);
}

TEST_F(Cards, EachHasItsOwnPlaceOnTheBus) {
  for (int device = 0; device < 3; ++device) {
    char text[16] = {};
    int found = -1;
    ASSERT_OK(cudaDeviceGetPCIBusId(text, sizeof text, device));
    EXPECT_THAT(text, testing::MatchesRegex("0000:[0-9A-F]{2}:[0-9A-F]{2}\\.0"));
    EXPECT_OK(cudaDeviceGetByPCIBusId(&found, text + (device == 1 ? 5 : 0)));
    EXPECT_EQ(found, device);
  }
  int found = -1;
  EXPECT_EQ(cudaDeviceGetByPCIBusId(&found, "0000:FF:00.0"), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaDeviceGetByPCIBusId(&found, "first"), cudaErrorInvalidValue);
}

TEST_F(Cards, EachHasItsOwnSymbolsAndLimits) {
  int *first = upload_to(0, {1}), *second = upload_to(1, {1});
  const int factor = 10;
  ASSERT_OK(cudaMemcpyToSymbol(symbols().factors, &factor, 4));
  ASSERT_OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 20));
  ASSERT_OK(launch(symbols().scale, nullptr, second));
  on(0);
  ASSERT_OK(launch(symbols().scale, nullptr, first));
  EXPECT_THAT(download(first), ElementsAre(5));
  EXPECT_THAT(download(second), ElementsAre(13));
  size_t heap = 0;
  ASSERT_OK(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
  EXPECT_EQ(heap, 8 << 20);
}

TEST_F(Cards, AllWorkWhileTheHostWaitsForOne) {
  std::vector<cudaEvent_t> ends;
  for (const int device : {0, 1, 2}) {
    int* value = upload_to(device, {0});
    // More than a ring holds, so the host has to go on feeding the card.
    for (int step = 0; step < (device == 2 ? 140 : 70); ++step) launch_increment({1, value}, 1);
    ends.push_back(record(nullptr));
  }
  ASSERT_OK(cudaEventSynchronize(ends[2]));
  EXPECT_OK(cudaEventQuery(ends[0]));
  EXPECT_OK(cudaEventQuery(ends[1]));
}

TEST_F(Cards, StreamsAndEventsBelongToTheirDevices) {
  int* value = upload_to(1, {0});
  cudaStream_t foreign = new_stream();
  cudaEvent_t there = record(foreign);
  on(0);
  cudaEvent_t here = record(nullptr);
  float time = 0;
  EXPECT_EQ(launch(symbols().scale, foreign, value), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaEventRecord(here, foreign), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaEventElapsedTime(&time, here, there), cudaErrorInvalidResourceHandle);
  EXPECT_OK(cudaMemsetAsync(value, 1, 4, foreign));
  EXPECT_OK(cudaStreamSynchronize(foreign));
  EXPECT_OK(cudaEventQuery(there));
  EXPECT_THAT(download(value), ElementsAre(0x01010101));
}

TEST_F(Cards, EventsOrderCopiesRoundARingOfCards) {
  std::vector<int*> values;
  std::vector<cudaStream_t> streams;
  for (const int device : {0, 1, 2}) {
    values.push_back(upload_to(device, {100 * device}));
    streams.push_back(new_stream(cudaStreamNonBlocking));
  }
  for (int step = 0; step < 6; ++step) {
    const int from = step % 3, to = (step + 1) % 3;
    on(from);
    increment_late(values[from], streams[from]);
    ASSERT_OK(cudaMemcpyPeerAsync(values[to], to, values[from], from, 4, streams[from]));
    ASSERT_OK(cudaStreamWaitEvent(streams[to], record(streams[from])));
  }
  ASSERT_OK(cudaStreamSynchronize(streams[0]));
  EXPECT_THAT(download(values[0]), ElementsAre(6));
}

TEST_F(Cards, ACopyBetweenTwoOthersFollowsTheirWork) {
  int *to = upload_to(2, Ints(4)), *from = upload_to(1, {1, 2, 3, 4});
  increment_late(from + 1, new_stream(cudaStreamNonBlocking));
  on(0);
  const cudaMemcpy3DPeerParms column{.srcPos = {4, 0, 0},
                                     .srcPtr = {from, 8, 8, 2},
                                     .srcDevice = 1,
                                     .dstPtr = {to, 4, 4, 2},
                                     .dstDevice = 2,
                                     .extent = {4, 2, 1}};
  ASSERT_OK(cudaMemcpy3DPeer(&column));
  ASSERT_OK(cudaMemcpy(to + 3, from, 4, cudaMemcpyDefault));
  EXPECT_THAT(download(to, 4), ElementsAre(3, 4, 0, 1));
  EXPECT_EQ(cudaMemcpyPeer(to, 3, from, 1, 4), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaMemcpyPeer(to, 2, from, 1, 20), cudaErrorInvalidValue);
}

TEST_F(Cards, PeerAccessCoversPresentAndFutureAllocationsInOneDirection) {
  int *early = upload_to(1, {10}), *own = upload_to(0, {0});
  int can = 0;
  ASSERT_OK(cudaDeviceCanAccessPeer(&can, 0, 1));
  EXPECT_EQ(can, 1);
  ASSERT_OK(cudaDeviceCanAccessPeer(&can, 1, 1));
  EXPECT_EQ(can, 0);
  ASSERT_OK(cudaDeviceGetP2PAttribute(&can, cudaDevP2PAttrAccessSupported, 0, 1));
  EXPECT_EQ(can, 1);
  EXPECT_EQ(cudaDeviceDisablePeerAccess(1), cudaErrorPeerAccessNotEnabled);
  EXPECT_EQ(cudaDeviceEnablePeerAccess(0, 0), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaDeviceEnablePeerAccess(1, 1), cudaErrorInvalidValue);
  ASSERT_OK(cudaDeviceEnablePeerAccess(1, 0));
  EXPECT_EQ(cudaDeviceEnablePeerAccess(1, 0), cudaErrorPeerAccessAlreadyEnabled);

  int *late = upload_to(1, {20}), *pooled = nullptr;
  ASSERT_OK(cudaMallocAsync(&pooled, 4, nullptr));
  ASSERT_OK(cudaMemset(pooled, 0, 4));
  on(0);
  for (int* value : {early, late, pooled}) EXPECT_OK(touch(value));
  EXPECT_THAT((Ints{download(early)[0], download(late)[0], download(pooled)[0]}),
              ElementsAre(11, 21, 1));
  EXPECT_OK(cudaFree(late));
  on(1);
  EXPECT_EQ(touch(own), cudaErrorIllegalAddress);
}

TEST_F(Cards, NeitherACopyNorAccessThatHasEndedLetsAKernelIn) {
  int *theirs = upload_to(1, {0}), *own = upload_to(0, {7});
  ASSERT_OK(cudaDeviceEnablePeerAccess(1, 0));
  ASSERT_OK(touch(theirs));
  ASSERT_OK(cudaDeviceDisablePeerAccess(1));
  ASSERT_OK(cudaMemcpyPeer(theirs, 1, own, 0, 4));
  EXPECT_EQ(touch(theirs), cudaErrorIllegalAddress);
  on(1);
  EXPECT_THAT(download(theirs), ElementsAre(7));
}

TEST_F(Cards, AKernelMayWaitForAnotherCardsStore) {
  int* words = upload_to(0, {0, 0});
  on(1);
  ASSERT_OK(cudaDeviceEnablePeerAccess(0, 0));
  increment_late(words);
  on(0);
  ASSERT_OK(launch(symbols().answer, nullptr, words, words + 1, 1));
  EXPECT_THAT(download(words, 2), ElementsAre(1, 1));
}

TEST_F(Cards, AKernelMayWaitForACardThatIsYetToBoot) {
  int* words = upload_to(0, {0, 0});
  ASSERT_OK(launch(symbols().answer, nullptr, words, words + 1, 1));
  on(1);
  ASSERT_OK(cudaDeviceEnablePeerAccess(0, 0));
  increment_late(words);
  on(0);
  EXPECT_THAT(download(words, 2), ElementsAre(1, 1));
}

TEST_F(Cards, KernelsThatAllWaitAreHung) {
  for (const int device : {0, 1}) {
    int* words = upload_to(device, {0, 0});
    ASSERT_OK(launch(symbols().answer, nullptr, words, words + 1, 1));
  }
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorLaunchTimeout);
}

TEST_F(Cards, AFaultAndAResetLeaveTheOthersAlone) {
  int* kept = upload_to(0, {1});
  cudaStream_t follower = new_stream();
  increment_late(kept, follower);
  int* lost = upload_to(1, {0});
  ASSERT_OK(launch(symbols().store, nullptr, lost, 4L));
  ASSERT_OK(cudaStreamWaitEvent(follower, record(nullptr)));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_EQ(cudaFree(lost), cudaErrorIllegalAddress);
  on(0);
  launch_increment({1, kept}, 1);
  on(1);
  ASSERT_OK(cudaDeviceReset());
  EXPECT_EQ(cudaFree(lost), cudaErrorInvalidValue);
  EXPECT_OK(touch(upload({0})));
  on(0);
  EXPECT_THAT(download(kept), ElementsAre(3));
}

TEST_F(Cards, PinnedMemoryServesAllAndPointersTellTheirDevice) {
  int *value = upload_to(2, {0}), *pinned = nullptr;
  ASSERT_OK(cudaHostAlloc(&pinned, 4, cudaHostAllocPortable));
  for (const int device : {2, 1, 0}) {
    on(device);
    ASSERT_OK(touch(pinned));
  }
  EXPECT_EQ(*pinned, 3);
  cudaPointerAttributes attributes{};
  ASSERT_OK(cudaPointerGetAttributes(&attributes, value));
  EXPECT_EQ(attributes.device, 2);
  EXPECT_EQ(attributes.devicePointer, nullptr);
  ASSERT_OK(cudaDeviceEnablePeerAccess(2, 0));
  ASSERT_OK(cudaPointerGetAttributes(&attributes, value));
  EXPECT_EQ(attributes.devicePointer, value);
  EXPECT_OK(cudaFreeHost(pinned));
}

}  // namespace
