/* The host's protection and the cards' mappings of managed blocks. */
#include "managed_state.h"

uint64_t heddle_chunk_on_bus(struct heddle_managed* space, struct heddle_chunk* chunk,
                             unsigned place) {
  if (place != HEDDLE_PLACE_HOST) {
    return heddle_vram_bus_address(space->cards[place].device) + chunk->stays[place].frame;
  }
  if (!chunk->bus_address) {
    const struct heddle_bus* bus = heddle_bus_of(space);
    uint8_t* bytes = space->host.memory + (chunk->address - HEDDLE_MANAGED_BASE);
    chunk->bus_address = bus->map(bus->context, bytes, HEDDLE_CHUNK_BYTES);
  }
  return chunk->bus_address;
}

uint32_t heddle_populated(const struct heddle_managed* space, const struct heddle_chunk* chunk,
                          uint32_t blocks) {
  const struct heddle_managed_host* host = &space->host;
  for (uint64_t block = 0; host->touched && block < HEDDLE_CHUNK_BLOCKS; ++block) {
    if ((blocks & chunk->held[HEDDLE_PLACE_HOST]) >> block & 1 &&
        !host->touched(host->context, chunk->address + block * HEDDLE_BLOCK_BYTES)) {
      blocks &= ~(1u << block);
    }
  }
  return blocks;
}

void heddle_protect_blocks(const struct heddle_managed* space, const struct heddle_chunk* chunk,
                           uint32_t blocks, enum heddle_access access) {
  for (struct heddle_run run; heddle_take_run(&blocks, &run);) {
    space->host.protect(space->host.context, chunk->address + run.offset, run.bytes, access);
  }
}

void heddle_show_to_host(const struct heddle_managed* space, const struct heddle_chunk* chunk,
                         uint32_t blocks) {
  const uint32_t duplicated = heddle_duplicated(chunk);
  blocks &= chunk->held[HEDDLE_PLACE_HOST] & chunk->used;
  heddle_protect_blocks(space, chunk, blocks & duplicated, HEDDLE_ACCESS_READ);
  heddle_protect_blocks(space, chunk, blocks & ~duplicated, HEDDLE_ACCESS_WRITE);
}

static bool map_blocks(struct heddle_managed* space, struct heddle_chunk* chunk, unsigned card,
                       uint32_t blocks, unsigned place, bool writable) {
  if (!blocks) return true;
  struct heddle_stay* stay = &chunk->stays[card];
  const bool is_local = place == card;
  const uint64_t target = is_local ? stay->frame : heddle_chunk_on_bus(space, chunk, place);
  const uint64_t flags = (is_local ? 0 : HEDDLE_PTE_BUS) | (writable ? HEDDLE_PTE_WRITE : 0);
  if (!is_local && !target) return false;
  for (struct heddle_run run; heddle_take_run(&blocks, &run);) {
    if (heddle_map_pages(space->cards[card].device, chunk->address + run.offset, run.bytes,
                         target + run.offset, flags) != HEDDLE_OK) {
      return false;
    }
    stay->mapped |= run.blocks;
    if (writable) stay->writable |= run.blocks;
    space->cards[card].uncommitted = true;
  }
  return true;
}

bool heddle_show_to_card(struct heddle_managed* space, struct heddle_chunk* chunk, unsigned card) {
  const struct heddle_stay* stay = &chunk->stays[card];
  const uint32_t local = chunk->held[card];
  const uint32_t due = local | stay->visiting | stay->lent;
  const uint32_t writable = due & chunk->used & ~heddle_duplicated(chunk);
  uint32_t missing = (due & ~stay->mapped) | (writable & ~stay->writable);
  if (!missing) return true;
  /* Mapping it all at once makes a large page. */
  if (local == HEDDLE_EVERY_BLOCK) missing = local;

  bool done = true;
  for (unsigned place = 0; place < HEDDLE_PLACES; ++place) {
    const uint32_t there =
        missing & (place == card ? local : heddle_supplied_by(chunk, place) & ~local);
    done &= map_blocks(space, chunk, card, there & writable, place, true);
    done &= map_blocks(space, chunk, card, there & ~writable, place, false);
  }
  return done;
}

void heddle_hide_from_card(struct heddle_managed* space, struct heddle_chunk* chunk, unsigned card,
                           uint32_t blocks) {
  struct heddle_stay* stay = &chunk->stays[card];
  struct heddle_device* device = space->cards[card].device;
  for (struct heddle_run run; blocks &= stay->mapped, heddle_take_run(&blocks, &run);) {
    if (heddle_unmap_pages(device, chunk->address + run.offset, run.bytes) != HEDDLE_OK) {
      /* There is no room to split the large page. */
      heddle_unmap_pages(device, chunk->address, HEDDLE_CHUNK_BYTES);
      run.blocks = HEDDLE_EVERY_BLOCK;
    }
    stay->mapped &= ~run.blocks;
    stay->writable &= ~run.blocks;
    space->cards[card].uncommitted = true;
  }
}

void heddle_follow_advice(struct heddle_managed* space, struct heddle_chunk* chunk,
                          uint32_t blocks) {
  for (unsigned card = 0; card < space->card_count; ++card) {
    struct heddle_stay* stay = &chunk->stays[card];
    const uint32_t elsewhere = blocks & ~chunk->held[card];
    const uint32_t visits =
        heddle_populated(space, chunk, elsewhere & stay->accessed_by & ~chunk->read_mostly);
    heddle_hide_from_card(space, chunk, card, elsewhere & ~visits);
    stay->visiting = (stay->visiting & ~blocks) | visits;
    stay->lent &= ~blocks;
    /* What cannot be mapped now will fault. */
    heddle_show_to_card(space, chunk, card);
  }
}

enum heddle_status heddle_commit_views(struct heddle_managed* space) {
  enum heddle_status failure = HEDDLE_OK;
  for (unsigned index = 0; index < space->card_count; ++index) {
    struct heddle_managed_card* card = &space->cards[index];
    if (!card->uncommitted) continue;
    card->uncommitted = false;
    const enum heddle_status status = heddle_commit_pages(card->device);
    if (status != HEDDLE_OK) failure = status;
  }
  return failure;
}
