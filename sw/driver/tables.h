/* The stock of page tables: each has a place in VRAM, and a shadow in host memory. */
#pragma once

#include "state.h"

/* Enough for any change within two large pages. */
enum { HEDDLE_SPARE_TABLES = 2 * HEDDLE_TABLE_LEVELS };

/* Sees to it that this many can be taken. */
enum heddle_status heddle_reserve_tables(struct heddle_device* device, uint64_t count);
/* An empty one. The card gets it with the first of its entries that are dirty. */
struct heddle_table* heddle_take_table(struct heddle_device* device, unsigned level);
/* The one that an entry points to. */
struct heddle_table* heddle_table_of(const struct heddle_device* device, uint64_t entry);
void heddle_dirty_entries(struct heddle_device* device, struct heddle_table* table, unsigned begin,
                          unsigned end);
/* Frees the retired ones, and gives back VRAM that is no longer needed. */
void heddle_recycle_tables(struct heddle_device* device);
void heddle_release_tables(struct heddle_device* device);
