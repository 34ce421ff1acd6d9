/* The card's page tables, which are RISC-V's Sv48, and its page faults. Plain freestanding C. */
#pragma once

#include <stdint.h>

enum {
  HEDDLE_PAGE_SHIFT = 12,
  HEDDLE_TABLE_SHIFT = 9,
  HEDDLE_TABLE_ENTRIES = 1 << HEDDLE_TABLE_SHIFT,
  HEDDLE_TABLE_LEVELS = 4 /* level 0 holds small pages, level 1 large ones, level 3 is the root */
};
#define HEDDLE_LEVEL_SHIFT(level) (HEDDLE_PAGE_SHIFT + HEDDLE_TABLE_SHIFT * (level))
#define HEDDLE_PAGE_BYTES (1ull << HEDDLE_LEVEL_SHIFT(0))
#define HEDDLE_LARGE_PAGE_BYTES (1ull << HEDDLE_LEVEL_SHIFT(1))

/* A valid entry that cannot be read points to a table of the next level, in VRAM. */
#define HEDDLE_PTE_VALID 0x1ull
#define HEDDLE_PTE_READ 0x2ull
#define HEDDLE_PTE_WRITE 0x4ull
#define HEDDLE_PTE_EXECUTE 0x8ull   /* a module's code and constants, which engines may write */
#define HEDDLE_PTE_BUS (1ull << 62) /* Svpbmt's IO: the page lies at a bus address */
#define HEDDLE_PTE_FRAME 0x003FFFFFFFFFFC00ull
#define HEDDLE_PTE_OF(target) ((target) >> 2)
#define HEDDLE_PTE_TARGET(entry) (((entry) & HEDDLE_PTE_FRAME) << 2)

/* A page fault is the address of a small page, with these in its low bits. */
#define HEDDLE_PAGE_FAULT_WRITE 0x1ull /* a store, an atomic or a copy's destination */
#define HEDDLE_PAGE_FAULT_ATOMIC 0x2ull
#define HEDDLE_PAGE_FAULT_ENGINE 0x4ull /* a copy engine waits for it */
#define HEDDLE_PAGE_FAULT_PAGE(fault) ((fault) & ~(HEDDLE_PAGE_BYTES - 1))
#define HEDDLE_MAX_PAGE_FAULTS 512u /* in a batch */
