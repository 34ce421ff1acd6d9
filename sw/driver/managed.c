/* A managed space's life, its allocations, and what a program asks for outright. */
#include "managed_state.h"

struct heddle_managed* heddle_managed_create(struct heddle_device* const* devices,
                                             const struct heddle_paging* paging, unsigned count,
                                             const struct heddle_managed_host* host) {
  if (count == 0 || count > HEDDLE_MAX_CARDS) return 0;
  const struct heddle_bus* bus = &devices[0]->bus;
  struct heddle_managed* space = bus->allocate(bus->context, sizeof *space);
  if (!space) return 0;
  space->host = *host;
  while (space->card_count < count) {
    struct heddle_managed_card* card = &space->cards[space->card_count];
    card->space = space;
    card->device = devices[space->card_count];
    card->paging = paging[space->card_count++];
    const uint64_t frames = heddle_limits(card->device)->vram_bytes / HEDDLE_CHUNK_BYTES + 1;
    card->residents = bus->allocate(bus->context, 2 * frames * sizeof *card->residents);
    if (!card->residents) {
      heddle_managed_destroy(space);
      return 0;
    }
    card->candidates = card->residents + frames;
    const struct heddle_pager pager = heddle_pager_for(card);
    heddle_set_pager(card->device, &pager);
  }
  return space;
}

void heddle_managed_destroy(struct heddle_managed* space) {
  if (!space) return;
  const struct heddle_bus* bus = heddle_bus_of(space);
  for (uint64_t each = 0; each < space->chunk_count; ++each) {
    struct heddle_chunk* chunk = &space->chunks[each];
    heddle_follow_advice(space, chunk, HEDDLE_EVERY_BLOCK);
    heddle_commit_views(space);
    if (chunk->bus_address) bus->unmap(bus->context, chunk->bus_address);
  }
  for (unsigned card = 0; card < space->card_count; ++card) {
    heddle_set_pager(space->cards[card].device, 0);
    if (space->cards[card].residents) bus->release(bus->context, space->cards[card].residents);
  }
  if (space->chunks) bus->release(bus->context, space->chunks);
  bus->release(bus->context, space);
}

enum heddle_status heddle_managed_grow(struct heddle_managed* space, uint64_t bytes) {
  if (bytes % HEDDLE_CHUNK_BYTES != 0 || bytes > HEDDLE_MANAGED_BYTES) return HEDDLE_ERROR_INVALID;
  const uint64_t count = bytes / HEDDLE_CHUNK_BYTES;
  if (count > space->chunk_capacity) {
    const struct heddle_bus* bus = heddle_bus_of(space);
    const uint64_t capacity = count + space->chunk_capacity;
    struct heddle_chunk* chunks = bus->allocate(bus->context, capacity * sizeof *chunks);
    if (!chunks) return HEDDLE_ERROR_HOST_MEMORY;
    if (space->chunks) {
      __builtin_memcpy(chunks, space->chunks, space->chunk_count * sizeof *chunks);
      bus->release(bus->context, space->chunks);
    }
    space->chunks = chunks;
    space->chunk_capacity = capacity;
  }
  for (; space->chunk_count < count; ++space->chunk_count) {
    struct heddle_chunk* chunk = &space->chunks[space->chunk_count];
    chunk->address = HEDDLE_MANAGED_BASE + space->chunk_count * HEDDLE_CHUNK_BYTES;
    chunk->held[HEDDLE_PLACE_HOST] = HEDDLE_EVERY_BLOCK;
  }
  return HEDDLE_OK;
}

unsigned heddle_managed_places(const struct heddle_managed* space, uint64_t address) {
  if (!heddle_in_space(space, address)) return 0;
  const struct heddle_chunk* chunk = heddle_chunk_at(space, address);
  unsigned places = 0;
  for (unsigned place = 0; place < HEDDLE_PLACES; ++place) {
    if (chunk->held[place] & chunk->used & heddle_block_at(address)) places |= 1u << place;
  }
  return places;
}

