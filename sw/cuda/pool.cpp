#include "sw/cuda/pool.hpp"

#include <optional>

#include "sw/runtime/device.hpp"
#include "sw/runtime/error.hpp"

namespace heddle::cuda {
namespace {

/// A block of the very size keeps an overrun a fault, so the pool grows this far to have one.
constexpr std::uint64_t vram_per_kept_byte = 16;

std::optional<Allocation> allocate_if_room(runtime::Device& device, std::uint64_t bytes) try {
  return Allocation::in_vram(*runtime::Memory::allocate(device, bytes));
} catch (const runtime::Error& error) {
  if (error.kind() != runtime::Error::Kind::device_memory) throw;
  return std::nullopt;
}

}  // namespace

bool Pool::Block::is_idle() const {
  return std::ranges::all_of(last_uses, &runtime::Command::ended);
}

bool Pool::Block::is_ready_for(const runtime::Queue& queue) const {
  return (stream == queue.options().stream && device_of_stream == &queue.device()) || is_idle();
}

Allocation Pool::take(std::uint64_t bytes, const Turn& turn) {
  const auto ready = std::find_if(kept_.lower_bound(bytes), kept_.end(), [&](const auto& entry) {
    return entry.second.is_ready_for(turn.queue);
  });
  const std::uint64_t most_kept = device_.limits().vram_bytes / vram_per_kept_byte;
  const bool may_grow = reserved.now - used.now < most_kept;
  if (ready != kept_.end() && (ready->first == bytes || !may_grow)) return reuse(ready, bytes);
  if (!may_grow) trim(0);
  if (auto fresh = allocate_if_room(device_, bytes)) return adopt(std::move(*fresh));

  if (ready != kept_.end()) return reuse(ready, bytes);
  const auto busy = kept_.lower_bound(bytes);
  if (busy == kept_.end()) return adopt(allocate_outside(bytes));
  turn.queue.follow(busy->second.last_uses);
  return reuse(busy, bytes);
}

Allocation Pool::reuse(Blocks::iterator block, std::uint64_t bytes) {
  Allocation allocation = std::move(block->second.allocation);
  kept_.erase(block);
  allocation.bytes = bytes;
  used.add(allocation.pooled_bytes);
  return allocation;
}

Allocation Pool::adopt(Allocation allocation) {
  allocation.pooled_bytes = allocation.bytes;
  reserved.add(allocation.bytes);
  used.add(allocation.bytes);
  return allocation;
}

void Pool::give_back(Allocation allocation, const Turn& turn) {
  if (allocation.pooled_bytes == 0) allocation = adopt(std::move(allocation));
  const std::uint64_t bytes = allocation.pooled_bytes;
  used.now -= bytes;
  kept_.emplace(bytes, Block{std::move(allocation), turn.queue.options().stream,
                             &turn.queue.device(), turn.work_so_far()});
}

void Pool::write_off(const Allocation& allocation) {
  used.now -= allocation.pooled_bytes;
  reserved.now -= allocation.pooled_bytes;
}

void Pool::trim(std::uint64_t bytes) {
  for (auto block = kept_.begin(); block != kept_.end() && reserved.now > bytes;) {
    if (block->second.is_idle()) {
      reserved.now -= block->first;
      block = kept_.erase(block);
    } else {
      ++block;
    }
  }
}

Allocation Pool::allocate_outside(std::uint64_t bytes) {
  while (!kept_.empty() && bytes <= device_.limits().vram_bytes) {
    if (auto fresh = allocate_if_room(device_, bytes)) return std::move(*fresh);
    if (std::ranges::none_of(kept_, [](const auto& entry) { return entry.second.is_idle(); })) {
      // A copy, since other threads may come in.
      for (const auto& command : runtime::WaitList(kept_.begin()->second.last_uses))
        command->wait();
    }
    trim(0);
  }
  return Allocation::in_vram(*runtime::Memory::allocate(device_, bytes));
}

}  // namespace heddle::cuda
