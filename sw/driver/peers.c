/* Another card's buffers, as pages on the bus behind its BAR 2. */
#include "heddle/driver/peers.h"

#include <stddef.h>

#include "blocks.h"
#include "bounds.h"
#include "memory.h"

uint64_t heddle_vram_bus_address(const struct heddle_device* device) { return device->vram_window; }

uint64_t heddle_peer_address(const struct heddle_device* peer, uint64_t address) {
  return HEDDLE_PEER_BASE + peer->vram_window + HEDDLE_VRAM_OFFSET(address);
}

static struct heddle_block* mapping_at(const struct heddle_device* device, uint64_t address) {
  struct heddle_block* block = heddle_block_before(&device->memory.foreign, address);
  return block && block->uses && address - block->taken.offset < block->taken.bytes ? block : NULL;
}

/* Guard gaps keep buffers on separate small pages, so no other becomes visible with this one. */
static struct heddle_extent pages_of_peer(const struct heddle_block* block) {
  return heddle_whole_pages(block->taken, HEDDLE_PAGE_BYTES);
}

enum heddle_status heddle_map_peer(struct heddle_device* device, struct heddle_device* peer,
                                   uint64_t address) {
  const struct heddle_block* buffer = heddle_buffer_at(peer, address);
  if (!buffer || peer->card == device->card || !peer->vram_window) {
    return heddle_fail(device, HEDDLE_ERROR_INVALID, "%x is in no buffer of another card", address);
  }
  struct heddle_block* known = mapping_at(device, address);
  if (known) {
    ++known->uses;
    return HEDDLE_OK;
  }

  struct heddle_block block = *buffer;
  block.taken.offset = heddle_address_of(peer, buffer);
  block.uses = 1;
  const struct heddle_extent pages = pages_of_peer(&block);
  enum heddle_status status = HEDDLE_OK;
  do {
    status = heddle_map_pages(device, pages.offset, pages.bytes,
                              peer->vram_window + HEDDLE_VRAM_OFFSET(pages.offset),
                              HEDDLE_PTE_BUS | heddle_flags_of(&block) | HEDDLE_PTE_WRITE);
  } while (heddle_may_retry(device, status, HEDDLE_LARGE_PAGE_BYTES));
  if (status == HEDDLE_OK) status = heddle_commit_pages(device);
  if (status == HEDDLE_OK) status = heddle_add_foreign(device, &block);
  if (status != HEDDLE_OK) heddle_unmap_pages(device, pages.offset, pages.bytes);
  return status;
}

enum heddle_status heddle_unmap_peer(struct heddle_device* device, struct heddle_device* peer,
                                     uint64_t address) {
  struct heddle_block* known = mapping_at(device, address);
  if (!known || HEDDLE_CARD_OF(address) != peer->card) {
    return heddle_fail(device, HEDDLE_ERROR_INVALID, "%x is in no mapped buffer of card %u",
                       address, (uint64_t)peer->card);
  }
  if (--known->uses != 0) return HEDDLE_OK;
  const struct heddle_extent pages = pages_of_peer(known);
  heddle_unmap_pages(device, pages.offset, pages.bytes);
  const enum heddle_status status = heddle_remove_bounds(device, known->taken.offset);
  return status == HEDDLE_OK ? heddle_commit_pages(device) : status;
}
