/* The state of a managed space. Each file calls only those before it: managed_views.c,
 * managed_moves.c, managed_faults.c, managed.c.
 *
 * A block is always held by at least one place, whose bytes are right. It changes hands only once
 * its copy has ended, so a failure at any step loses nothing. */
#pragma once

#include "heddle/driver/managed.h"
#include "paging.h"
#include "state.h"

enum { HEDDLE_PLACES = HEDDLE_PLACE_HOST + 1, HEDDLE_PLACE_NONE = HEDDLE_PLACES };
#define HEDDLE_EVERY_PLACE ((1u << HEDDLE_PLACES) - 1)
#define HEDDLE_EVERY_BLOCK UINT32_MAX

/* One card's view of a chunk. Each uint32_t here and in the chunk is a set of blocks. */
struct heddle_stay {
  bool has_frame;
  uint64_t frame;
  uint64_t resident; /* its index in the card's list */
  uint32_t mapped;
  uint32_t writable;
  uint32_t accessed_by;
  uint32_t visiting; /* mapped across the bus on advice */
  uint32_t lent;     /* mapped across the bus until the epoch ends */
  uint64_t epoch;
  uint8_t arrivals[HEDDLE_CHUNK_BLOCKS]; /* by faults, in that epoch */
};

struct heddle_chunk {
  uint64_t address;
  uint64_t bus_address; /* of the host's bytes; 0 until a card needs them */
  uint32_t held[HEDDLE_PLACES];
  uint32_t preferred[HEDDLE_PLACES];
  uint32_t read_mostly;
  uint32_t used;   /* by an allocation */
  uint32_t starts; /* an allocation begins there */
  uint32_t kept;   /* by heddle_managed_hold() */
  uint32_t faulted;
  uint32_t written; /* these two during a batch */
  uint16_t keepers[HEDDLE_CHUNK_BLOCKS];
  uint32_t users[HEDDLE_CHUNK_BLOCKS];
  struct heddle_stay stays[HEDDLE_MAX_CARDS];
};

struct heddle_managed_card {
  struct heddle_managed* space;
  struct heddle_device* device;
  struct heddle_paging paging;
  bool uncommitted;

  struct heddle_resident* residents;
  struct heddle_resident* candidates;
  uint64_t resident_count;

  /* An epoch lasts until the commands that headed the queues at its first fault have ended. */
  uint64_t epoch;
  uint64_t heads[HEDDLE_QUEUES];
  bool has_loans;

  bool involved;
  struct heddle_migration migration;
};

struct heddle_managed {
  struct heddle_managed_host host;
  struct heddle_managed_card cards[HEDDLE_MAX_CARDS];
  unsigned card_count;
  struct heddle_chunk* chunks;
  uint64_t chunk_count;
  uint64_t chunk_capacity;

  uint64_t arrivals;
  /* Chunks that were used at the present stamp are not evicted. */
  uint64_t stamp;

  /* The migration under way. */
  bool migrating;
  enum heddle_migration_cause cause;
  uint64_t started_ns;
  bool batch_paid;
  const struct heddle_managed_card* serving;
};

static inline const struct heddle_bus* heddle_bus_of(const struct heddle_managed* space) {
  return &space->cards[0].device->bus;
}

static inline bool heddle_in_space(const struct heddle_managed* space, uint64_t address) {
  return address - HEDDLE_MANAGED_BASE < space->chunk_count * HEDDLE_CHUNK_BYTES;
}

static inline struct heddle_chunk* heddle_chunk_at(const struct heddle_managed* space,
                                                   uint64_t address) {
  return &space->chunks[(address - HEDDLE_MANAGED_BASE) / HEDDLE_CHUNK_BYTES];
}

static inline uint32_t heddle_block_at(uint64_t address) {
  return 1u << address % HEDDLE_CHUNK_BYTES / HEDDLE_BLOCK_BYTES;
}

static inline unsigned heddle_count_blocks(uint32_t blocks) {
  unsigned count = 0;
  for (; blocks; blocks &= blocks - 1) ++count;
  return count;
}

/* Neighbouring blocks. Offsets are from the start of their chunk. */
struct heddle_run {
  uint32_t blocks;
  uint64_t offset;
  uint64_t bytes;
};

