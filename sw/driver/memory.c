/* Buffers in VRAM, pinned host memory, and the driver's own copies. */
#include "memory.h"

#include "blocks.h"
#include "bounds.h"
#include "faults.h"
#include "rings.h"
#include "tables.h"

/* A module has pages of its own, so that its code can be read-only. Other buffers share theirs. */
static uint64_t page_bytes_of(const struct heddle_device* device,
                              const struct heddle_block* buffer) {
  const bool is_large = device->memory.has_large_pages && buffer->view != HEDDLE_VIEW_MODULES;
  return is_large ? HEDDLE_LARGE_PAGE_BYTES : HEDDLE_PAGE_BYTES;
}

/* `part` counts from the start of the buffer. */
static enum heddle_status map_part(struct heddle_device* device, const struct heddle_block* buffer,
                                   struct heddle_extent part, uint64_t flags) {
  if (part.bytes == 0) return HEDDLE_OK;
  part.offset += heddle_address_of(device, buffer);
  const struct heddle_extent pages = heddle_whole_pages(part, page_bytes_of(device, buffer));
  return heddle_map_pages(device, pages.offset, pages.bytes, HEDDLE_VRAM_OFFSET(pages.offset),
                          heddle_flags_of(buffer) | flags);
}

/* Unmaps the pages that no other buffer of its view lies in, and gives up its place. */
static void withdraw_buffer(struct heddle_device* device, struct heddle_block* buffer) {
  const struct heddle_blocks* list = &device->memory.vram;
  const uint64_t page_bytes = page_bytes_of(device, buffer);
  const struct heddle_extent pages = heddle_whole_pages(buffer->taken, page_bytes);
  uint64_t begin = pages.offset;
  uint64_t end = pages.offset + pages.bytes;
  for (const struct heddle_block* other = buffer;
       other != list->items && other[-1].taken.offset + other[-1].taken.bytes > begin; --other) {
    if (other[-1].view == buffer->view) begin += page_bytes;
  }
  for (const struct heddle_block* other = buffer + 1;
       other != list->items + list->count && other->taken.offset < end; ++other) {
    if (other->view == buffer->view) end -= page_bytes;
  }
  const uint64_t base = heddle_address_of(device, buffer) - buffer->taken.offset;
  heddle_vacate(device, buffer);
  /* This splits no page, so it cannot fail. */
  if (begin < end) heddle_unmap_pages(device, base + begin, end - begin);
}

static enum heddle_status install_buffer(struct heddle_device* device,
                                         struct heddle_block* buffer) {
  enum heddle_status status = heddle_place_buffer(device, buffer);
  if (status != HEDDLE_OK) return status;
  const uint64_t address = heddle_address_of(device, buffer);
  status = map_part(device, buffer, (struct heddle_extent){0, buffer->taken.bytes}, 0);
  if (status == HEDDLE_OK && buffer->view == HEDDLE_VIEW_MODULES) {
    status = map_part(device, buffer, buffer->writable, HEDDLE_PTE_WRITE);
  }
  if (status == HEDDLE_OK) status = heddle_commit_pages(device);
  if (status == HEDDLE_OK) {
    status = heddle_send_bounds(device, HEDDLE_COMMAND_ADD_BUFFER, address, buffer);
  }
  if (status != HEDDLE_OK) withdraw_buffer(device, heddle_buffer_at(device, address));
  return status;
}

bool heddle_may_retry(struct heddle_device* device, enum heddle_status status, uint64_t bytes) {
  return status == HEDDLE_ERROR_DEVICE_MEMORY && heddle_ask_for_room(device, bytes);
}

enum heddle_status heddle_allocate(struct heddle_device* device, uint64_t bytes,
                                   uint64_t* address) {
  return heddle_allocate_in(device, HEDDLE_VIEW_PROGRAM, bytes, address);
}

enum heddle_status heddle_allocate_in(struct heddle_device* device, enum heddle_view view,
                                      uint64_t bytes, uint64_t* address) {
  const struct heddle_extent all = {0, bytes};
  return heddle_allocate_partly_writable(device, view, bytes, all, address);
}

