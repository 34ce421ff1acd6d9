/* Moves managed blocks between places, and finds frames for them. */
#include "managed_state.h"
#include "rings.h"

/* A kernel may be spinning on the very block that is on its way. */
#define MIGRATION_PATIENCE_NS 1000000000u

void heddle_begin_migration(struct heddle_managed* space, enum heddle_migration_cause cause) {
  space->migrating = true;
  space->cause = cause;
  space->started_ns = heddle_now_ns(space->cards[0].device);
  space->batch_paid = cause == HEDDLE_MIGRATION_ALLOCATION;
  ++space->stamp;
}

void heddle_end_migration(struct heddle_managed* space) {
  heddle_commit_views(space);
  for (unsigned index = 0; index < space->card_count; ++index) {
    struct heddle_managed_card* card = &space->cards[index];
    if (!card->involved) continue;
    card->migration.cause = space->cause;
    card->migration.started_ns = space->started_ns;
    card->migration.ended_ns = heddle_now_ns(card->device);
    if (card->paging.report) card->paging.report(card->paging.context, &card->migration);
    card->migration = (struct heddle_migration){0};
    card->involved = false;
  }
  space->migrating = false;
}

static void spend_time(const struct heddle_managed* space, uint64_t ns) {
  const struct heddle_bus* bus = heddle_bus_of(space);
  uint64_t now = bus->now_ns(bus->context);
  for (const uint64_t end = now + ns; now < end; now = bus->now_ns(bus->context)) {
    bus->wait_for_interrupt(bus->context, end - now);
  }
}

void heddle_pay_for_batch(struct heddle_managed* space, unsigned card) {
  space->cards[card].involved = true;
  if (space->batch_paid) return;
  space->batch_paid = true;
  for (unsigned each = 0; each < space->card_count && !space->serving; ++each) {
    heddle_flush(space->cards[each].device);
    heddle_set_patience(space->cards[each].device, MIGRATION_PATIENCE_NS);
  }
  spend_time(space, space->cards[card].paging.batch_ns);
}

bool heddle_recover_cards(struct heddle_managed* space) {
  bool any = false;
  for (unsigned index = 0; index < space->card_count && space->host.recover; ++index) {
    const struct heddle_managed_card* card = &space->cards[index];
    /* The caller of the wait that is serving faults will hear of its own card. */
    if (card->device->health != HEDDLE_ERROR_TIMEOUT || card == space->serving) continue;
    space->host.recover(space->host.context, card->device);
    any |= card->device->health == HEDDLE_OK;
  }
  return any;
}

enum heddle_status heddle_clear_frame(struct heddle_device* device, uint64_t offset,
                                      uint64_t bytes) {
  const struct heddle_command command = {
      .opcode = HEDDLE_COMMAND_FILL,
      .fill = {.destination = HEDDLE_PHYSICAL_BASE + offset, .bytes = bytes}};
  return heddle_execute(device, &command);
}

/* The card that receives does the copying, or for the host the one that gives. */
static enum heddle_status copy_blocks(struct heddle_managed* space, struct heddle_chunk* chunk,
                                      uint32_t blocks, unsigned from, unsigned to) {
  if (!blocks) return HEDDLE_OK;
  const bool inward = to != HEDDLE_PLACE_HOST;
  struct heddle_managed_card* card = &space->cards[inward ? to : from];
  /* A card that has timed out no longer answers on the bus. */
  if (from != HEDDLE_PLACE_HOST && space->cards[from].device->health != HEDDLE_OK) {
    return space->cards[from].device->health;
  }
  const uint64_t on_bus = heddle_chunk_on_bus(space, chunk, inward ? from : to);
  if (!on_bus) return heddle_fail(card->device, HEDDLE_ERROR_HOST_MEMORY, "cannot pin a chunk");
  const uint64_t near = HEDDLE_PHYSICAL_BASE + chunk->stays[inward ? to : from].frame;
  const uint64_t far = HEDDLE_HOST_BASE + on_bus;
  struct heddle_migration* migration = &card->migration;
  uint64_t* moved = !inward                     ? &migration->bytes_to_host
                    : from == HEDDLE_PLACE_HOST ? &migration->bytes_from_host
                                                : &migration->bytes_from_peers;
  card->involved = true;
  if (space->cause == HEDDLE_MIGRATION_CARD_FAULT || space->cause == HEDDLE_MIGRATION_HOST_FAULT) {
    spend_time(space, (uint64_t)heddle_count_blocks(blocks) * card->paging.block_ns);
  }
  for (struct heddle_run run; heddle_take_run(&blocks, &run); *moved += run.bytes) {
    const struct heddle_command command = {
        .opcode = HEDDLE_COMMAND_COPY,
        .copy = {.destination = {(inward ? near : far) + run.offset},
                 .source = {(inward ? far : near) + run.offset},
                 .size = {run.bytes, 1, 1}}};
    const enum heddle_status status = heddle_execute(card->device, &command);
    if (status != HEDDLE_OK) return status;
  }
  return HEDDLE_OK;
}

/* Gives `to` the bytes of blocks that it lacks, and that nobody can write any more. */
static enum heddle_status supply_blocks(struct heddle_managed* space, struct heddle_chunk* chunk,
                                        uint32_t blocks, unsigned to) {
  const uint32_t populated = heddle_populated(space, chunk, blocks);
  enum heddle_status status = HEDDLE_OK;
  for (unsigned from = 0; from < HEDDLE_PLACES && status == HEDDLE_OK; ++from) {
    status = copy_blocks(space, chunk, populated & heddle_supplied_by(chunk, from), from, to);
  }
  uint32_t zeros = blocks & ~populated;
  for (struct heddle_run run; status == HEDDLE_OK && heddle_take_run(&zeros, &run);) {
    struct heddle_managed_card* card = &space->cards[to];
    status = heddle_clear_frame(card->device, chunk->stays[to].frame + run.offset, run.bytes);
    if (status == HEDDLE_OK) card->migration.bytes_cleared += run.bytes;
  }
  return status;
}

