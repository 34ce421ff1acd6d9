/* Threads' stacks. A warp finds its own by its slot and its launch's size of stack, so launches
 * that may overlap can share a buffer only if those sizes agree. */
#include "stacks.h"

#include <stddef.h>

/* Pass HEDDLE_QUEUES for no exception. */
static bool is_in_use(const struct heddle_device* device, const struct heddle_stacks* stacks,
                      unsigned except_queue) {
  for (uint32_t rest = device->busy_rings & ~(1u << HEDDLE_DRIVER_RING); rest; rest &= rest - 1) {
    const unsigned queue = __builtin_ctz(rest);
    if (queue != except_queue && device->queues[queue].done < stacks->used_until[queue])
      return true;
  }
  return false;
}

static bool suits(const struct heddle_device* device, const struct heddle_stacks* stacks,
                  unsigned queue, uint32_t stack_bytes) {
  if (stacks->capacity < stack_bytes) return false;
  const bool has_one_size = device->queues[stacks->mixed_queue].done >= stacks->mixed_until;
  return (has_one_size && stacks->stack_bytes == stack_bytes) || !is_in_use(device, stacks, queue);
}

/* Frees the idle buffers, which have all proved too small. Gives a free entry, if there is one. */
static struct heddle_stacks* free_idle(struct heddle_device* device) {
  struct heddle_stacks* vacant = NULL;
  for (unsigned index = HEDDLE_QUEUES; index-- > 0;) {
    struct heddle_stacks* stacks = &device->stacks[index];
    if (stacks->address && !is_in_use(device, stacks, HEDDLE_QUEUES)) {
      heddle_free(device, stacks->address);
      *stacks = (struct heddle_stacks){0};
    }
    if (!stacks->address) vacant = stacks;
  }
  return vacant;
}

static enum heddle_status add_buffer(struct heddle_device* device, uint32_t stack_bytes,
                                     struct heddle_stacks** added) {
  const struct heddle_limits* limits = &device->limits;
  const uint64_t threads = (uint64_t)limits->sm_count * limits->warps * limits->warp_size;
  struct heddle_stacks* stacks = *added = free_idle(device);
  const enum heddle_status status =
      stacks
          ? heddle_allocate_in(device, HEDDLE_VIEW_RUNTIME, threads * stack_bytes, &stacks->address)
          : HEDDLE_ERROR_DEVICE_MEMORY;
  if (status == HEDDLE_OK) stacks->capacity = stack_bytes;
  if (status != HEDDLE_ERROR_DEVICE_MEMORY) return status;
  return heddle_fail(device, status, "VRAM has no room for stacks of %u bytes for %u threads",
                     (uint64_t)stack_bytes, threads);
}

enum heddle_status heddle_take_stacks(struct heddle_device* device, unsigned queue,
                                      uint32_t stack_bytes, uint64_t* address) {
  *address = 0;
  if (stack_bytes == 0) return HEDDLE_OK;
  struct heddle_stacks* stacks = device->stacks;
  while (stacks != device->stacks + HEDDLE_QUEUES && !suits(device, stacks, queue, stack_bytes)) {
    ++stacks;
  }
  if (stacks == device->stacks + HEDDLE_QUEUES) {
    enum heddle_status status = add_buffer(device, stack_bytes, &stacks);
    if (status == HEDDLE_ERROR_DEVICE_MEMORY && device->busy_rings) {
      heddle_finish(device);
      status = add_buffer(device, stack_bytes, &stacks);
    }
    if (status != HEDDLE_OK) return status;
  }

  if (stacks->stack_bytes != stack_bytes) {
    stacks->stack_bytes = stack_bytes;
    stacks->mixed_queue = queue;
    stacks->mixed_until = stacks->used_until[queue];
  }
  stacks->used_until[queue] = device->queues[queue].put + 1;
  *address = stacks->address;
  return HEDDLE_OK;
}

void heddle_release_stacks(struct heddle_device* device) {
  for (unsigned index = 0; index < HEDDLE_QUEUES; ++index) {
    struct heddle_stacks* stacks = &device->stacks[index];
    *stacks = (struct heddle_stacks){.address = stacks->address, .capacity = stacks->capacity};
  }
}
