/* Decides what a fault moves: the host's, or a batch of a card's. */
#include "managed_state.h"

/* ---- Prefetching ---- */

static bool is_wholly_in(const struct heddle_managed* space, uint64_t address, unsigned place) {
  if (!heddle_in_space(space, address)) return false;
  const struct heddle_chunk* chunk = heddle_chunk_at(space, address);
  return (chunk->held[place] & chunk->used) == HEDDLE_EVERY_BLOCK;
}

/* Whether one allocation reaches from the chunk before `address` into the one there. */
static bool crosses_into(const struct heddle_managed* space, uint64_t address) {
  if (!heddle_in_space(space, address)) return false;
  const struct heddle_chunk* chunk = heddle_chunk_at(space, address);
  return chunk->used & ~chunk->starts & 1;
}

/* The blocks around `block` from one allocation's start up to the next one's. */
static uint32_t allocation_around(const struct heddle_chunk* chunk, uint32_t block) {
  uint32_t blocks = block;
  for (uint32_t low = block; !(low & chunk->starts) && (low >>= 1) & chunk->used;) blocks |= low;
  for (uint32_t high = block << 1; high & chunk->used & ~chunk->starts; high <<= 1) blocks |= high;
  return blocks;
}

/* What the policy would add. It may take only from the places that the faults take from. */
static uint32_t guess_blocks(const struct heddle_managed* space, const struct heddle_chunk* chunk,
                             const struct heddle_paging* paging, uint32_t faulted, unsigned to) {
  uint32_t guessed = 0;
  uint32_t allowed = 0;
  faulted &= ~chunk->held[to];
  for (unsigned place = 0; place < HEDDLE_PLACES; ++place) {
    if (chunk->held[place] & faulted) allowed |= chunk->held[place];
  }
  for (unsigned place = 0; place < HEDDLE_PLACES; ++place) {
    if (place != to) allowed &= ~chunk->preferred[place] | chunk->read_mostly;
  }
  while (faulted && paging->prefetch) {
    const uint32_t allocation = allocation_around(chunk, faulted & -faulted);
    const uint64_t next = chunk->address + HEDDLE_CHUNK_BYTES;
    const bool from_below = allocation & 1 && crosses_into(space, chunk->address) &&
                            is_wholly_in(space, chunk->address - HEDDLE_CHUNK_BYTES, to);
    const bool from_above = allocation >> (HEDDLE_CHUNK_BLOCKS - 1) && crosses_into(space, next) &&
                            is_wholly_in(space, next, to);
    const struct heddle_demand demand = {.address = chunk->address,
                                         .allocation = allocation,
                                         .present = allocation & chunk->held[to],
                                         .faulted = allocation & faulted,
                                         .continues = from_below || from_above,
                                         .by_host = to == HEDDLE_PLACE_HOST};
    guessed |= allocation & paging->prefetch(paging->context, &demand);
    faulted &= ~allocation;
  }
  return guessed & allowed & ~chunk->held[to] & ~chunk->kept;
}

/* ---- The host's faults ---- */

enum heddle_status heddle_managed_touch(struct heddle_managed* space, uint64_t address,
                                        enum heddle_access access) {
  const unsigned places = heddle_managed_places(space, address);
  if (!places || space->migrating) return HEDDLE_ERROR_INVALID;
  struct heddle_chunk* chunk = heddle_chunk_at(space, address);
  const uint32_t block = heddle_block_at(address);
  const unsigned on_host = 1u << HEDDLE_PLACE_HOST;
  if (access == HEDDLE_ACCESS_WRITE ? places == on_host : places & on_host) {
    heddle_show_to_host(space, chunk, block);
    return HEDDLE_OK;
  }

  struct heddle_managed_card* card = space->cards;
  while (!(places >> (card - space->cards) & 1)) ++card;
  heddle_begin_migration(space, HEDDLE_MIGRATION_HOST_FAULT);
  card->migration.faults = 1;
  const uint32_t blocks =
      block | guess_blocks(space, chunk, &card->paging, block, HEDDLE_PLACE_HOST);
  const enum heddle_status status = heddle_bring_blocks(
      space, chunk, blocks, access == HEDDLE_ACCESS_WRITE ? blocks : 0, HEDDLE_PLACE_HOST);
  heddle_end_migration(space);
  return status;
}