uint64_t heddle_managed_resident_bytes(const struct heddle_managed* space, unsigned card) {
  return card < space->card_count ? space->cards[card].resident_count * HEDDLE_CHUNK_BYTES : 0;
}

/* ---- Ranges ---- */

/* Goes through a range, a chunk at a time. */
struct managed_walk {
  uint64_t next;
  uint64_t end;
  struct heddle_chunk* chunk;
  uint32_t blocks;
};

static bool is_managed_range(const struct heddle_managed* space, uint64_t address, uint64_t bytes) {
  return bytes - 1 < HEDDLE_MANAGED_BYTES && heddle_in_space(space, address) &&
         heddle_in_space(space, address + bytes - 1);
}

static bool is_place(const struct heddle_managed* space, unsigned place) {
  return place < space->card_count || place == HEDDLE_PLACE_HOST;
}

static bool walk_on(const struct heddle_managed* space, struct managed_walk* walk) {
  if (walk->next >= walk->end || !heddle_in_space(space, walk->next)) return false;
  walk->chunk = heddle_chunk_at(space, walk->next);
  walk->blocks = -heddle_block_at(walk->next);
  walk->next = walk->chunk->address + HEDDLE_CHUNK_BYTES;
  if (walk->end < walk->next) walk->blocks &= 2 * heddle_block_at(walk->end - 1) - 1;
  return true;
}

/* ---- Allocations ---- */

enum heddle_status heddle_managed_allocate(struct heddle_managed* space, uint64_t address,
                                           uint64_t bytes) {
  if (!is_managed_range(space, address, bytes)) return HEDDLE_ERROR_INVALID;
  heddle_recover_cards(space);
  for (unsigned card = 0; card < space->card_count; ++card) {
    const enum heddle_status status = heddle_add_bounds(space->cards[card].device, address, bytes);
    if (status == HEDDLE_OK) continue;
    while (card-- > 0) heddle_remove_bounds(space->cards[card].device, address);
    return status;
  }
  heddle_chunk_at(space, address)->starts |= heddle_block_at(address);
  for (struct managed_walk walk = {address, address + bytes}; walk_on(space, &walk);) {
    struct heddle_chunk* chunk = walk.chunk;
    const uint32_t opened = walk.blocks & ~chunk->used;
    for (unsigned block = 0; block < HEDDLE_CHUNK_BLOCKS; ++block) {
      chunk->users[block] += walk.blocks >> block & 1;
    }
    chunk->used |= opened;
    heddle_follow_advice(space, chunk, opened);
    heddle_show_to_host(space, chunk, opened);
  }
  heddle_commit_views(space);
  return HEDDLE_OK;
}

/* Makes blocks that have lost their last allocation as they were at first. */
static void close_blocks(struct heddle_managed* space, struct heddle_chunk* chunk,
                         uint32_t blocks) {
  heddle_protect_blocks(space, chunk, blocks, HEDDLE_ACCESS_NONE);
  chunk->used &= ~blocks;
  chunk->starts &= ~blocks;
  chunk->read_mostly &= ~blocks;
  for (unsigned place = 0; place < HEDDLE_PLACES; ++place) {
    chunk->held[place] &= ~blocks;
    chunk->preferred[place] &= ~blocks;
  }
  chunk->held[HEDDLE_PLACE_HOST] |= blocks;
  for (unsigned card = 0; card < space->card_count; ++card) {
    chunk->stays[card].accessed_by &= ~blocks;
  }
  heddle_follow_advice(space, chunk, blocks);
  heddle_commit_views(space);
  heddle_return_empty_frames(space, chunk);
  for (struct heddle_run run; heddle_take_run(&blocks, &run);) {
    space->host.discard(space->host.context, chunk->address + run.offset, run.bytes);
  }
}

