#include "sw/tools/debug/common_memory.hpp"

#include "heddle/abi/abi.h"
#include "heddle/card/card.hpp"
#include "models/control/control_block.hpp"
#include "models/cpu/core.hpp"
#include "models/support/plain_payload.hpp"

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
  const bool on_host = HEDDLE_IS_HOST(address);
  if (!on_host && !HEDDLE_IS_VRAM(address)) return false;
  PlainPayload payload(
      direction == Direction::read ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND,
      on_host ? HEDDLE_BUS_ADDRESS(address) : HEDDLE_VRAM_OFFSET(address), bytes.data(),
      bytes.size());
  ControlBlock& control =
      (on_host ? own : *cards[HEDDLE_CARD_OF(address) % cards.size()]).control();
  return (on_host ? control.dma : control.vram)->transport_dbg(payload) == bytes.size();
}

}  // namespace heddle::gdb
