#include "sw/tools/debug/common_memory.hpp"

#include <algorithm>

#include "heddle/abi/abi.h"
#include "heddle/card/card.hpp"
#include "models/cpu/core.hpp"

namespace heddle::gdb {

bool access_as(MachineCore& core, Direction direction, std::uint64_t address,
               std::span<std::byte> bytes) {
  return direction == Direction::read ? core.peek(address, bytes) : core.poke(address, bytes);
}

bool CommonMemory::access(Direction direction, std::uint64_t address,
                          std::span<std::byte> bytes) const {
  if (address < HEDDLE_ARGUMENT_BASE)
    return access_as(own.control_core(), direction, address, bytes);
  if (address < HEDDLE_STACK_TOP) return false;
  if (address < HEDDLE_VRAM_BASE) {
    return host != nullptr && access_as(*host, direction, address, bytes);
  }
  const auto reaches = [&](Card* card) {
    return card->debug_access(
        direction == Direction::read ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND, address,
        bytes);
  };
  return reaches(&own) || std::ranges::any_of(cards, reaches);
}

}  // namespace heddle::gdb
