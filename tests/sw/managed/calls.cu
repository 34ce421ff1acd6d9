// CUDA's calls on managed memory, and their errors.
#include <array>
#include <cstring>

#include "scenario.cuh"

namespace {

int attribute(cudaMemRangeAttribute which, const void* pointer, size_t bytes) {
  int value = 99;
  OK(cudaMemRangeGetAttribute(&value, sizeof value, which, pointer, bytes));
  return value;
}

}  // namespace

SCENARIO(range_attributes) {
  constexpr size_t page = 4096;
  char *bytes = managed<char>(3 * page), *other = managed<char>(1);
  CHECK(attribute(cudaMemRangeAttributeReadMostly, bytes, 1) == 0);
  CHECK(attribute(cudaMemRangeAttributePreferredLocation, bytes, 1) == cudaInvalidDeviceId);
  CHECK(attribute(cudaMemRangeAttributeLastPrefetchLocation, bytes, 1) == cudaInvalidDeviceId);

  OK(cudaMemAdvise(bytes + page + 1, 1, cudaMemAdviseSetReadMostly, 77));
  CHECK(attribute(cudaMemRangeAttributeReadMostly, bytes + page, page) == 1);
  CHECK(attribute(cudaMemRangeAttributeReadMostly, bytes + page, page + 1) == 0);
  CHECK(attribute(cudaMemRangeAttributeReadMostly, other, 1) == 0);
  OK(cudaMemAdvise(bytes, 3 * page, cudaMemAdviseUnsetReadMostly, 0));
  CHECK(attribute(cudaMemRangeAttributeReadMostly, bytes + page, 1) == 0);

  OK(cudaMemAdvise(bytes, 3 * page, cudaMemAdviseSetPreferredLocation, 1));
  OK(cudaMemAdvise(bytes, page, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  CHECK(attribute(cudaMemRangeAttributePreferredLocation, bytes, page) == cudaCpuDeviceId);
  CHECK(attribute(cudaMemRangeAttributePreferredLocation, bytes + page, 2 * page) == 1);
  CHECK(attribute(cudaMemRangeAttributePreferredLocation, bytes, 2 * page) == cudaInvalidDeviceId);

  OK(cudaMemAdvise(bytes, 3 * page, cudaMemAdviseSetAccessedBy, 1));
  OK(cudaMemAdvise(bytes, page, cudaMemAdviseSetAccessedBy, 0));
  OK(cudaMemPrefetchAsync(bytes, page, 1));
  std::array<int, 3> devices{};
  int last = 99;
  void* data[] = {devices.data(), &last};
  size_t sizes[] = {sizeof devices, sizeof last};
  cudaMemRangeAttribute which[] = {cudaMemRangeAttributeAccessedBy,
                                   cudaMemRangeAttributeLastPrefetchLocation};
  OK(cudaMemRangeGetAttributes(data, sizes, which, 2, bytes, page));
  CHECK(devices == std::array{0, 1, +cudaInvalidDeviceId} && last == 1);
  CHECK(attribute(cudaMemRangeAttributeAccessedBy, bytes, 3 * page) == 1);

  OK(cudaMemPrefetchAsync(bytes, page, cudaMemLocation{cudaMemLocationTypeHost, 1}, 0));
  CHECK(attribute(cudaMemRangeAttributeLastPrefetchLocation, bytes, page) == cudaCpuDeviceId);
  OK(cudaMemAdvise(bytes, page, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeDevice, 1}));
  CHECK(attribute(cudaMemRangeAttributePreferredLocation, bytes, page) == 1);
}

SCENARIO(refusals) {
  int *words = managed(4), *buffer = nullptr, value = 0;
  OK(cudaMalloc(&buffer, 16));
  INVALID(cudaMallocManaged(&buffer, 4, 0));
  CHECK(cudaMallocManaged(&buffer, size_t{1} << 50) == cudaErrorMemoryAllocation);
  INVALID(cudaMemPrefetchAsync(&value, 4, 0));
  INVALID(cudaMemPrefetchAsync(words, 17, 0));
  CHECK(cudaMemPrefetchAsync(words, 16, 1) == cudaErrorInvalidDevice);
  INVALID(cudaMemAdvise(&value, 4, cudaMemAdviseSetReadMostly, 0));
  INVALID(cudaMemAdvise(words, 0, cudaMemAdviseSetReadMostly, 0));
  INVALID(cudaMemAdvise(words, 4, cudaMemoryAdvise{}, 0));
  CHECK(cudaMemAdvise(words, 4, cudaMemAdviseSetAccessedBy, 1) == cudaErrorInvalidDevice);
  INVALID(cudaMemRangeGetAttribute(&value, 2, cudaMemRangeAttributeReadMostly, words, 4));
  INVALID(cudaMemRangeGetAttribute(&value, 3, cudaMemRangeAttributeAccessedBy, words, 4));
  INVALID(cudaMemRangeGetAttribute(nullptr, 4, cudaMemRangeAttributeReadMostly, words, 4));

  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamAttachMemAsync(stream, words));
  OK(cudaStreamAttachMemAsync(nullptr, words, 16, cudaMemAttachHost));
  INVALID(cudaStreamAttachMemAsync(nullptr, words));
  INVALID(cudaStreamAttachMemAsync(stream, words, 8));
  INVALID(cudaStreamAttachMemAsync(stream, words, 0, 3));
  INVALID(cudaStreamAttachMemAsync(stream, &value, 4));

  INVALID(cudaFree(words + 1));
  OK(cudaFree(words));
  INVALID(cudaFree(words));
  INVALID(cudaMemcpy(&value, words, 4, cudaMemcpyDefault));
}

SCENARIO(copies_and_attributes) {
  constexpr size_t bytes = 3 * block_bytes + 5;
  char *first = managed<char>(bytes), *second = managed<char>(bytes), *buffer = nullptr;
  OK(cudaMalloc(&buffer, bytes));
  std::string text(bytes, 'a'), back(bytes, ' ');
  text.back() = 'z';
  OK(cudaMemcpy(first, text.data(), bytes, cudaMemcpyHostToDevice));
  first[1] = text[1] = 'b';
  OK(cudaMemset(first + block_bytes - 1, 'c', 2));
  text.replace(block_bytes - 1, 2, "cc");
  OK(cudaMemcpy(buffer, first, bytes, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(second, buffer, bytes, cudaMemcpyDeviceToHost));
  OK(cudaMemcpy(first, second, bytes, cudaMemcpyHostToHost));
  OK(cudaMemcpy(back.data(), first, bytes, cudaMemcpyDeviceToHost));
  CHECK(back == text && std::memcmp(second, text.data(), bytes) == 0);

  cudaPointerAttributes pointer;
  OK(cudaPointerGetAttributes(&pointer, first + 1));
  CHECK(pointer.type == cudaMemoryTypeManaged && pointer.hostPointer == first + 1 &&
        pointer.devicePointer == first + 1);
  int concurrent = 0;
  OK(cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, 0));
  CHECK(concurrent == 1);
}
