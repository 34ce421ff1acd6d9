/* Managed memory: one range of addresses, from HEDDLE_MANAGED_BASE, whose blocks move on demand
 * between the host and the cards of one bus. Calls on a space and on its devices must not overlap.
 *
 * A card's faults are served inside the waits and polls on its device. */
#pragma once

#include "heddle/driver/driver.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A block moves as one. A chunk is the blocks of one large page: a card gives it one frame of VRAM,
 * and evicts it whole. A set of a chunk's blocks has bit n for the nth. */
enum { HEDDLE_BLOCK_BYTES = 64 << 10, HEDDLE_CHUNK_BLOCKS = 32 };
#define HEDDLE_CHUNK_BYTES ((uint64_t)HEDDLE_BLOCK_BYTES * HEDDLE_CHUNK_BLOCKS)
/* A place is a card's index in the space, or this. */
enum { HEDDLE_PLACE_HOST = HEDDLE_MAX_CARDS };

/* ---- What a card's paging is told, and tells ---- */

/* A chunk that has a frame. Later events have higher stamps. */
struct heddle_resident {
  uint64_t address;
  uint64_t arrived;
  uint64_t used; /* its last fault or prefetch: the driver does not see hits */
  uint32_t blocks;
};

/* The faults in one allocation's part of a chunk. */
struct heddle_demand {
  uint64_t address; /* of the chunk */
  uint32_t allocation;
  uint32_t present; /* where the faults came from */
  uint32_t faulted;
  bool continues; /* the allocation goes on into a next or previous chunk that is wholly present */
  bool by_host;
};

enum heddle_migration_cause {
  HEDDLE_MIGRATION_CARD_FAULT,
  HEDDLE_MIGRATION_HOST_FAULT,
  HEDDLE_MIGRATION_PREFETCH,
  HEDDLE_MIGRATION_ALLOCATION
};

/* One card's part in a batch of faults, a fault of the host's, a prefetch, or making room. */
struct heddle_migration {
  enum heddle_migration_cause cause;
  uint64_t started_ns;
  uint64_t ended_ns;
  uint64_t faults;
  uint64_t bytes_from_host;
  uint64_t bytes_from_peers;
  uint64_t bytes_to_host;
  uint64_t bytes_cleared;
  uint64_t evictions;
  uint64_t remote_blocks;    /* faulted on, and mapped across the bus instead of moved */
  uint64_t thrashing_blocks; /* those of them that had come too often */
};

/* Any hook may be null. */
struct heddle_paging {
  void* context;
  uint32_t batch_ns; /* the driver's own time for a batch, a host's fault or a prefetch */
  uint32_t block_ns; /* and for each block that a fault copies */
  /* How often faults may bring one block during one command. At least 1. */
  uint8_t thrash_limit;
  /* The index of the chunk to evict. */
  uint64_t (*victim)(void* context, const struct heddle_resident* candidates, uint64_t count);
  /* The blocks to bring besides those that faulted. The host's faults ask the card that has them.
   */
  uint32_t (*prefetch)(void* context, const struct heddle_demand* demand);
  void (*report)(void* context, const struct heddle_migration* migration);
};

/* ---- The host's side ---- */

enum heddle_access { HEDDLE_ACCESS_NONE, HEDDLE_ACCESS_READ, HEDDLE_ACCESS_WRITE };

/* Addresses here are managed ones, and ranges are whole blocks. */
struct heddle_managed_host {
  void* context;
  /* The driver's own view of HEDDLE_MANAGED_BASE on: aligned to a page, and zero at first. */
  uint8_t* memory;
  /* Sets what the program may do. It starts with no access. */
  void (*protect)(void* context, uint64_t address, uint64_t bytes, enum heddle_access access);
  /* Makes the range zero and untouched again. */
  void (*discard)(void* context, uint64_t address, uint64_t bytes);
  /* Optional. False only if the block is still zero, so that it needs no copy. */
  bool (*touched)(void* context, uint64_t address);
  /* Optional. This card has timed out. If the hook resets it, the migration is tried again. */
  void (*recover)(void* context, struct heddle_device* device);
};

/* ---- The space ---- */

struct heddle_managed;

/* The devices have started, and outlive it. Null if there is no host memory, or `count` is not from
 * 1 to HEDDLE_MAX_CARDS. */
struct heddle_managed* heddle_managed_create(struct heddle_device* const* devices,
                                             const struct heddle_paging* paging, unsigned count,
                                             const struct heddle_managed_host* host);
/* All allocations must have been freed. */
void heddle_managed_destroy(struct heddle_managed* space);
/* The host's memory now reaches this far, a whole number of chunks. */
enum heddle_status heddle_managed_grow(struct heddle_managed* space, uint64_t bytes);

/* The caller chooses where allocations lie. They may share blocks, and begin as zeros. */
enum heddle_status heddle_managed_allocate(struct heddle_managed* space, uint64_t address,
                                           uint64_t bytes);
/* Takes the range of one allocation, which no command that is still to end may use. */
enum heddle_status heddle_managed_free(struct heddle_managed* space, uint64_t address,
                                       uint64_t bytes);

/* The host has faulted: gives it that access. HEDDLE_ERROR_INVALID if the block has no allocation.
 * If the host should have the access already, this only calls protect(), and takes no time. */
enum heddle_status heddle_managed_touch(struct heddle_managed* space, uint64_t address,
                                        enum heddle_access access);
/* Brings a range to the host and keeps it there, writable, as for a system call. Cards reach it
 * across the bus meanwhile. Each call needs its release, even if it fails. */
enum heddle_status heddle_managed_hold(struct heddle_managed* space, uint64_t address,
                                       uint64_t bytes);
void heddle_managed_release(struct heddle_managed* space, uint64_t address, uint64_t bytes);

/* Moves the blocks that the range reaches into, and waits for that. */
enum heddle_status heddle_managed_prefetch(struct heddle_managed* space, uint64_t address,
                                           uint64_t bytes, unsigned place);

enum heddle_advice {
  HEDDLE_ADVICE_READ_MOSTLY, /* a read makes a copy, and a write drops the others. Has no place. */
  HEDDLE_ADVICE_PREFERRED,   /* while it is in this place, cards map it instead of taking it */
  HEDDLE_ADVICE_ACCESSED_BY  /* this card maps it wherever it is */
};
/* Gives or withdraws advice for the blocks that the range reaches into. */
enum heddle_status heddle_managed_advise(struct heddle_managed* space, uint64_t address,
                                         uint64_t bytes, enum heddle_advice advice, unsigned place,
                                         bool holds);

/* The places that have the block, with bit n for place n; 0 if it has no allocation. */
unsigned heddle_managed_places(const struct heddle_managed* space, uint64_t address);
/* The VRAM that its frames take. heddle_allocated_bytes() leaves that out. */
uint64_t heddle_managed_resident_bytes(const struct heddle_managed* space, unsigned card);

#ifdef __cplusplus
}
#endif
