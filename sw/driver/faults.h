/* The driver's side of page faults, beyond paging.h. */
#pragma once

#include "state.h"

/* Serves the batch that the firmware has sent, unless there is none or paging is under way. Returns
 * whether it did, and so has waited and collected fences. */
bool heddle_serve_faults(struct heddle_device* device);
/* Whether the pager has given back VRAM for a buffer of this size. */
bool heddle_ask_for_room(struct heddle_device* device, uint64_t bytes);
void heddle_tell_pager_of_ends(struct heddle_device* device);
