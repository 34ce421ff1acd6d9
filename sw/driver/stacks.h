#pragma once

#include "state.h"

/* The stacks for the launch that `queue` is about to get; 0 if it needs none. */
enum heddle_status heddle_take_stacks(struct heddle_device* device, unsigned queue,
                                      uint32_t stack_bytes, uint64_t* address);
/* After a reset, no launch uses any. */
void heddle_release_stacks(struct heddle_device* device);