/* Zeroes a part of one block, if that stays in use, for the next allocation there. */
static enum heddle_status wipe_part(struct heddle_managed* space, uint64_t address,
                                    uint64_t bytes) {
  const struct heddle_chunk* chunk = heddle_chunk_at(space, address);
  const unsigned places = heddle_managed_places(space, address);
  if (places >> HEDDLE_PLACE_HOST && heddle_populated(space, chunk, heddle_block_at(address))) {
    __builtin_memset(space->host.memory + (address - HEDDLE_MANAGED_BASE), 0, bytes);
  }
  enum heddle_status status = HEDDLE_OK;
  for (unsigned card = 0; card < space->card_count && status == HEDDLE_OK; ++card) {
    const uint64_t offset = chunk->stays[card].frame + (address - chunk->address);
    if (places >> card & 1) status = heddle_clear_frame(space->cards[card].device, offset, bytes);
  }
  return status;
}

enum heddle_status heddle_managed_free(struct heddle_managed* space, uint64_t address,
                                       uint64_t bytes) {
  if (!is_managed_range(space, address, bytes) || !heddle_managed_places(space, address)) {
    return HEDDLE_ERROR_INVALID;
  }
  heddle_recover_cards(space);
  for (unsigned card = 0; card < space->card_count; ++card) {
    if (heddle_remove_bounds(space->cards[card].device, address) == HEDDLE_ERROR_INVALID) {
      return HEDDLE_ERROR_INVALID;
    }
  }
  const uint64_t end = address + bytes;
  for (struct managed_walk walk = {address, end}; walk_on(space, &walk);) {
    uint32_t emptied = 0;
    for (unsigned block = 0; block < HEDDLE_CHUNK_BLOCKS; ++block) {
      if (walk.blocks >> block & 1 && --walk.chunk->users[block] == 0) emptied |= 1u << block;
    }
    close_blocks(space, walk.chunk, emptied);
  }
  const uint64_t first_end = heddle_round_up(address + 1, HEDDLE_BLOCK_BYTES);
  if (end <= first_end) return wipe_part(space, address, bytes);
  const uint64_t last = (end - 1) / HEDDLE_BLOCK_BYTES * HEDDLE_BLOCK_BYTES;
  const enum heddle_status status = wipe_part(space, address, first_end - address);
  return status == HEDDLE_OK ? wipe_part(space, last, end - last) : status;
}

/* ---- Holding, prefetching and advice ---- */

static void count_keepers(struct heddle_chunk* chunk, uint32_t blocks, int change) {
  chunk->kept &= ~blocks;
  for (unsigned block = 0; block < HEDDLE_CHUNK_BLOCKS; ++block) {
    if (blocks >> block & 1) chunk->keepers[block] = (uint16_t)(chunk->keepers[block] + change);
    if (chunk->keepers[block]) chunk->kept |= 1u << block;
  }
}

enum heddle_status heddle_managed_hold(struct heddle_managed* space, uint64_t address,
                                       uint64_t bytes) {
  if (!is_managed_range(space, address, bytes)) return HEDDLE_ERROR_INVALID;
  enum heddle_status status = HEDDLE_OK;
  heddle_begin_migration(space, HEDDLE_MIGRATION_PREFETCH);
  for (struct managed_walk walk = {address, address + bytes}; walk_on(space, &walk);) {
    count_keepers(walk.chunk, walk.blocks, 1);
    if (status != HEDDLE_OK) continue;
    status =
        heddle_move_blocks(space, walk.chunk, walk.blocks, HEDDLE_PLACE_HOST, HEDDLE_EVERY_PLACE);
    heddle_show_to_host(space, walk.chunk, walk.blocks);
  }
  heddle_end_migration(space);
  return status;
}

void heddle_managed_release(struct heddle_managed* space, uint64_t address, uint64_t bytes) {
  if (!is_managed_range(space, address, bytes)) return;
  for (struct managed_walk walk = {address, address + bytes}; walk_on(space, &walk);) {
    count_keepers(walk.chunk, walk.blocks, -1);
  }
}

