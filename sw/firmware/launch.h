/* The work distributor's slots, which launch.c keeps, and what tree.c does with them. */
#pragma once

#include "firmware.h"

/* The slots whose launches are the ring's own, or descend from it. */
uint32_t slots_of(const struct ring* ring);
unsigned free_slots(void);
/* Starts a launch in a free slot, and gives that. */
unsigned slot_start(struct ring* ring, const struct heddle_launch* descriptor);
void slot_release(unsigned slot);
/* Ends the ring's command, and any of its launches that still run. */
void launch_finish(struct ring* ring, enum heddle_outcome outcome);

/* A launch with a runtime block is the root of a tree. Its slots stay taken until tree.c has seen
 * all that their kernels launched. */
void tree_begin(struct ring* ring, unsigned slot);
void tree_signalled(const struct ring* ring);
void tree_launch_ended(const struct ring* ring, unsigned slot);
void tree_forget(const struct ring* ring);
