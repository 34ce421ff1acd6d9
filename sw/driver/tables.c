#include "tables.h"

#include <stddef.h>

#include "blocks.h"

enum { GROUP_TABLES = 32 };
#define GROUP_BYTES (GROUP_TABLES * HEDDLE_PAGE_BYTES)
#define ALL_SPARE UINT32_MAX

/* Tables that lie side by side. */
struct heddle_table_group {
  uint64_t entries[GROUP_TABLES][HEDDLE_TABLE_ENTRIES];
  struct heddle_table tables[GROUP_TABLES];
  struct heddle_table_group* next;
  uint64_t offset;
  uint64_t bus_address;
  uint32_t spare; /* a bit for each */
};

static void drop_group(struct heddle_device* device, struct heddle_table_group* group) {
  if (group->offset)
    heddle_vacate(device, heddle_block_before(&device->memory.vram, group->offset));
  if (group->bus_address) device->bus.unmap(device->bus.context, group->bus_address);
  device->bus.release(device->bus.context, group);
}

static enum heddle_status add_group(struct heddle_device* device) {
  const struct heddle_bus* bus = &device->bus;
  struct heddle_table_group* group = bus->allocate(bus->context, sizeof *group);
  if (group) group->bus_address = bus->map(bus->context, group->entries, GROUP_BYTES);
  struct heddle_block block = {.taken.bytes = GROUP_BYTES};
  const enum heddle_status status =
      group && group->bus_address
          ? heddle_place_frames(device, &block)
          : heddle_fail(device, HEDDLE_ERROR_HOST_MEMORY, "no host memory for page tables");
  if (status != HEDDLE_OK) {
    if (group) drop_group(device, group);
    return status;
  }
  group->offset = block.taken.offset;
  group->spare = ALL_SPARE;
  /* The oldest are used first, so that the others can go again. */
  struct heddle_table_group** last = &device->memory.groups;
  while (*last) last = &(*last)->next;
  *last = group;
  device->memory.spare_tables += GROUP_TABLES;
  return HEDDLE_OK;
}

enum heddle_status heddle_reserve_tables(struct heddle_device* device, uint64_t count) {
  enum heddle_status status = HEDDLE_OK;
  while (status == HEDDLE_OK && device->memory.spare_tables < count) status = add_group(device);
  return status;
}

struct heddle_table* heddle_take_table(struct heddle_device* device, unsigned level) {
  struct heddle_table_group* group = device->memory.groups;
  while (!group->spare) group = group->next;
  const unsigned index = (unsigned)__builtin_ctz(group->spare);
  group->spare &= group->spare - 1;
  --device->memory.spare_tables;

  struct heddle_table* table = &group->tables[index];
  *table = (struct heddle_table){.entries = group->entries[index],
                                 .bus_address = group->bus_address + index * HEDDLE_PAGE_BYTES,
                                 .offset = group->offset + index * HEDDLE_PAGE_BYTES,
                                 .level = (uint16_t)level,
                                 .is_new = true};
  __builtin_memset(table->entries, 0, HEDDLE_PAGE_BYTES);
  return table;
}

static struct heddle_table_group* group_at(const struct heddle_device* device, uint64_t offset) {
  struct heddle_table_group* group = device->memory.groups;
  while (offset - group->offset >= GROUP_BYTES) group = group->next;
  return group;
}

struct heddle_table* heddle_table_of(const struct heddle_device* device, uint64_t entry) {
  const uint64_t offset = HEDDLE_PTE_TARGET(entry);
  return &group_at(device, offset)->tables[offset % GROUP_BYTES / HEDDLE_PAGE_BYTES];
}

void heddle_dirty_entries(struct heddle_device* device, struct heddle_table* table, unsigned begin,
                          unsigned end) {
  if (table->dirty_end == 0) {
    table->next_dirty = device->memory.dirty[table->level];
    device->memory.dirty[table->level] = table;
    table->dirty_begin = (uint16_t)begin;
  }
  if (begin < table->dirty_begin) table->dirty_begin = (uint16_t)begin;
  if (end > table->dirty_end) table->dirty_end = (uint16_t)end;
}

void heddle_recycle_tables(struct heddle_device* device) {
  struct heddle_memory* memory = &device->memory;
  for (; memory->retired; memory->retired = memory->retired->next_retired) {
    struct heddle_table_group* group = group_at(device, memory->retired->offset);
    group->spare |= 1u << (memory->retired - group->tables);
    ++memory->spare_tables;
  }
  struct heddle_table_group** link = &memory->groups;
  while (*link && memory->spare_tables >= GROUP_TABLES + HEDDLE_SPARE_TABLES) {
    struct heddle_table_group* group = *link;
    if (group->spare != ALL_SPARE) {
      link = &group->next;
      continue;
    }
    *link = group->next;
    memory->spare_tables -= GROUP_TABLES;
    drop_group(device, group);
  }
}

void heddle_release_tables(struct heddle_device* device) {
  while (device->memory.groups) {
    struct heddle_table_group* group = device->memory.groups;
    device->memory.groups = group->next;
    drop_group(device, group);
  }
}
