/* What the rest of the driver needs of the allocator. */
#pragma once

#include "state.h"

/* A buffer of which kernels may write only a part. */
enum heddle_status heddle_allocate_partly_writable(struct heddle_device* device,
                                                   enum heddle_view view, uint64_t bytes,
                                                   struct heddle_extent writable,
                                                   uint64_t* address);
/* Gives a card that has been reset its pages and bounds again. */
enum heddle_status heddle_restore_memory(struct heddle_device* device);
/* Frees the host memory that describes the card's. */
void heddle_forget_memory(struct heddle_device* device);

/* Whether `status` says that VRAM is full, and room has now been made for `bytes`. */
bool heddle_may_retry(struct heddle_device* device, enum heddle_status status, uint64_t bytes);

static inline struct heddle_extent heddle_whole_pages(struct heddle_extent extent,
                                                      uint64_t page_bytes) {
  const uint64_t begin = extent.offset & -page_bytes;
  return (struct heddle_extent){begin,
                                heddle_round_up(extent.offset + extent.bytes, page_bytes) - begin};
}

/* Of the pages that lie outside a buffer's writable part, or share it with a neighbour. */
static inline uint64_t heddle_flags_of(const struct heddle_block* buffer) {
  return buffer->view == HEDDLE_VIEW_MODULES ? HEDDLE_PTE_EXECUTE : HEDDLE_PTE_WRITE;
}
