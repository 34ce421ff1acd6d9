/* What managed memory is built on: frames of VRAM, pages, bounds and faults.
 *
 * The driver keeps a shadow of the page tables. Mapping and unmapping change only that, and a
 * commit brings the card up to date. All of it outlasts a reset, as VRAM's bytes do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "heddle/driver/driver.h"
#include "heddle/registers/page_tables.h"

/* ---- Frames ---- */

/* Takes `bytes` of VRAM, a power of two from a small page to a large one, aligned to their size.
 * The list of them is searched, so take few and large ones. HEDDLE_ERROR_DEVICE_MEMORY if there is
 * no room; the pager is not asked. The next mapping of up to a large page then needs no room.
 * Engines reach a frame at HEDDLE_PHYSICAL_BASE + its offset. */
enum heddle_status heddle_take_frames(struct heddle_device* device, uint64_t bytes,
                                      uint64_t* offset);
/* Nothing may be mapped to them, as of the last commit. */
void heddle_return_frames(struct heddle_device* device, uint64_t offset);
/* Where other cards find this one's VRAM. */
uint64_t heddle_vram_bus_address(const struct heddle_device* device);

/* ---- Pages. Addresses and sizes are multiples of HEDDLE_PAGE_BYTES. ---- */

/* Maps a range to `target`, which is an offset into VRAM or, with HEDDLE_PTE_BUS, a bus address.
 * `flags` may also have HEDDLE_PTE_WRITE and HEDDLE_PTE_EXECUTE. It replaces whatever was there,
 * with large pages wherever the range covers one and `target` is aligned for it.
 * These two fail, and change nothing, only if there is no room for a table, which unmapping needs
 * only to split a large page. */
enum heddle_status heddle_map_pages(struct heddle_device* device, uint64_t address, uint64_t bytes,
                                    uint64_t target, uint64_t flags);
enum heddle_status heddle_unmap_pages(struct heddle_device* device, uint64_t address,
                                      uint64_t bytes);
/* Writes the changes, behind whatever is on the driver's ring, and waits. After it the card no
 * longer uses any mapping that was replaced, and its accesses through those have ended. */
enum heddle_status heddle_commit_pages(struct heddle_device* device);

/* ---- Bounds: a kernel may write only within these, whatever the pages allow ---- */

enum heddle_status heddle_add_bounds(struct heddle_device* device, uint64_t address,
                                     uint64_t bytes);
enum heddle_status heddle_remove_bounds(struct heddle_device* device, uint64_t address);

/* ---- Faults ---- */

/* Whoever moves managed pages. Any hook may be null. */
struct heddle_pager {
  void* context;
  /* Gets a batch of faults, each a page's address with HEDDLE_PAGE_FAULT_ flags, oldest first and
   * no page twice. It is called from waits and polls, but never from within heddle_execute(), a
   * commit, or another call of a hook. When it returns the driver commits and replays. What is
   * still missing then faults again, so it may serve only part of a batch: each lane goes on as
   * soon as its own page is there. Without this hook every fault is cancelled. */
  void (*serve)(void* context, struct heddle_device* device, const uint64_t* faults,
                unsigned count);
  /* A buffer of `bytes` does not fit. Returns whether it has given back any frames, and is then
   * called again if that was not enough. */
  bool (*make_room)(void* context, struct heddle_device* device, uint64_t bytes);
  /* Commands of the queues have ended since the last call. It is called where serve() may be. */
  void (*commands_ended)(void* context, struct heddle_device* device);
};

/* Takes a copy; null removes it. */
void heddle_set_pager(struct heddle_device* device, const struct heddle_pager* pager);
/* From within serve(): the launches that wait for this page end with a fault, and the copies with
 * HEDDLE_ERROR_DMA. */
enum heddle_status heddle_cancel_fault(struct heddle_device* device, uint64_t address);
/* While more of these have begun than ended, waits and polls leave faults unserved. */
void heddle_begin_paging(struct heddle_device* device);
void heddle_end_paging(struct heddle_device* device);