/* Takes the lowest run out of `blocks`. False if there is none. */
static inline bool heddle_take_run(uint32_t* blocks, struct heddle_run* run) {
  const uint32_t lowest = *blocks & -*blocks;
  if (!lowest) return false;
  run->blocks = *blocks & ~(*blocks + lowest);
  run->offset = (uint64_t)heddle_count_blocks(lowest - 1) * HEDDLE_BLOCK_BYTES;
  run->bytes = (uint64_t)heddle_count_blocks(run->blocks) * HEDDLE_BLOCK_BYTES;
  *blocks &= ~run->blocks;
  return true;
}

/* The blocks that more than one place holds, which none may write. */
static inline uint32_t heddle_duplicated(const struct heddle_chunk* chunk) {
  uint32_t once = 0;
  uint32_t twice = 0;
  for (unsigned place = 0; place < HEDDLE_PLACES; ++place) {
    twice |= once & chunk->held[place];
    once |= chunk->held[place];
  }
  return twice;
}

/* The blocks for which others turn to `place`: the host if it has them, else the first card. */
static inline uint32_t heddle_supplied_by(const struct heddle_chunk* chunk, unsigned place) {
  uint32_t blocks = chunk->held[place];
  if (place == HEDDLE_PLACE_HOST) return blocks;
  for (unsigned card = 0; card < place; ++card) blocks &= ~chunk->held[card];
  return blocks & ~chunk->held[HEDDLE_PLACE_HOST];
}

/* ---- managed_views.c: who may reach which blocks ---- */

/* The chunk's bus address in that place; 0 if the host cannot give one. */
uint64_t heddle_chunk_on_bus(struct heddle_managed* space, struct heddle_chunk* chunk,
                             unsigned place);
/* Those of `blocks` that may hold anything but zeros. */
uint32_t heddle_populated(const struct heddle_managed* space, const struct heddle_chunk* chunk,
                          uint32_t blocks);
void heddle_protect_blocks(const struct heddle_managed* space, const struct heddle_chunk* chunk,
                           uint32_t blocks, enum heddle_access access);
/* Gives the host the access that it is due. */
void heddle_show_to_host(const struct heddle_managed* space, const struct heddle_chunk* chunk,
                         uint32_t blocks);
/* Maps what the card is due and lacks. False if there is no room for a table. */
bool heddle_show_to_card(struct heddle_managed* space, struct heddle_chunk* chunk, unsigned card);
void heddle_hide_from_card(struct heddle_managed* space, struct heddle_chunk* chunk, unsigned card,
                           uint32_t blocks);
/* Brings every card's mappings of `blocks` into line with the advice, and ends their loans. */
void heddle_follow_advice(struct heddle_managed* space, struct heddle_chunk* chunk,
                          uint32_t blocks);
/* Makes the cards' mappings take effect. */
enum heddle_status heddle_commit_views(struct heddle_managed* space);

/* ---- managed_moves.c: migration and eviction ---- */

/* Whatever moves blocks comes between these two. */
void heddle_begin_migration(struct heddle_managed* space, enum heddle_migration_cause cause);
void heddle_end_migration(struct heddle_managed* space);
/* Spends the driver's time for this migration, unless that is done. */
void heddle_pay_for_batch(struct heddle_managed* space, unsigned card);
/* Lets the host reset the cards that have timed out, and says whether any works again. */
bool heddle_recover_cards(struct heddle_managed* space);

/* Afterwards `to` holds the blocks, and the other places of the set `leaving` do not. A card needs
 * its frame first. `to` may be HEDDLE_PLACE_NONE if some holder stays. */
enum heddle_status heddle_move_blocks(struct heddle_managed* space, struct heddle_chunk* chunk,
                                      uint32_t blocks, unsigned to, unsigned leaving);
/* The same, but that read-mostly blocks are copied unless they are among `written`. */
enum heddle_status heddle_bring_blocks(struct heddle_managed* space, struct heddle_chunk* chunk,
                                       uint32_t blocks, uint32_t written, unsigned to);
/* These two give HEDDLE_ERROR_DEVICE_MEMORY if there is nothing to evict. */
enum heddle_status heddle_evict_chunk(struct heddle_managed* space, unsigned card);
enum heddle_status heddle_claim_frame(struct heddle_managed* space, struct heddle_chunk* chunk,
                                      unsigned card);
void heddle_note_use(struct heddle_managed* space, const struct heddle_chunk* chunk, unsigned card);
void heddle_return_empty_frames(struct heddle_managed* space, struct heddle_chunk* chunk);
enum heddle_status heddle_clear_frame(struct heddle_device* device, uint64_t offset,
                                      uint64_t bytes);

/* ---- managed_faults.c ---- */

struct heddle_pager heddle_pager_for(struct heddle_managed_card* card);