enum heddle_status heddle_allocate_partly_writable(struct heddle_device* device,
                                                   enum heddle_view view, uint64_t bytes,
                                                   struct heddle_extent writable,
                                                   uint64_t* address) {
  if (device->health != HEDDLE_OK) return device->health;
  if (bytes == 0) return heddle_fail(device, HEDDLE_ERROR_INVALID, "a buffer of no bytes");
  struct heddle_block buffer = {.taken.bytes = bytes, .writable = writable, .view = view};
  enum heddle_status status = HEDDLE_OK;
  do status = install_buffer(device, &buffer);
  while (heddle_may_retry(device, status, bytes));
  if (status != HEDDLE_OK) return status;
  device->memory.allocated_bytes += bytes;
  *address = heddle_address_of(device, &buffer);
  return HEDDLE_OK;
}

enum heddle_status heddle_free(struct heddle_device* device, uint64_t address) {
  struct heddle_block* place = heddle_buffer_at(device, address);
  if (!place || heddle_address_of(device, place) != address) {
    return heddle_fail(device, HEDDLE_ERROR_INVALID, "no buffer begins at %x", address);
  }
  const struct heddle_block buffer = *place;
  withdraw_buffer(device, place);
  device->memory.allocated_bytes -= buffer.taken.bytes;
  const enum heddle_status status =
      heddle_send_bounds(device, HEDDLE_COMMAND_REMOVE_BUFFER, address, &buffer);
  return status == HEDDLE_OK ? heddle_commit_pages(device) : status;
}

uint64_t heddle_allocated_bytes(const struct heddle_device* device) {
  return device->memory.allocated_bytes;
}

enum heddle_status heddle_restore_memory(struct heddle_device* device) {
  const enum heddle_status status = heddle_commit_pages(device);
  return status == HEDDLE_OK ? heddle_restore_bounds(device) : status;
}

void heddle_forget_memory(struct heddle_device* device) {
  const struct heddle_memory* memory = &device->memory;
  heddle_release_tables(device);
  if (memory->vram.items) device->bus.release(device->bus.context, memory->vram.items);
  if (memory->foreign.items) device->bus.release(device->bus.context, memory->foreign.items);
}

enum heddle_status heddle_pin(struct heddle_device* device, void* memory, uint64_t bytes,
                              uint64_t* address) {
  if (!memory || bytes == 0) return heddle_fail(device, HEDDLE_ERROR_INVALID, "nothing to pin");
  const uint64_t bus_address = device->bus.map(device->bus.context, memory, bytes);
  if (!bus_address) {
    return heddle_fail(device, HEDDLE_ERROR_HOST_MEMORY, "cannot pin %u bytes", bytes);
  }
  *address = HEDDLE_HOST_BASE + bus_address;
  return HEDDLE_OK;
}

enum heddle_status heddle_pin_in_place(struct heddle_device* device, void* memory, uint64_t bytes,
                                       uint64_t* address) {
  const struct heddle_bus* bus = &device->bus;
  const uint64_t own = (uintptr_t)memory;
  const bool in_reach = own >= HEDDLE_IN_PLACE_BASE && own < HEDDLE_HOST_BASE && bytes != 0 &&
                        bytes <= HEDDLE_HOST_BASE - own;
  if (!in_reach || !bus->map_in_place || !bus->map_in_place(bus->context, memory, bytes)) {
    return heddle_pin(device, memory, bytes, address);
  }
  *address = own;
  return HEDDLE_OK;
}

void heddle_unpin(struct heddle_device* device, uint64_t address) {
  device->bus.unmap(device->bus.context, HEDDLE_BUS_ADDRESS(address));
}

static enum heddle_status exchange(struct heddle_device* device, uint64_t on_card, void* on_host,
                                   uint64_t bytes, bool to_card) {
  if (bytes == 0) return HEDDLE_OK;
  uint64_t pinned = 0;
  enum heddle_status status = heddle_pin(device, on_host, bytes, &pinned);
  if (status != HEDDLE_OK) return status;
  const struct heddle_command command = {.opcode = HEDDLE_COMMAND_COPY,
                                         .copy = {.destination = {to_card ? on_card : pinned},
                                                  .source = {to_card ? pinned : on_card},
                                                  .size = {bytes, 1, 1}}};
  status = heddle_execute(device, &command);
  heddle_unpin(device, pinned);
  return status;
}

enum heddle_status heddle_write(struct heddle_device* device, uint64_t destination,
                                const void* source, uint64_t bytes) {
  return exchange(device, destination, (void*)source, bytes, true);
}

enum heddle_status heddle_read(struct heddle_device* device, void* destination, uint64_t source,
                               uint64_t bytes) {
  return exchange(device, source, destination, bytes, false);
}
