/* The firmware's notes on nested launches. There may be a million, so they lie in VRAM, and the
 * latest in SRAM too. */
#pragma once

#include "card.h"
#include "heddle/device/runtime.h"

/* Launches are named by their record's index plus one, so that 0 is none. */
struct links {
  uint32_t parent;
  uint32_t successor;  /* the next in its stream, which starts once this one is complete */
  uint32_t next_ready; /* in the list of those that wait only for a slot */
  uint32_t unfinished; /* its own kernel, and its children that are not complete */
  uint32_t first_tail;
  uint32_t tails;
  uint32_t depth;
  uint32_t siblings_end; /* the tickets that had been taken when it was found */
};
_Static_assert(sizeof(struct links) == HEDDLE_LAUNCH_LINK_BYTES, "the host makes room for them");

/* Both give false if VRAM refused. */
bool links_load(uint64_t address, struct links* links);
bool links_save(uint64_t address, const struct links* links);
/* Those in the range are no longer needed, and must not be written back. */
void links_drop(uint64_t address, uint64_t count);
