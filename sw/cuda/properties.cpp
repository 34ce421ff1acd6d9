#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <map>

#include "sw/cuda/call.hpp"
#include "sw/cuda/ordinals.hpp"

namespace heddle::cuda {
namespace {

cudaDeviceProp properties_of(int ordinal) {
  const runtime::Device& device = card_of(ordinal);
  const runtime::Limits& limits = device.limits();
  cudaDeviceProp card{};
  device.name().copy(card.name, sizeof card.name - 1);
  card.totalGlobalMem = card.totalConstMem = limits.vram_bytes;
  card.memPitch = INT_MAX;
  card.textureAlignment = HEDDLE_BUFFER_ALIGNMENT;
  card.sharedMemPerBlock = card.sharedMemPerBlockOptin = limits.shared_bytes;
  card.sharedMemPerMultiprocessor = limits.shared_bytes;
  // The first compute capability with a PC for each thread.
  card.major = 7;
  card.clockRate = limits.sm_clock_khz;
  // Programs work out the peak bandwidth as two transfers of this width in each memory clock.
  const auto setting = runtime::Device::setting;
  card.memoryClockRate = setting("gddr.clock_mhz") * 1000;
  card.memoryBusWidth = setting("gddr.channels") * setting("gddr.burst_bytes") * CHAR_BIT /
                        (2 * setting("gddr.burst_clocks"));
  card.l2CacheSize = limits.l2_bytes;
  card.multiProcessorCount = limits.sm_count;
  card.warpSize = std::min(limits.warp_size, 32U);  // As kernels see it.
  card.regsPerBlock = card.regsPerMultiprocessor = limits.registers;
  card.maxThreadsPerBlock = device.max_group_threads();
  std::ranges::fill(card.maxThreadsDim, card.maxThreadsPerBlock);
  std::ranges::fill(card.maxGridSize, INT_MAX);
  card.maxThreadsPerMultiProcessor = limits.warps * limits.warp_size;
  card.maxBlocksPerMultiProcessor = limits.groups;
  card.deviceOverlap = card.canMapHostMemory = card.unifiedAddressing = card.managedMemory = 1;
  card.concurrentManagedAccess = 1;
  card.concurrentKernels = card.streamPrioritiesSupported = 1;
  card.asyncEngineCount = 2;
  card.pciBusID = device.pci_place().bus;
  card.pciDeviceID = device.pci_place().slot;
  return card;
}

size_t attribute_of(const cudaDeviceProp& card, cudaDeviceAttr attribute) {
#define ENTRY(name, value, answer) {name, answer},
  const std::map<cudaDeviceAttr, size_t> all{HEDDLE_CUDA_ATTRIBUTES(ENTRY)};
  require(all.contains(attribute));
  return all.at(attribute);
}

}  // namespace
}  // namespace heddle::cuda

using namespace heddle::cuda;

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call([&] { give(properties, properties_of(device)); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call([&] {
    give(value, std::min<size_t>(attribute_of(properties_of(device), attribute), INT_MAX));
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int capacity, int device) {
  return call([&] {
    const cudaDeviceProp card = properties_of(device);
    require(text != nullptr && capacity > 0);
    *fmt::format_to_n(text, capacity - 1, "0000:{:02X}:{:02X}.0", card.pciBusID, card.pciDeviceID)
         .out = '\0';
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return call([&] {
    require(device != nullptr && text != nullptr);
    unsigned domain = 0, bus = 0, slot = 0, function = 0;
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): a number that overflows names no
    // card
    if (std::sscanf(text, "%x:%x:%x.%x", &domain, &bus, &slot, &function) < 3) {
      domain = 0;
      require(std::sscanf(text, "%x:%x.%x", &bus, &slot, &function) == 3);
    }
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    // Past the last device, card_of() fails as this call should.
    for (int ordinal = 0;; ++ordinal) {
      const heddle::runtime::PciPlace place = card_of(ordinal).pci_place();
      if (domain != 0 || bus != place.bus || slot != place.slot || function != 0) continue;
      *device = ordinal;
      return;
    }
  });
}
