/* Changes to the shadow of the page tables, and their way to the card. */
#include "pages.h"

#include <stddef.h>

#include "blocks.h"
#include "rings.h"
#include "tables.h"

enum { ROOT_LEVEL = HEDDLE_TABLE_LEVELS - 1 };

struct page_change {
  uint64_t flags;    /* 0 unmaps */
  uint64_t distance; /* from an address to its target */
};

static uint64_t span_of(unsigned level) { return 1ull << HEDDLE_LEVEL_SHIFT(level); }

static bool points_to_table(uint64_t entry) { return entry && !(entry & HEDDLE_PTE_READ); }

/* Calls `visit` for a table and all below it. */
static void visit_tables(struct heddle_device* device, struct heddle_table* table,
                         void (*visit)(struct heddle_device*, struct heddle_table*)) {
  visit(device, table);
  for (unsigned index = 0; table->level != 0 && index < HEDDLE_TABLE_ENTRIES; ++index) {
    const uint64_t entry = table->entries[index];
    if (points_to_table(entry)) visit_tables(device, heddle_table_of(device, entry), visit);
  }
}

static void retire_table(struct heddle_device* device, struct heddle_table* table) {
  table->next_retired = device->memory.retired;
  device->memory.retired = table;
}

static void dirty_table(struct heddle_device* device, struct heddle_table* table) {
  heddle_dirty_entries(device, table, 0, HEDDLE_TABLE_ENTRIES);
}

static unsigned index_in(const struct heddle_table* table, uint64_t address) {
  return (unsigned)(address >> HEDDLE_LEVEL_SHIFT(table->level)) % HEDDLE_TABLE_ENTRIES;
}

/* `start` is the first address that the entry covers. */
static void set_entry(struct heddle_device* device, struct heddle_table* table, uint64_t start,
                      uint64_t entry) {
  const unsigned index = index_in(table, start);
  const uint64_t old = table->entries[index];
  if (old == entry) return;
  table->entries[index] = entry;
  table->valid_entries = (uint16_t)(table->valid_entries + (entry != 0) - (old != 0));
  heddle_dirty_entries(device, table, index, index + 1);
  /* The card remembers no missing page, but for those of its own, where stray loads read zeros. */
  if (!old && !(HEDDLE_IS_VRAM(start) && entry & HEDDLE_PTE_READ)) return;

  struct heddle_memory* memory = &device->memory;
  const uint64_t end = start + span_of(table->level);
  if (!memory->stale_end || start < memory->stale_begin) memory->stale_begin = start;
  if (end > memory->stale_end) memory->stale_end = end;
  if (points_to_table(old)) visit_tables(device, heddle_table_of(device, old), retire_table);
}

/* The table below an entry. A large page that stands there becomes small ones. */
static struct heddle_table* table_below(struct heddle_device* device, struct heddle_table* table,
                                        uint64_t start) {
  const uint64_t entry = table->entries[index_in(table, start)];
  if (points_to_table(entry)) return heddle_table_of(device, entry);
  struct heddle_table* below = heddle_take_table(device, table->level - 1u);
  for (; entry && below->valid_entries < HEDDLE_TABLE_ENTRIES; ++below->valid_entries) {
    below->entries[below->valid_entries] =
        entry + HEDDLE_PTE_OF(below->valid_entries * HEDDLE_PAGE_BYTES);
  }
  if (entry) dirty_table(device, below);
  set_entry(device, table, start, HEDDLE_PTE_OF(below->offset) | HEDDLE_PTE_VALID);
  return below;
}

static bool allows_large_pages(const struct heddle_device* device, struct page_change change) {
  return !change.flags ||
         (device->memory.has_large_pages && change.distance % HEDDLE_LARGE_PAGE_BYTES == 0);
}

static void change_table(struct heddle_device* device, struct heddle_table* table, uint64_t address,
                         uint64_t end, struct page_change change) {
  const uint64_t span = span_of(table->level);
  const bool takes_leaves = table->level == 0 || !change.flags ||
                            (table->level == 1 && allows_large_pages(device, change));
  for (uint64_t start = address & -span; start < end; address = start += span) {
    const uint64_t stop = end < start + span ? end : start + span;
    if (takes_leaves && stop - address == span) {
      set_entry(device, table, start,
                change.flags ? HEDDLE_PTE_OF(start + change.distance) | change.flags : 0);
    } else if (change.flags || table->entries[index_in(table, start)]) {
      struct heddle_table* below = table_below(device, table, start);
      change_table(device, below, address, stop, change);
      if (below->valid_entries == 0) set_entry(device, table, start, 0);
    }
  }
}

/* The tables that change_table() would take. `table` is null where there is none yet. */
static uint64_t tables_needed(const struct heddle_device* device, const struct heddle_table* table,
                              unsigned level, uint64_t address, uint64_t end,
                              struct page_change change) {
  const uint64_t span = span_of(level);
  const bool takes_leaves = !change.flags || (level == 1 && allows_large_pages(device, change));
  uint64_t count = 0;
  for (uint64_t start = address & -span; start < end; address = start += span) {
    const uint64_t stop = end < start + span ? end : start + span;
    const uint64_t entry = table ? table->entries[index_in(table, start)] : 0;
    if ((takes_leaves && stop - address == span) || !(change.flags || entry)) continue;
    const bool exists = points_to_table(entry);
    count += !exists;
    if (level == 1) continue;
    count += tables_needed(device, exists ? heddle_table_of(device, entry) : NULL, level - 1,
                           address, stop, change);
  }
  return count;
}

