/* Enumeration and configuration space. */
#include "pci.h"
#include "heddle/driver/cards.h"
#include "heddle/pcie_config/config_space.h"

enum { DEVICES_ON_A_BUS = 32, BARS = 6, MAX_CAPABILITIES = 48 };

/* PCI Express gives a function this long to reset itself. */
#define FUNCTION_RESET_NS 100000000ull

static uint32_t read_config(struct heddle_device* device, unsigned offset) {
  return device->bus.config_read(device->bus.context, device->function, (uint16_t)offset);
}

static void write_config(struct heddle_device* device, unsigned offset, uint32_t value) {
  device->bus.config_write(device->bus.context, device->function, (uint16_t)offset, value);
}

/* 0 if the function has none. */
static unsigned find_capability(struct heddle_device* device, unsigned id) {
  unsigned offset = read_config(device, HEDDLE_PCI_CAPABILITIES) & 0xFC;
  for (unsigned seen = 0; offset && seen < MAX_CAPABILITIES; ++seen) {
    const uint32_t header = read_config(device, offset);
    if ((header & 0xFF) == id) return offset;
    offset = header >> 8 & 0xFC;
  }
  return 0;
}

unsigned heddle_count_cards(const struct heddle_bus* bus) {
  unsigned found = 0;
  for (unsigned place = 0; place < (bus->last_bus + 1u) * DEVICES_ON_A_BUS; ++place) {
    found += bus->config_read(bus->context, (uint16_t)HEDDLE_PCI_FUNCTION(0, place, 0),
                              HEDDLE_PCI_VENDOR) ==
             (HEDDLE_PCI_DEVICE_ID << 16 | HEDDLE_PCI_VENDOR_ID);
  }
  return found;
}

enum heddle_status heddle_pci_find(struct heddle_device* device, unsigned index) {
  uint64_t found = 0;
  for (unsigned bus = 0; bus <= device->bus.last_bus; ++bus) {
    for (unsigned slot = 0; slot < DEVICES_ON_A_BUS; ++slot) {
      device->function = (uint16_t)HEDDLE_PCI_FUNCTION(bus, slot, 0);
      const uint32_t ids = read_config(device, HEDDLE_PCI_VENDOR);
      if (ids == (HEDDLE_PCI_DEVICE_ID << 16 | HEDDLE_PCI_VENDOR_ID) && found++ == index) {
        device->express = (uint16_t)find_capability(device, HEDDLE_PCI_CAPABILITY_EXPRESS);
        return HEDDLE_OK;
      }
    }
  }
  return heddle_fail(device, HEDDLE_ERROR_NO_DEVICE, "there is no card %u: the bus has %u",
                     (uint64_t)index, found);
}

/* Sizes each BAR by the bits that it lets the host set, and places it at a multiple of its size. */
static enum heddle_status place_bars(struct heddle_device* device) {
  uint64_t next = device->bus.window_base;
  for (unsigned bar = 0; bar < BARS; ++bar) {
    const unsigned offset = HEDDLE_PCI_BAR_REGISTERS + 4 * bar;
    write_config(device, offset, UINT32_MAX);
    const uint32_t low = read_config(device, offset);
    if (low == 0) continue;
    const bool wide = low & HEDDLE_PCI_BAR_64_BIT;
    if (wide) write_config(device, offset + 4, UINT32_MAX);
    const uint64_t high = wide ? read_config(device, offset + 4) : UINT32_MAX;
    const uint64_t bytes = -(high << 32 | (low & ~(uint32_t)HEDDLE_PCI_BAR_FLAGS));

    const uint64_t address = heddle_round_up(next, bytes);
    next = address + bytes;
    if (next - device->bus.window_base > device->bus.window_bytes || (!wide && next > 1ull << 32)) {
      return heddle_fail(device, HEDDLE_ERROR_NO_DEVICE,
                         "BAR %u, of %x bytes%s, does not fit the window of %x bytes at %x",
                         (uint64_t)bar, bytes, wide ? "" : " below 4 GiB", device->bus.window_bytes,
                         device->bus.window_base);
    }
    write_config(device, offset, (uint32_t)address);
    if (bar == 0) device->registers = address;
    if (wide) {
      write_config(device, offset + 4, (uint32_t)(address >> 32));
      ++bar;
    }
  }
  return HEDDLE_OK;
}

enum heddle_status heddle_pci_enable(struct heddle_device* device) {
  const unsigned msi = find_capability(device, HEDDLE_PCI_CAPABILITY_MSI);
  if (!msi || !device->express) {
    return heddle_fail(device, HEDDLE_ERROR_NO_DEVICE, "the card lacks MSI or PCI Express");
  }
  write_config(device, HEDDLE_PCI_COMMAND, 0);
  const enum heddle_status status = place_bars(device);
  if (status != HEDDLE_OK) return status;

  const unsigned address = msi + HEDDLE_PCI_MSI_ADDRESS - HEDDLE_PCI_MSI;
  write_config(device, address, (uint32_t)device->bus.msi_address);
  write_config(device, address + 4, (uint32_t)(device->bus.msi_address >> 32));
  write_config(device, msi + HEDDLE_PCI_MSI_DATA - HEDDLE_PCI_MSI, device->bus.msi_data);
  const bool uses_msi = device->bus.msi_address != 0;
  write_config(device, msi, uses_msi ? (uint32_t)HEDDLE_PCI_MSI_ENABLE << 16 : 0);
  write_config(device, HEDDLE_PCI_COMMAND,
               HEDDLE_PCI_COMMAND_MEMORY | HEDDLE_PCI_COMMAND_MASTER |
                   (uses_msi ? HEDDLE_PCI_COMMAND_INTX_DISABLE : 0));
  return HEDDLE_OK;
}

void heddle_pci_reset(struct heddle_device* device) {
  const unsigned offset = device->express + HEDDLE_PCI_DEVICE_CONTROL - HEDDLE_PCI_EXPRESS;
  const uint32_t control = read_config(device, offset) & 0xFFFF;
  write_config(device, offset, control | HEDDLE_PCI_FUNCTION_RESET);
  const uint64_t ready_ns = heddle_now_ns(device) + FUNCTION_RESET_NS;
  for (uint64_t now = heddle_now_ns(device); now < ready_ns; now = heddle_now_ns(device)) {
    device->bus.wait_for_interrupt(device->bus.context, ready_ns - now);
  }
  write_config(device, offset, control);
}

void heddle_pci_disable(struct heddle_device* device) {
  heddle_write_register(device, HEDDLE_REG_CORE_CONTROL, 0);
  /* The registers stay readable, for a post-mortem. */
  write_config(device, HEDDLE_PCI_COMMAND, HEDDLE_PCI_COMMAND_MEMORY);
}
