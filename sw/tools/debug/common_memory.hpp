#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sw/tools/debug/target.hpp"

namespace heddle {
class Card;
class MachineCore;
}  // namespace heddle

namespace heddle::gdb {

/// GDB has one address space for all threads. The programs lie apart in it, so any thread can show
/// the code and globals of all: VRAM and host memory as kernels see them, and the cores' memories.
struct CommonMemory {
  Card& own;  ///< whose control core and managed pages are seen first
  const std::vector<Card*>& cards;
  MachineCore* host;  ///< null if the host is not simulated

  bool access(Direction direction, std::uint64_t address, std::span<std::byte> bytes) const;
};

/// Through the core's own bus.
bool access_as(MachineCore& core, Direction direction, std::uint64_t address,
               std::span<std::byte> bytes);

}  // namespace heddle::gdb
