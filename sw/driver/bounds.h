/* The card's table of what kernels may write. */
#pragma once

#include "state.h"

/* `opcode` adds or removes the writable part of a block that begins at `address`. */
enum heddle_status heddle_send_bounds(struct heddle_device* device, enum heddle_opcode opcode,
                                      uint64_t address, const struct heddle_block* block);
/* Lists a block that is not in the card's own VRAM, by address, and adds its bounds. */
enum heddle_status heddle_add_foreign(struct heddle_device* device,
                                      const struct heddle_block* block);
/* Tells freshly booted firmware of them all. */
enum heddle_status heddle_restore_bounds(struct heddle_device* device);
