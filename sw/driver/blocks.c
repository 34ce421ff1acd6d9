#include "blocks.h"

#include <stddef.h>

/* The number of blocks that begin at or before `offset`. */
static uint64_t blocks_up_to(const struct heddle_blocks* list, uint64_t offset) {
  uint64_t index = 0;
  for (uint64_t end = list->count; index < end;) {
    const uint64_t middle = (index + end) / 2;
    if (list->items[middle].taken.offset <= offset) {
      index = middle + 1;
    } else {
      end = middle;
    }
  }
  return index;
}

struct heddle_block* heddle_block_before(const struct heddle_blocks* list, uint64_t offset) {
  const uint64_t count = blocks_up_to(list, offset);
  return count ? &list->items[count - 1] : NULL;
}

static bool grow_list(struct heddle_device* device, struct heddle_blocks* list) {
  const uint64_t capacity = 2 * list->capacity + 64;
  struct heddle_block* items = device->bus.allocate(device->bus.context, capacity * sizeof *items);
  if (!items) return false;
  if (list->items) {
    __builtin_memcpy(items, list->items, list->count * sizeof *items);
    device->bus.release(device->bus.context, list->items);
  }
  list->items = items;
  list->capacity = capacity;
  return true;
}

enum heddle_status heddle_insert_block(struct heddle_device* device, struct heddle_blocks* list,
                                       const struct heddle_block* block) {
  if (list->count == list->capacity && !grow_list(device, list)) {
    return heddle_fail(device, HEDDLE_ERROR_HOST_MEMORY, "no host memory to list a buffer");
  }
  const uint64_t index = blocks_up_to(list, block->taken.offset);
  struct heddle_block* place = &list->items[index];
  __builtin_memmove(place + 1, place, (list->count++ - index) * sizeof *place);
  *place = *block;
  return HEDDLE_OK;
}

void heddle_remove_block(struct heddle_blocks* list, struct heddle_block* block) {
  __builtin_memmove(block, block + 1,
                    (size_t)(list->items + --list->count - block) * sizeof *block);
}

/* The room for `block` in front of the `index`th. Only frames may touch each other. */
static struct heddle_extent gap_for(const struct heddle_device* device, uint64_t index,
                                    const struct heddle_block* block) {
  const struct heddle_blocks* list = &device->memory.vram;
  const bool is_buffer = block->view != HEDDLE_FRAMES;
  uint64_t begin = HEDDLE_GUARD_BYTES;
  if (index != 0) {
    const struct heddle_block* before = &list->items[index - 1];
    begin = heddle_round_up(before->taken.offset + before->taken.bytes, HEDDLE_BUFFER_ALIGNMENT);
    if (is_buffer || before->view != HEDDLE_FRAMES) begin += HEDDLE_GUARD_BYTES;
  }
  const struct heddle_block* after = index < list->count ? &list->items[index] : NULL;
  uint64_t end = after ? after->taken.offset : device->limits.vram_bytes;
  if (is_buffer || (after && after->view != HEDDLE_FRAMES)) end -= HEDDLE_GUARD_BYTES;
  return (struct heddle_extent){begin, end > begin ? end - begin : 0};
}

static enum heddle_status no_room(struct heddle_device* device, uint64_t bytes) {
  return heddle_fail(device, HEDDLE_ERROR_DEVICE_MEMORY,
                     "VRAM has no room for %u bytes: %u of its %u are in use", bytes,
                     device->memory.allocated_bytes, device->limits.vram_bytes);
}

/* First fit, so that a program that frees what it allocates touches the same VRAM again. */
enum heddle_status heddle_place_buffer(struct heddle_device* device, struct heddle_block* block) {
  struct heddle_memory* memory = &device->memory;
  uint64_t index = memory->packed_blocks;
  while (index < memory->vram.count && gap_for(device, index, block).bytes == 0) ++index;
  memory->packed_blocks = index;
  for (; index <= memory->vram.count; ++index) {
    const struct heddle_extent gap = gap_for(device, index, block);
    if (gap.bytes < block->taken.bytes) continue;
    block->taken.offset = gap.offset;
    return heddle_insert_block(device, &memory->vram, block);
  }
  return no_room(device, block->taken.bytes);
}

enum heddle_status heddle_place_frames(struct heddle_device* device, struct heddle_block* block) {
  const uint64_t bytes = block->taken.bytes;
  block->view = HEDDLE_FRAMES;
  for (uint64_t index = device->memory.vram.count + 1; index-- != 0;) {
    const struct heddle_extent gap = gap_for(device, index, block);
    if (gap.bytes < bytes) continue;
    block->taken.offset = (gap.offset + gap.bytes - bytes) & -bytes;
    if (block->taken.offset < gap.offset) continue;
    return heddle_insert_block(device, &device->memory.vram, block);
  }
  return no_room(device, bytes);
}

void heddle_vacate(struct heddle_device* device, struct heddle_block* block) {
  struct heddle_memory* memory = &device->memory;
  const uint64_t index = (uint64_t)(block - memory->vram.items);
  if (index < memory->packed_blocks) memory->packed_blocks = index;
  heddle_remove_block(&memory->vram, block);
}

struct heddle_block* heddle_buffer_at(const struct heddle_device* device, uint64_t address) {
  struct heddle_block* block =
      heddle_block_before(&device->memory.vram, HEDDLE_VRAM_OFFSET(address));
  const bool holds = block && block->view != HEDDLE_FRAMES &&
                     address - heddle_address_of(device, block) < block->taken.bytes;
  return holds ? block : NULL;
}
