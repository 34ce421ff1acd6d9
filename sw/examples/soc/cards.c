/* Lists all buses, and runs a kernel on each card. Try it with --set system.cards=2. */
#include "heddle/driver/cards.h"

#include "board.h"
#include "heddle/pcie_config/config_space.h"

enum { COUNT = 64 };

static void list_buses(const struct heddle_bus* bus) {
  for (uint64_t number = 0; number <= bus->last_bus; ++number) {
    for (uint64_t slot = 0; slot < 32; ++slot) {
      const uint16_t function = (uint16_t)HEDDLE_PCI_FUNCTION(number, slot, 0);
      const uint64_t ids = bus->config_read(bus->context, function, HEDDLE_PCI_VENDOR);
      if (ids == UINT32_MAX) continue;
      const uint64_t kind = bus->config_read(bus->context, function, HEDDLE_PCI_REVISION) >> 8;
      print("%02x:%02x.0  %04x:%04x  class %06x\n", number, slot, ids & 0xFFFF, ids >> 16, kind);
    }
  }
}

static uint64_t sum_of_squares(struct heddle_device* device, uint32_t first) {
  uint32_t values[COUNT];
  for (uint32_t i = 0; i < COUNT; ++i) values[i] = first + i;
  uint64_t buffer = 0;
  check(device, heddle_allocate(device, sizeof values, &buffer));
  check(device, heddle_write(device, buffer, values, sizeof values));
  const struct heddle_module module = load_kernels(device);
  run_kernel(device, &module, "square", COUNT, &buffer, 1);
  check(device, heddle_read(device, values, buffer, sizeof values));
  uint64_t sum = 0;
  for (uint32_t i = 0; i < COUNT; ++i) sum += values[i];
  return sum;
}

int main(void) {
  /* Given bus numbers to hand out, the driver sets up the switch's bridges. */
  struct heddle_bus bus = board_bus;
  bus.last_bus = HEDDLE_ECAM_LAST_BUS;
  const unsigned cards = heddle_count_cards(&bus);
  list_buses(&bus);

  for (unsigned card = 0; card < cards; ++card) {
    struct heddle_device* device = heddle_create(&bus);
    check(device, device ? heddle_start(device, card) : HEDDLE_ERROR_HOST_MEMORY);
    print("card %u: its squares add up to %u\n", (uint64_t)card,
          sum_of_squares(device, card * COUNT));
  }
  return 0;
}
