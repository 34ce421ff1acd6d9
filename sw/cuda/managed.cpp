#include "sw/cuda/managed.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <list>

#include "sw/cuda/context.hpp"
#include "sw/runtime/error.hpp"
#include "sw/runtime/queue.hpp"

namespace heddle::cuda {

using runtime::Queue;

namespace {

std::list<Managed*>& managed_ranges() {
  static auto* const all = new std::list<Managed*>;
  return *all;
}

bool managed_memory_lent = false;

}  // namespace

Managed::Managed(runtime::Device& device, std::size_t bytes)
    : queue_(Queue::immediate(device)),
      device_(runtime::Memory::allocate(device, bytes)),
      agreed_(bytes) {
  // The guard gaps between buffers keep two of them from sharing a page.
  const std::uint64_t start = address() - address() % sysconf(_SC_PAGESIZE);
  const std::span pages(reinterpret_cast<std::byte*>(start), address() + bytes - start);
  if (mmap(pages.data(), pages.size(), PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED) {
    throw runtime::Error(runtime::Error::Kind::host_memory,
                         fmt::format("managed memory needs the host's addresses from {:#x}, which "
                                     "are taken (AddressSanitizer reserves them)",
                                     start));
  }
  pages_ = pages;
  const std::byte zero{};
  queue_.fill(device_->at(), bytes, {&zero, 1})->wait_exclusively();
  managed_ranges().push_back(this);
}

Managed::~Managed() {
  managed_ranges().remove(this);
  munmap(pages_.data(), pages_.size());
}

std::span<std::byte> Managed::host() const { return pages_.last(agreed_.size()); }

bool Managed::changed_by_host() const {
  return std::memcmp(host().data(), agreed_.data(), agreed_.size()) != 0;
}

void Managed::push() {
  if (!changed_by_host()) return;
  const auto current = host();
  const auto first = std::ranges::mismatch(current, agreed_).in1;
  const auto last = std::mismatch(current.rbegin(), current.rend(), agreed_.rbegin()).first.base();
  const std::size_t offset = first - current.begin();
  std::copy(first, last, agreed_.begin() + offset);
  queue_.write(device_->at(offset), &agreed_[offset], last - first)->wait_exclusively();
}

void Managed::pull() {
  std::vector<std::byte> fresh(agreed_.size());
  queue_.read(fresh.data(), device_->at(), fresh.size())->wait_exclusively();
  const auto current = host();
  for (std::size_t index = 0; index < fresh.size(); ++index) {
    if (fresh[index] != agreed_[index]) current[index] = fresh[index];
  }
  agreed_ = std::move(fresh);
}

void lend_managed_memory() {
  if (managed_ranges().empty()) return;
  if (std::ranges::any_of(managed_ranges(), &Managed::changed_by_host)) {
    if (managed_memory_lent) {
      for (const auto& command : Context::unfinished_on(runtime::Cards().set())) {
        command->wait_exclusively();
      }
      take_back_managed_memory();
    }
    for (Managed* range : managed_ranges()) range->push();
  }
  managed_memory_lent = true;
}

void take_back_managed_memory() {
  if (!managed_memory_lent) return;
  managed_memory_lent = !Context::unfinished_on(runtime::Cards().set()).empty();
  for (Managed* range : managed_ranges()) range->pull();
}

}  // namespace heddle::cuda

using namespace heddle::cuda;

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call([&] {
    give(pointer, nullptr);
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    Context& context = Context::current();
    if (bytes == 0) return;
    const auto range = std::make_shared<Managed>(context.device, bytes);
    *pointer = AddressSpace::instance().add({Allocation::Kind::managed,
                                             range->address(),
                                             bytes,
                                             {range->address(), range},
                                             &context.device});
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                 cudaStream_t stream) {
  return call([&] {
    turn_in(stream);
    const Allocation* allocation = AddressSpace::instance().find(pointer);
    require(allocation != nullptr && allocation->kind == Allocation::Kind::managed);
    allocation->region(pointer, bytes);
    // Memory comes back to the host at the next wait in any case.
    if (device == cudaCpuDeviceId) return;
    card_of(device);
    lend_managed_memory();
  });
}