static enum heddle_status change_pages(struct heddle_device* device, uint64_t address,
                                       uint64_t bytes, struct page_change change) {
  struct heddle_table* root = device->memory.root;
  if (!root) return heddle_fail(device, HEDDLE_ERROR_NO_DEVICE, "the card was never started");
  if (bytes == 0) return HEDDLE_OK;
  const uint64_t end = address + bytes;
  const enum heddle_status status =
      heddle_reserve_tables(device, tables_needed(device, root, ROOT_LEVEL, address, end, change));
  if (status == HEDDLE_OK) change_table(device, root, address, end, change);
  return status;
}

enum heddle_status heddle_map_pages(struct heddle_device* device, uint64_t address, uint64_t bytes,
                                    uint64_t target, uint64_t flags) {
  const struct page_change change = {flags | HEDDLE_PTE_VALID | HEDDLE_PTE_READ, target - address};
  return change_pages(device, address, bytes, change);
}

enum heddle_status heddle_unmap_pages(struct heddle_device* device, uint64_t address,
                                      uint64_t bytes) {
  return change_pages(device, address, bytes, (struct page_change){0});
}

/* Puts the first dirty tables into a command, and says whether any are left. The lowest levels come
 * first, since the card goes on walking: no entry may point to a table that is not there yet. */
static bool list_writes(const struct heddle_memory* memory, struct heddle_command* command) {
  for (unsigned level = 0; level < HEDDLE_TABLE_LEVELS; ++level) {
    for (const struct heddle_table* table = memory->dirty[level]; table;
         table = table->next_dirty) {
      if (command->pages.write_count == HEDDLE_MAX_TABLE_WRITES) return true;
      const uint64_t skipped = table->dirty_begin * sizeof *table->entries;
      command->pages.writes[command->pages.write_count++] = (struct heddle_table_write){
          .destination = HEDDLE_PHYSICAL_BASE + table->offset + skipped,
          .source = HEDDLE_HOST_BASE + table->bus_address + skipped,
          .bytes = (uint32_t)(table->dirty_end * sizeof *table->entries - skipped),
          .clears = table->is_new};
    }
  }
  return false;
}

static void forget_writes(struct heddle_memory* memory, uint64_t count) {
  for (unsigned level = 0; count != 0; --count) {
    while (!memory->dirty[level]) ++level;
    memory->dirty[level]->dirty_end = 0;
    memory->dirty[level]->is_new = false;
    memory->dirty[level] = memory->dirty[level]->next_dirty;
  }
}

static enum heddle_status commit(struct heddle_device* device, bool replays) {
  struct heddle_memory* memory = &device->memory;
  for (bool has_more = true; has_more;) {
    struct heddle_command command = {.opcode = HEDDLE_COMMAND_PAGES};
    has_more = list_writes(memory, &command);
    if (!has_more) {
      command.pages.stale_address = memory->stale_begin;
      command.pages.stale_bytes = memory->stale_end - memory->stale_begin;
      command.pages.replays = replays;
    }
    if (!command.pages.write_count && !command.pages.stale_bytes && !replays) break;
    const enum heddle_status status = heddle_execute(device, &command);
    if (status != HEDDLE_OK) return status;
    forget_writes(memory, command.pages.write_count);
  }
  memory->stale_begin = memory->stale_end = 0;
  heddle_recycle_tables(device);
  return device->health;
}

enum heddle_status heddle_commit_pages(struct heddle_device* device) {
  return commit(device, false);
}

enum heddle_status heddle_commit_and_replay(struct heddle_device* device) {
  return commit(device, true);
}

enum heddle_status heddle_start_paging(struct heddle_device* device) {
  struct heddle_memory* memory = &device->memory;
  if (memory->root) {
    visit_tables(device, memory->root, dirty_table);
  } else {
    const enum heddle_status status = heddle_reserve_tables(device, 1);
    if (status != HEDDLE_OK) return status;
    memory->root = heddle_take_table(device, ROOT_LEVEL);
    memory->has_large_pages = HEDDLE_READ(device, MMU_LARGE_PAGES) != 0;
    heddle_dirty_entries(device, memory->root, 0, 1);
  }
  device->shared->page_faults.count = 0;
  heddle_write_register(device, HEDDLE_REG_MMU_ROOT, memory->root->offset);
  heddle_write_register(device, HEDDLE_REG_MMU_CARD, device->card);
  heddle_write_register(device, HEDDLE_REG_PAGE_FAULT_BASE,
                        device->shared_bus_address + offsetof(struct heddle_shared, page_faults));
  return HEDDLE_OK;
}

enum heddle_status heddle_take_frames(struct heddle_device* device, uint64_t bytes,
                                      uint64_t* offset) {
  struct heddle_block block = {.taken.bytes = bytes};
  enum heddle_status status = heddle_reserve_tables(device, HEDDLE_SPARE_TABLES);
  if (status == HEDDLE_OK) status = heddle_place_frames(device, &block);
  if (status == HEDDLE_OK) *offset = block.taken.offset;
  return status;
}

void heddle_return_frames(struct heddle_device* device, uint64_t offset) {
  heddle_vacate(device, heddle_block_before(&device->memory.vram, offset));
}
