/* Ordered lists of blocks, and their places in VRAM. */
#pragma once

#include "state.h"

/* The last block that begins at or before `offset`; null if there is none. */
struct heddle_block* heddle_block_before(const struct heddle_blocks* list, uint64_t offset);
enum heddle_status heddle_insert_block(struct heddle_device* device, struct heddle_blocks* list,
                                       const struct heddle_block* block);
void heddle_remove_block(struct heddle_blocks* list, struct heddle_block* block);

/* These find room for `block->taken.bytes`, set its offset and list it. Buffers fill VRAM from the
 * bottom and frames from the top, so that a buffer's place does not depend on paging. */
enum heddle_status heddle_place_buffer(struct heddle_device* device, struct heddle_block* block);
enum heddle_status heddle_place_frames(struct heddle_device* device, struct heddle_block* block);
void heddle_vacate(struct heddle_device* device, struct heddle_block* block);

/* The buffer that holds `address`; null if there is none. */
struct heddle_block* heddle_buffer_at(const struct heddle_device* device, uint64_t address);
static inline uint64_t heddle_address_of(const struct heddle_device* device,
                                         const struct heddle_block* buffer) {
  return HEDDLE_VRAM_BASE + buffer->view * HEDDLE_VIEW_BYTES + device->card * HEDDLE_CARD_BYTES +
         buffer->taken.offset;
}
