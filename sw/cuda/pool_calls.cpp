// Stream-ordered allocation. Each device has its default pool, and no other.
#include "sw/cuda/context.hpp"

namespace heddle::cuda {
namespace {

/// It outlasts a reset, as in CUDA.
cudaMemPool_t handle_of_pool(runtime::Device& device) {
  return reinterpret_cast<cudaMemPool_t>(&device);
}

Pool& find_pool(cudaMemPool_t handle) {
  for (runtime::Device* device : runtime::Device::booted()) {
    if (handle_of_pool(*device) == handle) return Context::of(*device).pool;
  }
  throw Failure{cudaErrorInvalidValue};
}

void allocate_in_order(void** pointer, size_t bytes, Pool& pool, cudaStream_t stream) {
  const Turn turn = turn_in(stream);
  if (bytes != 0) *pointer = AddressSpace::instance().add(pool.take(bytes, turn));
}

std::uint64_t& attribute_of(Pool& pool, cudaMemPoolAttr attribute) {
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return pool.release_threshold;
    case cudaMemPoolAttrReservedMemCurrent:
      return pool.reserved.now;
    case cudaMemPoolAttrReservedMemHigh:
      return pool.reserved.peak;
    case cudaMemPoolAttrUsedMemCurrent:
      return pool.used.now;
    case cudaMemPoolAttrUsedMemHigh:
      return pool.used.peak;
    default:
      throw Failure{cudaErrorInvalidValue};
  }
}

}  // namespace
}  // namespace heddle::cuda

using namespace heddle;
using namespace heddle::cuda;

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call([&] {
    give(pointer, nullptr);
    allocate_in_order(pointer, bytes, Context::of(stream).pool, stream);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call([&] {
    give(pointer, nullptr);
    allocate_in_order(pointer, bytes, find_pool(pool), stream);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  bool is_managed = false;
  const cudaError_t status = call([&] {
    const Turn turn = turn_in(stream);
    if (pointer == nullptr) return;
    AddressSpace& memory = AddressSpace::instance();
    const Allocation* allocation = memory.find(pointer);
    require(allocation != nullptr &&
            allocation->pointer == reinterpret_cast<std::uintptr_t>(pointer));
    is_managed = allocation->kind == Allocation::Kind::managed;
    if (is_managed) return;
    require(allocation->kind == Allocation::Kind::device);
    Context::of(*allocation->device).pool.give_back(*allocation, turn);
    memory.remove(allocation->pointer);
  });
  return is_managed ? cudaFree(pointer) : status;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call([&] { give(pool, handle_of_pool(card_of(device))); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(
      [&] { give(static_cast<std::uint64_t*>(value), attribute_of(find_pool(pool), attribute)); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return call([&] {
    Pool& pool = find_pool(handle);
    require(value != nullptr);
    const std::uint64_t wanted = *static_cast<const std::uint64_t*>(value);
    if (attribute == cudaMemPoolAttrReleaseThreshold) {
      pool.release_threshold = wanted;
      return;
    }
    const bool of_use = attribute == cudaMemPoolAttrUsedMemHigh;
    require(wanted == 0 && (of_use || attribute == cudaMemPoolAttrReservedMemHigh));
    Pool::Gauge& gauge = of_use ? pool.used : pool.reserved;
    gauge.peak = gauge.now;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
  return call([&] { find_pool(pool).trim(bytes); });
}