/* ---- Thrashing ---- */

static bool epoch_lasts(const struct heddle_managed_card* card) {
  for (unsigned index = 0; index < HEDDLE_QUEUES; ++index) {
    const struct heddle_queue* queue = &card->device->queues[index];
    if (queue->done != queue->rung && queue->done + 1 == card->heads[index]) return true;
  }
  return false;
}

static void end_loans(struct heddle_managed_card* card) {
  struct heddle_managed* space = card->space;
  const unsigned index = (unsigned)(card - space->cards);
  for (uint64_t each = 0; card->has_loans && each < space->chunk_count; ++each) {
    struct heddle_chunk* chunk = &space->chunks[each];
    struct heddle_stay* stay = &chunk->stays[index];
    heddle_hide_from_card(space, chunk, index, stay->lent & ~stay->visiting);
    stay->lent = 0;
  }
  card->has_loans = false;
}

static void keep_epoch(struct heddle_managed_card* card) {
  if (epoch_lasts(card)) return;
  end_loans(card);
  ++card->epoch;
  for (unsigned index = 0; index < HEDDLE_QUEUES; ++index) {
    const struct heddle_queue* queue = &card->device->queues[index];
    card->heads[index] = queue->done == queue->rung ? 0 : queue->done + 1;
  }
}

/* The blocks that have come as often as they may. */
static uint32_t thrashing_blocks(const struct heddle_managed_card* card, struct heddle_stay* stay) {
  if (stay->epoch != card->epoch) __builtin_memset(stay->arrivals, 0, sizeof stay->arrivals);
  stay->epoch = card->epoch;
  uint32_t blocks = 0;
  for (unsigned block = 0; block < HEDDLE_CHUNK_BLOCKS; ++block) {
    if (stay->arrivals[block] >= card->paging.thrash_limit) blocks |= 1u << block;
  }
  return blocks;
}

/* ---- A card's faults ---- */

/* The blocks that advice says the card should reach where they are. */
static uint32_t advised_visits(const struct heddle_managed* space, const struct heddle_chunk* chunk,
                               unsigned card) {
  uint32_t blocks = heddle_populated(space, chunk, chunk->stays[card].accessed_by);
  for (unsigned place = 0; place < HEDDLE_PLACES; ++place) {
    blocks |= chunk->preferred[place] & chunk->held[place];
  }
  return blocks & ~chunk->read_mostly & ~chunk->held[card];
}

static enum heddle_status take_blocks(struct heddle_managed_card* card, struct heddle_chunk* chunk,
                                      uint32_t blocks, uint32_t written, uint32_t barred) {
  struct heddle_managed* space = card->space;
  const unsigned index = (unsigned)(card - space->cards);
  const enum heddle_status status = heddle_claim_frame(space, chunk, index);
  if (status != HEDDLE_OK) return status;
  blocks |= guess_blocks(space, chunk, &card->paging, blocks, index) & ~barred;
  for (unsigned block = 0; block < HEDDLE_CHUNK_BLOCKS; ++block) {
    chunk->stays[index].arrivals[block] += blocks >> block & 1;
  }
  return heddle_bring_blocks(space, chunk, blocks, written, index);
}

static enum heddle_status serve_chunk(struct heddle_managed_card* card, struct heddle_chunk* chunk,
                                      uint32_t faulted, uint32_t written) {
  struct heddle_managed* space = card->space;
  const unsigned index = (unsigned)(card - space->cards);
  struct heddle_stay* stay = &chunk->stays[index];
  const uint32_t in_reach = chunk->held[index] | stay->visiting | stay->lent;
  const uint32_t needed = (faulted & ~in_reach) | (written & heddle_duplicated(chunk));
  const uint32_t visits = advised_visits(space, chunk, index);
  const uint32_t thrashing = thrashing_blocks(card, stay);
  /* A load beside an allocation reads the host's zeros, as one beside a buffer reads VRAM. */
  const uint32_t barred = visits | thrashing | chunk->kept | ~chunk->used;

  enum heddle_status status = HEDDLE_OK;
  uint32_t remote = needed & barred;
  if (needed & ~barred) status = take_blocks(card, chunk, needed & ~barred, written, barred);
  if (status == HEDDLE_ERROR_DEVICE_MEMORY) {
    /* If this batch has taken all frames, its other faults come again. */
    if (card->resident_count == 0) remote = needed;
    status = HEDDLE_OK;
  }
  if (status == HEDDLE_OK) {
    status = heddle_move_blocks(space, chunk, remote & written & heddle_duplicated(chunk),
                                HEDDLE_PLACE_HOST, HEDDLE_EVERY_PLACE);
  }
  if (status != HEDDLE_OK) return status;

  if (remote & visits) stay->visiting |= visits;
  stay->lent |= remote & ~visits;
  card->has_loans |= stay->lent != 0;
  card->migration.remote_blocks += heddle_count_blocks(remote);
  card->migration.thrashing_blocks += heddle_count_blocks(remote & thrashing);
  while (status == HEDDLE_OK && !heddle_show_to_card(space, chunk, index)) {
    status = heddle_evict_chunk(space, index);
  }
  const bool others_have_frames = card->resident_count > stay->has_frame;
  return status == HEDDLE_ERROR_DEVICE_MEMORY && others_have_frames ? HEDDLE_OK : status;
}

