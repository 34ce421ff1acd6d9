#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "sw/runtime/queue.hpp"

namespace heddle::cuda {

/// Managed memory: a buffer in VRAM, and host pages at the same address, so that a pointer means
/// the same on both sides. A third copy tells which side has changed a byte since they last agreed.
class Managed {
 public:
  Managed(runtime::Device& device, std::size_t bytes);
  ~Managed();
  Managed(const Managed&) = delete;
  Managed& operator=(const Managed&) = delete;

  std::uint64_t address() const { return device_->address(); }
  bool changed_by_host() const;
  /// Copies the span of the host's changes to the card, which must have none of its own.
  void push();
  /// Takes the card's changes, and keeps the host's.
  void pull();

 private:
  std::span<std::byte> host() const;

  runtime::Queue& queue_;
  std::shared_ptr<runtime::Memory> device_;
  std::span<std::byte> pages_;
  std::vector<std::byte> agreed_;
};

/// Call it before queueing a command that may touch managed memory.
void lend_managed_memory();
/// Call it when the program has learnt that some work has ended.
void take_back_managed_memory();

}  // namespace heddle::cuda
