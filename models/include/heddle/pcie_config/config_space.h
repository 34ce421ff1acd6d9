/* The PCI Express configuration space of the card, root complex and switch. Plain freestanding C.
 */
#pragma once

#define HEDDLE_PCI_CLASS_CODE 0x030200u /* a 3D controller */
#define HEDDLE_PCI_CONFIG_BYTES 4096u

/* Offsets in a type 0 header. */
enum heddle_pci_header {
  HEDDLE_PCI_VENDOR = 0x00,
  HEDDLE_PCI_DEVICE = 0x02,
  HEDDLE_PCI_COMMAND = 0x04,
  HEDDLE_PCI_STATUS = 0x06,
  HEDDLE_PCI_REVISION = 0x08,
  HEDDLE_PCI_CLASS = 0x09,
  HEDDLE_PCI_CACHE_LINE = 0x0C,
  HEDDLE_PCI_HEADER_TYPE = 0x0E,
  HEDDLE_PCI_BAR_REGISTERS = 0x10, /* BAR0: 32 bits */
  HEDDLE_PCI_BAR_VRAM = 0x18,      /* BAR2 and BAR3: 64 bits, prefetchable */
  HEDDLE_PCI_SUBSYSTEM = 0x2C,
  HEDDLE_PCI_CAPABILITIES = 0x34,
  HEDDLE_PCI_INTERRUPT_LINE = 0x3C,
  HEDDLE_PCI_INTERRUPT_PIN = 0x3D
};

/* A bridge has a type 1 header, which differs from 0x18 on. */
enum heddle_pci_header_type { HEDDLE_PCI_TYPE_BRIDGE = 1, HEDDLE_PCI_TYPE_FIELD = 0x7F };
enum heddle_pci_bridge_header {
  HEDDLE_PCI_PRIMARY_BUS = 0x18,
  HEDDLE_PCI_SECONDARY_BUS = 0x19,
  HEDDLE_PCI_SUBORDINATE_BUS = 0x1A,
  HEDDLE_PCI_SECONDARY_STATUS = 0x1E,
  HEDDLE_PCI_MEMORY_WINDOW = 0x20,       /* a base and a limit of 16 bits */
  HEDDLE_PCI_PREFETCHABLE_WINDOW = 0x24, /* likewise */
  HEDDLE_PCI_PREFETCHABLE_BASE_UPPER = 0x28,
  HEDDLE_PCI_PREFETCHABLE_LIMIT_UPPER = 0x2C
};
/* A base or a limit holds bits 31 to 20 of an address. A base above its limit shuts the window. */
enum heddle_pci_window {
  HEDDLE_PCI_WINDOW_64_BIT = 0x0001,
  HEDDLE_PCI_WINDOW_FIELD = 0xFFF0,
  HEDDLE_PCI_WINDOW_GRANULE = 0x100000
};

enum heddle_pci_command {
  HEDDLE_PCI_COMMAND_MEMORY = 0x0002,
  HEDDLE_PCI_COMMAND_MASTER = 0x0004,
  HEDDLE_PCI_COMMAND_PARITY = 0x0040,
  HEDDLE_PCI_COMMAND_SERR = 0x0100,
  HEDDLE_PCI_COMMAND_INTX_DISABLE = 0x0400
};

enum heddle_pci_status {
  HEDDLE_PCI_STATUS_INTERRUPT = 0x0008,
  HEDDLE_PCI_STATUS_CAPABILITIES = 0x0010,
  HEDDLE_PCI_STATUS_MASTER_ABORT = 0x2000 /* a request was refused; write 1 to clear */
};

enum heddle_pci_bar {
  HEDDLE_PCI_BAR_64_BIT = 0x4,
  HEDDLE_PCI_BAR_PREFETCHABLE = 0x8,
  HEDDLE_PCI_BAR_FLAGS = 0xF
};

/* A capability begins with its id and the offset of the next one. */
enum heddle_pci_capability {
  HEDDLE_PCI_CAPABILITY_MSI = 0x05,
  HEDDLE_PCI_CAPABILITY_VENDOR = 0x09,
  HEDDLE_PCI_CAPABILITY_EXPRESS = 0x10
};

