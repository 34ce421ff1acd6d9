/* Turns the queues' calls into commands. */
#include "rings.h"
#include "stacks.h"

static enum heddle_status invalid(struct heddle_device* device, struct heddle_fence* fence,
                                  const char* format, uint64_t value) {
  return heddle_refuse(fence, heddle_fail(device, HEDDLE_ERROR_INVALID, format, value));
}

static enum heddle_status enqueue(struct heddle_device* device, unsigned queue,
                                  const struct heddle_command* command, uint64_t tag,
                                  struct heddle_fence* fence) {
  if (queue >= HEDDLE_QUEUES) return invalid(device, fence, "there is no queue %u", queue);
  return heddle_submit(device, queue, command, tag, fence);
}

static bool is_across_link(const struct heddle_device* device, uint64_t address) {
  return HEDDLE_IS_HOST(address) || HEDDLE_IS_PEER(address) ||
         (HEDDLE_IS_VRAM(address) && HEDDLE_CARD_OF(address) != device->card);
}

/* Each direction of the link has its engine. Work inside the card takes whichever is free. */
static uint32_t engines_for(const struct heddle_device* device, uint64_t destination,
                            uint64_t source) {
  if (is_across_link(device, destination)) return 1u << HEDDLE_DOWNLOAD_ENGINE;
  if (is_across_link(device, source)) return 1u << HEDDLE_UPLOAD_ENGINE;
  return 1u << HEDDLE_UPLOAD_ENGINE | 1u << HEDDLE_DOWNLOAD_ENGINE;
}

enum heddle_status heddle_queue_copy(struct heddle_device* device, unsigned queue,
                                     const struct heddle_copy* copy, struct heddle_fence* fence) {
  const struct heddle_region* to = &copy->destination;
  const struct heddle_region* from = &copy->source;
  const struct heddle_command command = {
      .opcode = HEDDLE_COMMAND_COPY,
      .copy = {.tag = copy->tag,
               .destination = {to->address, to->row_pitch, to->slice_pitch},
               .source = {from->address, from->row_pitch, from->slice_pitch},
               .size = {copy->bytes, copy->rows ? copy->rows : 1, copy->slices ? copy->slices : 1},
               .stream = copy->stream,
               .engines = engines_for(device, to->address, from->address)}};
  return enqueue(device, queue, &command, copy->tag, fence);
}

enum heddle_status heddle_queue_fill(struct heddle_device* device, unsigned queue,
                                     const struct heddle_fill* fill, struct heddle_fence* fence) {
  const uint32_t period = fill->pattern_bytes;
  if (period == 0 || HEDDLE_MAX_PATTERN_BYTES % period != 0 || fill->bytes % period != 0) {
    return invalid(device, fence,
                   "a pattern of %u bytes is not a power of two up to 128 that divides the fill",
                   period);
  }
  struct heddle_command command = {.opcode = HEDDLE_COMMAND_FILL,
                                   .fill = {.destination = fill->destination,
                                            .bytes = fill->bytes,
                                            .engines = engines_for(device, fill->destination, 0)}};
  for (unsigned offset = 0; offset < HEDDLE_MAX_PATTERN_BYTES; offset += period) {
    __builtin_memcpy((uint8_t*)command.fill.pattern + offset, fill->pattern, period);
  }
  return enqueue(device, queue, &command, 0, fence);
}

static enum heddle_status reserve_arguments(struct heddle_device* device,
                                            struct heddle_arguments* arguments) {
  const struct heddle_bus* bus = &device->bus;
  const uint64_t bytes = HEDDLE_RING_SLOTS * sizeof *arguments->slots;
  if (!arguments->slots) arguments->slots = bus->allocate(bus->context, bytes);
  if (arguments->slots && !arguments->bus_address) {
    arguments->bus_address = bus->map(bus->context, arguments->slots, bytes);
  }
  if (arguments->bus_address) return HEDDLE_OK;
  return heddle_fail(device, HEDDLE_ERROR_HOST_MEMORY, "no host memory for a queue's arguments");
}

enum heddle_status heddle_queue_launch(struct heddle_device* device, unsigned queue,
                                       const struct heddle_launch* launch, const void* arguments,
                                       struct heddle_fence* fence) {
  if (queue >= HEDDLE_QUEUES) return invalid(device, fence, "there is no queue %u", queue);
  if (launch->argument_bytes > HEDDLE_MAX_ARGUMENT_BYTES) {
    return invalid(device, fence, "%u bytes of arguments are over the limit of 4096",
                   launch->argument_bytes);
  }
  struct heddle_command command = {.opcode = HEDDLE_COMMAND_LAUNCH,
                                   .launch = {*launch, device->watchdog_ns}};
  struct heddle_launch* descriptor = &command.launch.descriptor;
  struct heddle_arguments* room = &device->arguments[queue];
  enum heddle_status status = heddle_make_room(device, queue);
  if (status == HEDDLE_OK) status = reserve_arguments(device, room);
  if (status == HEDDLE_OK) {
    status = heddle_take_stacks(device, queue, launch->stack_bytes, &descriptor->stacks);
  }
  if (status != HEDDLE_OK) return heddle_refuse(fence, status);

  const uint64_t slot = device->queues[queue].put % HEDDLE_RING_SLOTS;
  if (launch->argument_bytes)
    __builtin_memcpy(room->slots[slot], arguments, launch->argument_bytes);
  descriptor->arguments = HEDDLE_HOST_BASE + room->bus_address + slot * sizeof *room->slots;
  return heddle_submit(device, queue, &command, launch->tag, fence);
}

void heddle_set_watchdog(struct heddle_device* device, uint64_t limit_ns) {
  /* The firmware adds the time to it. */
  device->watchdog_ns = limit_ns <= INT64_MAX ? limit_ns : 0;
}

enum heddle_status heddle_queue_marker(struct heddle_device* device, unsigned queue,
                                       const struct heddle_fence* after,
                                       struct heddle_fence* fence) {
  struct heddle_command command = {.opcode = HEDDLE_COMMAND_WAIT};
  if (after && after->status == HEDDLE_PENDING) {
    command.wait.ring = after->queue;
    command.wait.done = after->sequence;
  }
  return enqueue(device, queue, &command, 0, fence);
}
