#include "sw/runtime/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "sw/runtime/device.hpp"
#include "sw/runtime/error.hpp"
#include "sw/runtime/polling_host.hpp"

namespace heddle::runtime {
namespace {

std::set<const Memory*>& pollable_memory() {
  static auto* const all = new std::set<const Memory*>;
  return *all;
}

/// Kernels see these addresses, so they are the same in every run. They are reused late and lie
/// apart, so that a stale or stray pointer faults.
void* place_for_pages(std::uint64_t bytes) {
  constexpr std::uint64_t first = 2 * HEDDLE_IN_PLACE_BASE;
  constexpr std::uint64_t step = 1 << 20;
  static std::uint64_t used = 0;
  const std::uint64_t place = first + used;
  used = (used + (bytes / step + 2) * step) % first;
  return reinterpret_cast<void*>(place);
}

}  // namespace

Region Region::after(std::uint64_t bytes) const {
  Region later = *this;
  later.address += bytes;
  if (host != nullptr) later.host += bytes;
  return later;
}

std::shared_ptr<Memory> Memory::allocate(Device& device, std::uint64_t bytes, heddle_view view) {
  std::shared_ptr<Memory> memory(new Memory(bytes));
  std::uint64_t address = 0;
  const std::uint64_t padded = std::max(bytes, bytes + device.padding());  // The sum may wrap.
  heddle_status status = HEDDLE_OK;
  do {
    status = heddle_allocate_in(device.driver(), view, padded, &address);
  } while (status == HEDDLE_ERROR_DEVICE_MEMORY && device.runtime_block().trim());
  if (status != HEDDLE_OK) {
    check(status, fmt::format("allocate {} bytes, with {} of the card's {} in use", bytes,
                              heddle_allocated_bytes(device.driver()), device.limits().vram_bytes));
  }
  memory->address_ = address;
  return memory;
}

std::shared_ptr<Memory> Memory::allocate_pinned(std::uint64_t bytes, Use use) {
  std::shared_ptr<Memory> memory(new Memory(bytes));
  void* pages = mmap(place_for_pages(bytes), bytes, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    throw Error(Error::Kind::host_memory,
                fmt::format("cannot allocate {} bytes of host memory", bytes));
  }
  memory->host_ = static_cast<std::byte*>(pages);
  memory->owns_host_ = true;
  memory->pin_host(use);
  return memory;
}

std::shared_ptr<Memory> Memory::pin(const void* host, std::uint64_t bytes, Use use) {
  std::shared_ptr<Memory> memory(new Memory(bytes));
  memory->host_ = static_cast<std::byte*>(const_cast<void*>(host));
  memory->pin_host(use);
  return memory;
}

const std::set<const Memory*>& Memory::pollable() { return pollable_memory(); }

void Memory::pin_host(Use use) {
  const auto pin = use == Use::kernels ? heddle_pin_in_place : heddle_pin;
  check(pin(Device::any().driver(), host_, bytes_, &address_), "pin host memory");
  use_ = use;
  if (use == Use::one_copy) return;
  pollable_memory().insert(this);
  watch_for_polling();
}

Region Memory::at(std::uint64_t offset) const {
  return Region{.address = address_, .owner = shared_from_this(), .host = host_}.after(offset);
}

Memory::~Memory() {
  pollable_memory().erase(this);
  if (const Device* device = Device::holding(address_)) {
    heddle_free(device->driver(), address_);
  } else if (address_ != 0) {
    heddle_unpin(Device::any().driver(), address_);
  }
  if (owns_host_) munmap(host_, bytes_);
}

}  // namespace heddle::runtime
