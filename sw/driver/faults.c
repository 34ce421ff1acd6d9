#include "faults.h"

#include "pages.h"
#include "rings.h"

void heddle_set_pager(struct heddle_device* device, const struct heddle_pager* pager) {
  device->memory.pager = pager ? *pager : (struct heddle_pager){0};
}

void heddle_begin_paging(struct heddle_device* device) { ++device->memory.paging_depth; }

void heddle_end_paging(struct heddle_device* device) { --device->memory.paging_depth; }

enum heddle_status heddle_cancel_fault(struct heddle_device* device, uint64_t address) {
  const struct heddle_command command = {.opcode = HEDDLE_COMMAND_CANCEL_FAULT,
                                         .cancel = {HEDDLE_PAGE_FAULT_PAGE(address)}};
  return heddle_execute(device, &command);
}

bool heddle_serve_faults(struct heddle_device* device) {
  struct heddle_page_faults* batch = &device->shared->page_faults;
  uint64_t count = __atomic_load_n(&batch->count, __ATOMIC_ACQUIRE);
  if (count == 0 || device->memory.paging_depth != 0 || device->health != HEDDLE_OK) return false;
  if (count > HEDDLE_MAX_PAGE_FAULTS) count = HEDDLE_MAX_PAGE_FAULTS;
  batch->count = 0;

  const struct heddle_pager* pager = &device->memory.pager;
  heddle_begin_paging(device);
  if (pager->serve) {
    pager->serve(pager->context, device, batch->faults, (unsigned)count);
  } else {
    for (unsigned index = 0; index < count; ++index) {
      heddle_cancel_fault(device, batch->faults[index]);
    }
  }
  heddle_commit_and_replay(device);
  heddle_end_paging(device);
  return true;
}

bool heddle_ask_for_room(struct heddle_device* device, uint64_t bytes) {
  const struct heddle_pager* pager = &device->memory.pager;
  const uint64_t most = device->limits.vram_bytes - device->memory.allocated_bytes;
  if (!pager->make_room || device->memory.paging_depth != 0 || bytes > most) return false;
  heddle_begin_paging(device);
  const bool made = pager->make_room(pager->context, device, bytes);
  heddle_end_paging(device);
  return made;
}

void heddle_tell_pager_of_ends(struct heddle_device* device) {
  const struct heddle_pager* pager = &device->memory.pager;
  if (!pager->commands_ended || device->memory.paging_depth != 0) return;
  uint64_t ended = 0;
  for (unsigned queue = 0; queue < HEDDLE_QUEUES; ++queue) ended += device->queues[queue].done;
  if (ended == device->memory.ends_told) return;
  device->memory.ends_told = ended;
  heddle_begin_paging(device);
  pager->commands_ended(pager->context, device);
  heddle_end_paging(device);
}
