/* What the driver knows of a card's memory. */
#pragma once

#include "paging.h"

struct heddle_extent {
  uint64_t offset;
  uint64_t bytes;
};

/* In place of a view: a block that holds managed pages or page tables. */
enum { HEDDLE_FRAMES = HEDDLE_VIEWS };

struct heddle_block {
  struct heddle_extent taken;
  struct heddle_extent writable; /* the part that kernels may write, from the start of `taken` */
  unsigned view;
  unsigned uses; /* of a peer's buffer: the mappings that have not been undone */
};

/* In order of offset. */
struct heddle_blocks {
  struct heddle_block* items;
  uint64_t count;
  uint64_t capacity;
};

/* The shadow of one page table. */
struct heddle_table {
  uint64_t* entries;
  uint64_t bus_address; /* of `entries` */
  uint64_t offset;      /* of the real one, in VRAM */
  struct heddle_table* next_dirty;
  struct heddle_table* next_retired;
  uint16_t level;
  uint16_t valid_entries;
  uint16_t dirty_begin; /* the entries that the card has yet to get */
  uint16_t dirty_end;
  bool is_new; /* its place in VRAM has yet to be zeroed */
};

struct heddle_memory {
  struct heddle_blocks vram;
  uint64_t packed_blocks; /* there is no room between this many at the start */
  uint64_t allocated_bytes;
  struct heddle_blocks foreign; /* managed memory and peers' buffers, by address */

  struct heddle_table_group* groups;
  uint64_t spare_tables;
  struct heddle_table* root;
  struct heddle_table* dirty[HEDDLE_TABLE_LEVELS];
  struct heddle_table* retired; /* the card may read these until the next commit */
  uint64_t stale_begin;         /* the addresses whose translations it must then forget */
  uint64_t stale_end;
  bool has_large_pages;

  struct heddle_pager pager;
  unsigned paging_depth;
  uint64_t ends_told;
};
