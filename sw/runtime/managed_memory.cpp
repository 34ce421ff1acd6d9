#include "sw/runtime/managed_memory.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>
#include <vector>

#include "sw/runtime/device.hpp"
#include "sw/runtime/error.hpp"
#include "sw/runtime/host_faults.hpp"
#include "sw/runtime/lock.hpp"
#include "sw/runtime/platform.hpp"
#include "sw/runtime/polling_host.hpp"

namespace heddle::runtime {
namespace {

std::atomic<ManagedMemory*> managed_memory;
/// Between the two halves of this thread's fork().
thread_local std::span<std::byte> childs_copy;

/// Past this many allocations, small ones lie closer together, so that fewer bytes migrate.
constexpr std::size_t widely_spaced_allocations = 256;

std::uint64_t next_multiple(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

/// The program's stack for signals may be a few kilobytes, which is too little for the driver.
template <class Work>
void run_on_full_stack(const Work& work) {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_ONSTACK) == 0) return work();
  std::thread(work).join();
}

}  // namespace

ManagedMemory& ManagedMemory::instance() {
  static auto* const memory = managed_memory = new ManagedMemory;
  return *memory;
}

ManagedMemory* ManagedMemory::existing() { return managed_memory; }

ManagedMemory::ManagedMemory() {
  struct sysinfo host{};
  sysinfo(&host);
  room_ = (std::uint64_t{host.totalram} + host.totalswap) * host.mem_unit;
  std::vector<heddle_device*> devices;
  std::vector<heddle_paging> paging;
  for (unsigned card = 0; card < Device::count(); ++card) {
    devices.push_back(Device::at(card).driver());
    paging.push_back(process_platform().paging(card));
    room_ += Device::at(card).limits().vram_bytes;
  }
  const heddle_managed_host own = hooks();
  space_ = heddle_managed_create(devices.data(), paging.data(), devices.size(), &own);
  if (space_ == nullptr) check(HEDDLE_ERROR_HOST_MEMORY, "set up managed memory");
  // A load just below the first allocation is as harmless as one beside any other.
  free_.give(HEDDLE_MANAGED_BASE + HEDDLE_BLOCK_BYTES,
             ManagedPages::most_bytes - HEDDLE_CHUNK_BYTES);

  catch_host_faults(serve_fault);
  watch_for_polling();
  pthread_atfork(
      copy_for_child,
      [] {
        if (!childs_copy.empty()) munmap(childs_copy.data(), childs_copy.size());
      },
      [] {
        managed_memory = nullptr;
        if (childs_copy.empty()) return;
        mremap(childs_copy.data(), childs_copy.size(), childs_copy.size(),
               MREMAP_MAYMOVE | MREMAP_FIXED, HEDDLE_MANAGED_BASE);
      });
}

heddle_managed_host ManagedMemory::hooks() {
  return {.context = this,
          .memory = ManagedPages::driver_view(),
          .protect =
              [](void* self, std::uint64_t address, std::uint64_t bytes, heddle_access access) {
                static_cast<ManagedMemory*>(self)->protect(address, bytes, access);
              },
          .discard =
              [](void* self, std::uint64_t address, std::uint64_t bytes) {
                static_cast<ManagedMemory*>(self)->pages_.discard(address, bytes);
              },
          .touched =
              [](void* self, std::uint64_t address) {
                return static_cast<ManagedMemory*>(self)->pages_.touched(address);
              },
          .recover =
              [](void* /*self*/, heddle_device* device) {
                warn("resetting the card, which ends the commands that it had");
                heddle_reset(device);
              }};
}

void ManagedMemory::protect(std::uint64_t address, std::uint64_t bytes, heddle_access access) {
  if (access != HEDDLE_ACCESS_WRITE) catch_host_faults(serve_fault);
  if (pages_.is_fragmented()) {
    // What the host is due comes back fault by fault, in no simulated time.
    std::uint64_t start = HEDDLE_MANAGED_BASE;
    const auto close_up_to = [&](std::uint64_t end) {
      if (end > start) pages_.protect(start, end - start, HEDDLE_ACCESS_NONE);
    };
    for (const auto& [first, size] : held_) {
      close_up_to(first - first % HEDDLE_BLOCK_BYTES);
      start = std::max(start, next_multiple(first + size, HEDDLE_BLOCK_BYTES));
    }
    close_up_to(HEDDLE_MANAGED_BASE + program_view().size());
  }
  pages_.protect(address, bytes, access);
}

