#include "bounds.h"

#include "blocks.h"
#include "rings.h"

enum heddle_status heddle_send_bounds(struct heddle_device* device, enum heddle_opcode opcode,
                                      uint64_t address, const struct heddle_block* block) {
  if (block->writable.bytes == 0) return device->health;
  const struct heddle_command command = {
      .opcode = opcode, .buffer = {address + block->writable.offset, block->writable.bytes}};
  return heddle_execute(device, &command);
}

enum heddle_status heddle_add_foreign(struct heddle_device* device,
                                      const struct heddle_block* block) {
  struct heddle_blocks* list = &device->memory.foreign;
  const uint64_t address = block->taken.offset;
  enum heddle_status status = heddle_insert_block(device, list, block);
  if (status != HEDDLE_OK) return status;
  status = heddle_send_bounds(device, HEDDLE_COMMAND_ADD_BUFFER, address, block);
  if (status != HEDDLE_OK) heddle_remove_block(list, heddle_block_before(list, address));
  return status;
}

enum heddle_status heddle_add_bounds(struct heddle_device* device, uint64_t address,
                                     uint64_t bytes) {
  const struct heddle_block block = {.taken = {address, bytes}, .writable = {0, bytes}};
  return heddle_add_foreign(device, &block);
}

enum heddle_status heddle_remove_bounds(struct heddle_device* device, uint64_t address) {
  struct heddle_block* place = heddle_block_before(&device->memory.foreign, address);
  if (!place || place->taken.offset != address) {
    return heddle_fail(device, HEDDLE_ERROR_INVALID, "no buffer begins at %x", address);
  }
  const struct heddle_block block = *place;
  heddle_remove_block(&device->memory.foreign, place);
  return heddle_send_bounds(device, HEDDLE_COMMAND_REMOVE_BUFFER, address, &block);
}

enum heddle_status heddle_restore_bounds(struct heddle_device* device) {
  const struct heddle_memory* memory = &device->memory;
  enum heddle_status status = HEDDLE_OK;
  for (uint64_t index = 0; index < memory->vram.count && status == HEDDLE_OK; ++index) {
    const struct heddle_block* block = &memory->vram.items[index];
    status = heddle_send_bounds(device, HEDDLE_COMMAND_ADD_BUFFER, heddle_address_of(device, block),
                                block);
  }
  for (uint64_t index = 0; index < memory->foreign.count && status == HEDDLE_OK; ++index) {
    const struct heddle_block* block = &memory->foreign.items[index];
    status = heddle_send_bounds(device, HEDDLE_COMMAND_ADD_BUFFER, block->taken.offset, block);
  }
  return status;
}
