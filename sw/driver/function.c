#include "function.h"

#include "heddle/pcie_config/config_space.h"
#include "heddle/registers/registers.h"

enum { MAX_CAPABILITIES = 48, BAR_FOR_IO = 1 };

uint32_t heddle_config_read(struct heddle_function function, unsigned offset) {
  return function.bus->config_read(function.bus->context, function.id, (uint16_t)offset);
}

void heddle_config_write(struct heddle_function function, unsigned offset, uint32_t value) {
  function.bus->config_write(function.bus->context, function.id, (uint16_t)offset, value);
}

bool heddle_is_card(struct heddle_function function) {
  return heddle_config_read(function, HEDDLE_PCI_VENDOR) ==
         (HEDDLE_PCI_DEVICE_ID << 16 | HEDDLE_PCI_VENDOR_ID);
}

unsigned heddle_find_capability(struct heddle_function function, unsigned id) {
  unsigned offset = heddle_config_read(function, HEDDLE_PCI_CAPABILITIES) & 0xFC;
  for (unsigned seen = 0; offset && seen < MAX_CAPABILITIES; ++seen) {
    const uint32_t header = heddle_config_read(function, offset);
    if ((header & 0xFF) == id) return offset;
    offset = header >> 8 & 0xFC;
  }
  return 0;
}

struct heddle_bar heddle_size_bar(struct heddle_function function, unsigned offset) {
  struct heddle_bar bar = {.offset = offset};
  heddle_config_write(function, offset, UINT32_MAX);
  const uint32_t low = heddle_config_read(function, offset);
  if (low == 0 || (low & BAR_FOR_IO)) return bar;
  bar.wide = low & HEDDLE_PCI_BAR_64_BIT;
  bar.prefetchable = low & HEDDLE_PCI_BAR_PREFETCHABLE;
  if (bar.wide) heddle_config_write(function, offset + 4, UINT32_MAX);
  const uint64_t high = bar.wide ? heddle_config_read(function, offset + 4) : UINT32_MAX;
  bar.bytes = -(high << 32 | (low & ~(uint32_t)HEDDLE_PCI_BAR_FLAGS));
  return bar;
}

bool heddle_place_bar(struct heddle_function function, struct heddle_bar bar,
                      struct heddle_room* room, uint64_t* address) {
  *address = (room->next + bar.bytes - 1) & -bar.bytes;
  const uint64_t end = *address + bar.bytes;
  if (end > room->end || (!bar.wide && end > 1ull << 32)) return false;
  room->next = end;
  heddle_config_write(function, bar.offset, (uint32_t)*address);
  if (bar.wide) heddle_config_write(function, bar.offset + 4, (uint32_t)(*address >> 32));
  return true;
}