std::uint64_t ManagedMemory::allocate(std::uint64_t bytes, std::uint64_t alignment) {
  const auto refusal = [&] {
    return Error(Error::Kind::host_memory,
                 fmt::format("cannot allocate {} bytes of managed memory, with {} left on the host "
                             "and the cards",
                             bytes, room_));
  };
  if (bytes > room_) throw refusal();
  const std::uint64_t padded = bytes + Device::any().padding();
  const bool is_small = padded < HEDDLE_BLOCK_BYTES;
  const bool is_packed = ranges_.size() >= widely_spaced_allocations && padded < HEDDLE_GUARD_BYTES;
  const std::uint64_t unit = is_small ? +HEDDLE_BUFFER_ALIGNMENT : +HEDDLE_BLOCK_BYTES;
  const Range range{padded, next_multiple(padded + (is_packed ? unit : +HEDDLE_GUARD_BYTES), unit)};
  const auto address =
      free_.take(range.reserved,
                 std::max(alignment, padded >= HEDDLE_CHUNK_BYTES ? HEDDLE_CHUNK_BYTES : unit));
  if (!address) throw refusal();

  try {
    const std::uint64_t reach =
        next_multiple(*address + range.reserved - HEDDLE_MANAGED_BASE, HEDDLE_CHUNK_BYTES);
    pages_.grow(reach);
    check(heddle_managed_grow(space_, reach), "enlarge managed memory");
    check(heddle_managed_allocate(space_, *address, range.bytes), "allocate managed memory");
  } catch (const Error&) {
    free_.give(*address, range.reserved);
    throw;
  }
  ranges_.emplace(*address, range);
  room_ -= std::min(room_, range.bytes);
  return *address;
}

void ManagedMemory::free(std::uint64_t address) {
  const Range range = ranges_.extract(address).mapped();
  room_ += range.bytes;
  // Bytes that could not be cleared must not reach another allocation.
  if (heddle_managed_free(space_, address, range.bytes) == HEDDLE_OK) {
    free_.give(address, range.reserved);
  }
}

std::span<std::byte> ManagedMemory::hold(const void* pointer, std::uint64_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const std::uint64_t offset = address - HEDDLE_MANAGED_BASE;
  if (bytes == 0 || offset >= program_view().size()) return {};
  const std::span range =
      program_view().subspan(offset, std::min(bytes, program_view().size() - offset));
  held_.emplace(address, range.size());
  heddle_managed_hold(space_, address, range.size());
  return range;
}

void ManagedMemory::release(std::span<std::byte> range) {
  const auto address = reinterpret_cast<std::uintptr_t>(range.data());
  heddle_managed_release(space_, address, range.size());
  held_.erase(std::find_if(held_.lower_bound(address), held_.end(),
                           [&](const auto& each) { return each.second == range.size(); }));
}

bool ManagedMemory::serve_fault(std::uint64_t address, bool writes) {
  ManagedMemory* const memory = existing();
  if (memory == nullptr) return false;
  std::optional<Lock> lock;
  if (!Lock::is_held()) lock.emplace();

  heddle_status status = HEDDLE_OK;
  run_on_full_stack([&] {
    status = heddle_managed_touch(memory->space_, address,
                                  writes ? HEDDLE_ACCESS_WRITE : HEDDLE_ACCESS_READ);
  });
  if (status != HEDDLE_OK && status != HEDDLE_ERROR_INVALID) {
    warn(fmt::format("cannot bring managed memory to the host: {}", heddle_status_text(status)));
  }
  // If nothing has changed since the same fault, the program has jumped there or protected it.
  thread_local std::pair<std::uint64_t, std::uint64_t> last;
  const std::pair now(address, memory->pages_.changes());
  return status == HEDDLE_OK && std::exchange(last, now) != now;
}

void ManagedMemory::copy_for_child() {
  childs_copy = {};
  ManagedMemory* const memory = existing();
  if (memory == nullptr || Lock::is_held()) return;
  const Lock lock;
  const std::span view = memory->program_view();
  if (view.empty()) return;
  const std::span held = memory->hold(view.data(), view.size());
  if (void* const copy = memory->pages_.snapshot()) {
    childs_copy = {static_cast<std::byte*>(copy), view.size()};
  }
  memory->release(held);
}

}  // namespace heddle::runtime