/* Null if nothing can answer the fault. */
static struct heddle_chunk* chunk_of_fault(const struct heddle_managed* space, uint64_t fault) {
  if (!heddle_in_space(space, fault)) return 0;
  struct heddle_chunk* chunk = heddle_chunk_at(space, fault);
  return fault & HEDDLE_PAGE_FAULT_WRITE && !(chunk->used & heddle_block_at(fault)) ? 0 : chunk;
}

static void serve_batch(void* context, struct heddle_device* device, const uint64_t* faults,
                        unsigned count) {
  struct heddle_managed_card* card = context;
  struct heddle_managed* space = card->space;
  const unsigned index = (unsigned)(card - space->cards);
  /* A card that is being recovered may be waited for. These faults come again. */
  if (space->migrating) return;
  heddle_begin_migration(space, HEDDLE_MIGRATION_CARD_FAULT);
  space->serving = card;
  card->migration.faults = count;
  keep_epoch(card);
  heddle_pay_for_batch(space, index);

  for (unsigned each = 0; each < count; ++each) {
    struct heddle_chunk* chunk = chunk_of_fault(space, faults[each]);
    if (!chunk) {
      heddle_cancel_fault(device, HEDDLE_PAGE_FAULT_PAGE(faults[each]));
      continue;
    }
    chunk->faulted |= heddle_block_at(faults[each]);
    if (faults[each] & HEDDLE_PAGE_FAULT_WRITE) chunk->written |= heddle_block_at(faults[each]);
    heddle_note_use(space, chunk, index);
  }
  for (unsigned each = 0; each < count; ++each) {
    struct heddle_chunk* chunk = chunk_of_fault(space, faults[each]);
    if (!chunk || !chunk->faulted) continue;
    if (device->health == HEDDLE_OK &&
        serve_chunk(card, chunk, chunk->faulted, chunk->written) != HEDDLE_OK &&
        device->health == HEDDLE_OK) {
      heddle_warn(device, "managed memory could not be brought to the card or mapped");
      heddle_cancel_fault(device, HEDDLE_PAGE_FAULT_PAGE(faults[each]));
    }
    chunk->faulted = chunk->written = 0;
  }
  heddle_end_migration(space);
  space->serving = 0;
}

static void review_loans(void* context, struct heddle_device* device) {
  (void)device;
  struct heddle_managed_card* card = context;
  if (!card->has_loans || card->space->migrating || epoch_lasts(card)) return;
  end_loans(card);
  heddle_commit_views(card->space);
}

static bool evict_for_buffer(void* context, struct heddle_device* device, uint64_t bytes) {
  (void)device;
  (void)bytes;
  struct heddle_managed_card* card = context;
  struct heddle_managed* space = card->space;
  if (space->migrating) return false;
  heddle_begin_migration(space, HEDDLE_MIGRATION_ALLOCATION);
  const enum heddle_status status = heddle_evict_chunk(space, (unsigned)(card - space->cards));
  heddle_end_migration(space);
  return status == HEDDLE_OK;
}

struct heddle_pager heddle_pager_for(struct heddle_managed_card* card) {
  return (struct heddle_pager){.context = card,
                               .serve = serve_batch,
                               .make_room = evict_for_buffer,
                               .commands_ended = review_loans};
}