enum heddle_status heddle_managed_prefetch(struct heddle_managed* space, uint64_t address,
                                           uint64_t bytes, unsigned place) {
  if (!is_managed_range(space, address, bytes) || !is_place(space, place)) {
    return HEDDLE_ERROR_INVALID;
  }
  enum heddle_status status = HEDDLE_OK;
  heddle_begin_migration(space, HEDDLE_MIGRATION_PREFETCH);
  for (struct managed_walk walk = {address, address + bytes};
       status == HEDDLE_OK && walk_on(space, &walk); ++space->stamp) {
    const uint32_t blocks = walk.blocks & walk.chunk->used & ~walk.chunk->kept;
    if (!blocks) continue;
    if (place != HEDDLE_PLACE_HOST) status = heddle_claim_frame(space, walk.chunk, place);
    if (status == HEDDLE_OK) status = heddle_bring_blocks(space, walk.chunk, blocks, 0, place);
  }
  heddle_end_migration(space);
  /* With VRAM full of buffers the blocks stay where they are, and kernels still reach them. */
  return status == HEDDLE_ERROR_DEVICE_MEMORY ? HEDDLE_OK : status;
}

static void set_blocks(uint32_t* set, uint32_t blocks, bool holds) {
  *set = holds ? *set | blocks : *set & ~blocks;
}

/* Leaves one copy of each block: in its preferred place, if there is one there. */
static enum heddle_status drop_duplicates(struct heddle_managed* space, struct heddle_chunk* chunk,
                                          uint32_t blocks) {
  enum heddle_status status = HEDDLE_OK;
  for (unsigned turn = 0; turn < 2 * HEDDLE_PLACES && status == HEDDLE_OK; ++turn) {
    const unsigned place = turn % HEDDLE_PLACES;
    const uint32_t wanted = turn < HEDDLE_PLACES ? chunk->preferred[place] : HEDDLE_EVERY_BLOCK;
    status = heddle_move_blocks(space, chunk, blocks & wanted & chunk->held[place], place,
                                HEDDLE_EVERY_PLACE);
  }
  return status;
}

enum heddle_status heddle_managed_advise(struct heddle_managed* space, uint64_t address,
                                         uint64_t bytes, enum heddle_advice advice, unsigned place,
                                         bool holds) {
  const bool needs_place =
      advice == HEDDLE_ADVICE_ACCESSED_BY || (advice == HEDDLE_ADVICE_PREFERRED && holds);
  if (!is_managed_range(space, address, bytes) || (needs_place && !is_place(space, place))) {
    return HEDDLE_ERROR_INVALID;
  }
  enum heddle_status status = HEDDLE_OK;
  heddle_begin_migration(space, HEDDLE_MIGRATION_PREFETCH);
  for (struct managed_walk walk = {address, address + bytes};
       status == HEDDLE_OK && walk_on(space, &walk);) {
    struct heddle_chunk* chunk = walk.chunk;
    const uint32_t blocks = walk.blocks & chunk->used;
    if (advice == HEDDLE_ADVICE_READ_MOSTLY) {
      if (!holds) status = drop_duplicates(space, chunk, blocks);
      if (status == HEDDLE_OK) set_blocks(&chunk->read_mostly, blocks, holds);
    } else if (advice == HEDDLE_ADVICE_PREFERRED) {
      for (unsigned each = 0; each < HEDDLE_PLACES; ++each) {
        set_blocks(&chunk->preferred[each], blocks, holds && each == place);
      }
    } else if (place != HEDDLE_PLACE_HOST) {
      set_blocks(&chunk->stays[place].accessed_by, blocks, holds);
    }
    heddle_follow_advice(space, chunk, blocks);
  }
  heddle_end_migration(space);
  return status;
}