enum heddle_status heddle_move_blocks(struct heddle_managed* space, struct heddle_chunk* chunk,
                                      uint32_t blocks, unsigned to, unsigned leaving) {
  const uint32_t arriving = to == HEDDLE_PLACE_NONE ? 0 : blocks & ~chunk->held[to];
  leaving &= ~(1u << to);
  uint32_t changing = arriving;
  for (unsigned place = 0; place < HEDDLE_PLACES; ++place) {
    if (leaving >> place & 1) changing |= blocks & chunk->held[place];
  }
  if (!changing) return HEDDLE_OK;
  for (unsigned card = 0; card < space->card_count; ++card) {
    const bool takes_part = to < HEDDLE_PLACE_HOST ? card == to : chunk->held[card] & changing;
    if (takes_part) heddle_pay_for_batch(space, card);
  }

  heddle_protect_blocks(space, chunk, changing & chunk->held[HEDDLE_PLACE_HOST],
                        HEDDLE_ACCESS_NONE);
  for (unsigned card = 0; card < space->card_count; ++card) {
    heddle_hide_from_card(space, chunk, card, changing);
  }
  enum heddle_status status = heddle_commit_views(space);
  if (status == HEDDLE_OK && arriving) status = supply_blocks(space, chunk, arriving, to);
  if (status != HEDDLE_OK && heddle_recover_cards(space)) {
    status = arriving ? supply_blocks(space, chunk, arriving, to) : HEDDLE_OK;
  }

  for (unsigned place = 0; place < HEDDLE_PLACES && status == HEDDLE_OK; ++place) {
    if (place == to) chunk->held[place] |= blocks;
    if (leaving >> place & 1) chunk->held[place] &= ~blocks;
  }
  heddle_show_to_host(space, chunk, changing);
  heddle_follow_advice(space, chunk, changing);
  heddle_return_empty_frames(space, chunk);
  return status;
}

enum heddle_status heddle_bring_blocks(struct heddle_managed* space, struct heddle_chunk* chunk,
                                       uint32_t blocks, uint32_t written, unsigned to) {
  const uint32_t copied = blocks & chunk->read_mostly & ~written;
  const enum heddle_status status = heddle_move_blocks(space, chunk, copied, to, 0);
  if (status != HEDDLE_OK) return status;
  return heddle_move_blocks(space, chunk, blocks & ~copied, to, HEDDLE_EVERY_PLACE);
}

void heddle_return_empty_frames(struct heddle_managed* space, struct heddle_chunk* chunk) {
  for (unsigned index = 0; index < space->card_count; ++index) {
    struct heddle_managed_card* card = &space->cards[index];
    struct heddle_stay* stay = &chunk->stays[index];
    if (!stay->has_frame || chunk->held[index]) continue;
    const struct heddle_resident last = card->residents[--card->resident_count];
    card->residents[stay->resident] = last;
    heddle_chunk_at(space, last.address)->stays[index].resident = stay->resident;
    stay->has_frame = false;
    heddle_return_frames(card->device, stay->frame);
  }
}

enum heddle_status heddle_evict_chunk(struct heddle_managed* space, unsigned index) {
  struct heddle_managed_card* card = &space->cards[index];
  uint64_t count = 0;
  for (uint64_t each = 0; each < card->resident_count; ++each) {
    struct heddle_resident resident = card->residents[each];
    resident.blocks = heddle_chunk_at(space, resident.address)->held[index];
    if (resident.used != space->stamp) card->candidates[count++] = resident;
  }
  if (count == 0) return HEDDLE_ERROR_DEVICE_MEMORY;
  const struct heddle_paging* paging = &card->paging;
  const uint64_t choice =
      paging->victim ? paging->victim(paging->context, card->candidates, count) % count : 0;
  struct heddle_chunk* chunk = heddle_chunk_at(space, card->candidates[choice].address);

  const uint32_t unique = chunk->held[index] & ~heddle_duplicated(chunk);
  enum heddle_status status =
      heddle_move_blocks(space, chunk, unique, HEDDLE_PLACE_HOST, 1u << index);
  if (status == HEDDLE_OK) {
    status = heddle_move_blocks(space, chunk, chunk->held[index], HEDDLE_PLACE_NONE, 1u << index);
  }
  card->migration.evictions += status == HEDDLE_OK;
  return status;
}

void heddle_note_use(struct heddle_managed* space, const struct heddle_chunk* chunk,
                     unsigned card) {
  const struct heddle_stay* stay = &chunk->stays[card];
  if (stay->has_frame) space->cards[card].residents[stay->resident].used = space->stamp;
}

enum heddle_status heddle_claim_frame(struct heddle_managed* space, struct heddle_chunk* chunk,
                                      unsigned index) {
  struct heddle_managed_card* card = &space->cards[index];
  struct heddle_stay* stay = &chunk->stays[index];
  while (!stay->has_frame) {
    enum heddle_status status = heddle_take_frames(card->device, HEDDLE_CHUNK_BYTES, &stay->frame);
    if (status == HEDDLE_OK) {
      stay->has_frame = true;
      stay->resident = card->resident_count++;
      card->residents[stay->resident] =
          (struct heddle_resident){.address = chunk->address, .arrived = ++space->arrivals};
    }
    if (status == HEDDLE_ERROR_DEVICE_MEMORY) status = heddle_evict_chunk(space, index);
    if (status != HEDDLE_OK) return status;
  }
  heddle_note_use(space, chunk, index);
  return HEDDLE_OK;
}