/* The MSI capability: one vector, a 64-bit address, no masking. */
enum heddle_pci_msi {
  HEDDLE_PCI_MSI = 0x40,
  HEDDLE_PCI_MSI_CONTROL = 0x42,
  HEDDLE_PCI_MSI_ADDRESS = 0x44,
  HEDDLE_PCI_MSI_DATA = 0x4C
};
enum heddle_pci_msi_control { HEDDLE_PCI_MSI_ENABLE = 0x0001, HEDDLE_PCI_MSI_64_BIT = 0x0080 };

/* The PCI Express capability, version 2. */
enum heddle_pci_express {
  HEDDLE_PCI_EXPRESS = 0x60,
  HEDDLE_PCI_EXPRESS_FLAGS = 0x62,
  HEDDLE_PCI_DEVICE_CAPABILITIES = 0x64,
  HEDDLE_PCI_DEVICE_CONTROL = 0x68,
  HEDDLE_PCI_DEVICE_STATUS = 0x6A,
  HEDDLE_PCI_LINK_CAPABILITIES = 0x6C,
  HEDDLE_PCI_LINK_STATUS = 0x72,
  HEDDLE_PCI_DEVICE_CAPABILITIES_2 = 0x84,
  HEDDLE_PCI_DEVICE_CONTROL_2 = 0x88,
  HEDDLE_PCI_LINK_CAPABILITIES_2 = 0x8C
};

/* A size field holds n for 128 << n bytes. */
enum heddle_pci_device_capabilities {
  HEDDLE_PCI_SIZE_FIELD = 0x7, /* here, the largest payload that the card supports */
  HEDDLE_PCI_HAS_EXTENDED_TAGS = 0x20,
  HEDDLE_PCI_HAS_ROLE_BASED_ERRORS = 0x8000,
  HEDDLE_PCI_HAS_FUNCTION_RESET = 0x10000000
};
enum heddle_pci_device_control {
  HEDDLE_PCI_ERROR_REPORTING = 0x000F,
  HEDDLE_PCI_PAYLOAD_SHIFT = 5,
  HEDDLE_PCI_EXTENDED_TAGS = 0x0100,
  HEDDLE_PCI_READ_REQUEST_SHIFT = 12,
  /* Resets the card and all of this space but the payload size, so save the BARs and MSI first. */
  HEDDLE_PCI_FUNCTION_RESET = 0x8000
};
enum heddle_pci_device_status { HEDDLE_PCI_UNSUPPORTED_REQUEST = 0x0008 /* write 1 to clear */ };
enum heddle_pci_device_capabilities_2 {
  HEDDLE_PCI_ROUTES_ATOMICS = 0x0040,
  HEDDLE_PCI_COMPLETES_ATOMICS = 0x0180 /* of 32 and of 64 bits */
};
enum heddle_pci_device_control_2 {
  HEDDLE_PCI_REQUEST_ATOMICS = 0x0040,
  HEDDLE_PCI_BLOCK_ATOMICS = 0x0080 /* a port lets none out on its link */
};

/* A vendor-specific capability for hosts without MSI. While MSI is off, an interrupt sets the
 * pending bit, which holds the card's interrupt line high until software writes 1 to it. */
enum heddle_pci_line { HEDDLE_PCI_LINE = 0xA0, HEDDLE_PCI_LINE_STATUS = 0xA4 };
enum heddle_pci_line_status { HEDDLE_PCI_LINE_PENDING = 0x1 };

/* Bus 0 has a host bridge at device 0. Device 1 is the card, or with several their root port. */
#define HEDDLE_ECAM_OFFSET(bus, device, function) ((bus) << 20 | (device) << 15 | (function) << 12)
#define HEDDLE_ECAM_LAST_BUS 15u
#define HEDDLE_ECAM_BYTES HEDDLE_ECAM_OFFSET(HEDDLE_ECAM_LAST_BUS + 1, 0, 0)
enum heddle_pci_slot { HEDDLE_PCI_HOST_BRIDGE_SLOT, HEDDLE_PCI_CARD_SLOT };
/* In the host bridge's space: bit n is set by an MSI whose data is n. Write 1 to clear. */
enum { HEDDLE_PCI_MSI_PENDING = 0x40 };
