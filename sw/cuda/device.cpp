#include <array>

#include "heddle/device/runtime.h"
#include "sw/cuda/context.hpp"

namespace heddle::cuda {
namespace {

constexpr size_t max_stack_bytes = 512 << 10;

std::array<unsigned, HEDDLE_MAX_CARDS> device_flags{};

template <class Action>
void with_budget(cudaLimit limit, const Action& action) {
  runtime::Device& device = current_card();
  runtime::Budgets& budgets = device.budgets();
  const size_t vram_bytes = device.limits().vram_bytes;
  switch (limit) {
    case cudaLimitStackSize:
      return action(budgets.stack_bytes, max_stack_bytes);
    case cudaLimitPrintfFifoSize:
      return action(budgets.printf_bytes, vram_bytes);
    case cudaLimitMallocHeapSize:
      return action(budgets.heap_bytes, vram_bytes);
    case cudaLimitDevRuntimeSyncDepth:
      return action(budgets.sync_depth, HEDDLE_MAX_LAUNCH_DEPTH);
    case cudaLimitDevRuntimePendingLaunchCount:
      return action(budgets.pending_launches, vram_bytes / sizeof(heddle_nested_launch));
    default:
      throw Failure{cudaErrorUnsupportedLimit};
  }
}

}  // namespace
}  // namespace heddle::cuda

using namespace heddle;
using namespace heddle::cuda;

cudaError_t cudaRuntimeGetVersion(int* version) {
  return call([&] { give(version, CUDART_VERSION); });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] {
    give(count, 0);
    card_of(0);
    *count = device_count();
  });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&] { give(device, current_ordinal()); });
}

cudaError_t cudaSetDevice(int device) {
  return call([&] { set_current_ordinal(device); });
}

// The cards are all alike.
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return cudaGetDevice(device); }

// Pinned memory is always mapped, and waiting takes no simulated host time, however it is done.
cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call([&] {
    require(flags < 2 * cudaDeviceLmemResizeToMax);
    device_flags[current_ordinal()] = flags;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call([&] { give(flags, device_flags[current_ordinal()] | cudaDeviceMapHost); });
}

// CUDA lets a device whose L1, shared memory and banks have fixed sizes pass over these two.
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return call([&] { require(preference <= cudaFuncCachePreferEqual); });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig preference) {
  return call([&] { require(preference <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call([&] { with_budget(limit, [&](auto budget, size_t) { give(value, budget); }); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call([&] {
    Context::current().synchronize();
    require(limit != cudaLimitMallocHeapSize || !current_card().runtime_block().has_heap());
    with_budget(limit, [&](auto& budget, size_t ceiling) {
      require(value <= ceiling);
      budget = value;
    });
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call([] { Context::current().synchronize(); });
}

cudaError_t cudaDeviceReset() {
  cudaGetLastError();
  return call([] {
    Context::reset(current_card());
    device_flags[current_ordinal()] = 0;
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
