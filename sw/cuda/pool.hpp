#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "sw/cuda/address_space.hpp"
#include "sw/cuda/streams.hpp"

namespace heddle::cuda {

/// A device's stream-ordered allocator. It keeps each block that is freed in a stream, for that
/// stream at once, and for others once the work before the free has ended.
class Pool {
 public:
  /// Bytes, and the most that they have been.
  struct Gauge {
    std::uint64_t now = 0;
    std::uint64_t peak = 0;

    void add(std::uint64_t bytes) { peak = std::max(peak, now += bytes); }
  };

  explicit Pool(runtime::Device& device) : device_(device) {}

  /// Waits only if VRAM is full and no block is large enough.
  Allocation take(std::uint64_t bytes, const Turn& turn);
  /// Takes any of the device's buffers, whether it came from here or not.
  void give_back(Allocation allocation, const Turn& turn);
  /// The same for one that nothing uses any more, and that the caller frees.
  void write_off(const Allocation& allocation);
  /// Frees blocks that nothing uses, until it has no more than `bytes` in all.
  void trim(std::uint64_t bytes);
  /// A buffer that is not the pool's. If VRAM is full, the pool waits for its blocks and frees
  /// them.
  Allocation allocate_outside(std::uint64_t bytes);

  /// What it may keep when the program waits.
  std::uint64_t release_threshold = 0;
  Gauge reserved, used;

 private:
  struct Block {
    Allocation allocation;
    std::uint32_t stream;
    const runtime::Device* device_of_stream;
    runtime::WaitList last_uses;

    bool is_idle() const;
    bool is_ready_for(const runtime::Queue& queue) const;
  };
  using Blocks = std::multimap<std::uint64_t, Block>;

  Allocation reuse(Blocks::iterator block, std::uint64_t bytes);
  Allocation adopt(Allocation allocation);

  runtime::Device& device_;
  /// By size.
  Blocks kept_;
};

}  // namespace heddle::cuda
