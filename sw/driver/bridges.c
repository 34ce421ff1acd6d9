/* Only function 0 of each device is looked at. */
#include "bridges.h"

#include "heddle/pcie_config/config_space.h"

enum { BRIDGE_BARS = 2, SHUT_WINDOW = HEDDLE_PCI_WINDOW_FIELD };
enum window_kind { MEMORY_WINDOW, PREFETCHABLE_WINDOW };

static struct heddle_function function_at(const struct heddle_bus* bus, unsigned number,
                                          unsigned slot) {
  return (struct heddle_function){bus, (uint16_t)HEDDLE_PCI_FUNCTION(number, slot, 0)};
}

/* HEDDLE_PCI_TYPE_FIELD if the function is absent. */
static unsigned header_type(struct heddle_function function) {
  return heddle_config_read(function, HEDDLE_PCI_CACHE_LINE) >> 16 & HEDDLE_PCI_TYPE_FIELD;
}

static unsigned secondary_bus(struct heddle_function bridge) {
  return heddle_config_read(bridge, HEDDLE_PCI_PRIMARY_BUS) >> 8 & 0xFF;
}

/* The bridges of bus 0 and all behind them, depth first. */
enum { MOST_FUNCTIONS = 64 };
struct tree {
  const struct heddle_bus* bus;
  unsigned last_numbered;
  unsigned count;
  struct {
    uint16_t id;
    bool is_bridge;
    uint8_t end; /* the first entry that is not behind it */
  } entries[MOST_FUNCTIONS];
};

static struct heddle_function entry_of(const struct tree* tree, unsigned index) {
  return (struct heddle_function){tree->bus, tree->entries[index].id};
}

/* Adds a function, and depth first all behind it. A bridge claims every bus that is left while its
 * own are being counted. */
static void discover(struct tree* tree, struct heddle_function function, bool is_bridge) {
  if (tree->count == MOST_FUNCTIONS) return;
  const unsigned index = tree->count++;
  tree->entries[index].id = function.id;
  tree->entries[index].is_bridge = is_bridge;
  if (is_bridge && tree->last_numbered < tree->bus->last_bus) {
    const unsigned secondary = ++tree->last_numbered;
    const uint32_t own_buses = (uint32_t)(function.id >> 8) | secondary << 8;
    heddle_config_write(function, HEDDLE_PCI_PRIMARY_BUS,
                        own_buses | (uint32_t)tree->bus->last_bus << 16);
    for (unsigned slot = 0; slot < HEDDLE_DEVICES_ON_A_BUS; ++slot) {
      const struct heddle_function child = function_at(tree->bus, secondary, slot);
      const unsigned type = header_type(child);
      if (type <= HEDDLE_PCI_TYPE_BRIDGE) discover(tree, child, type == HEDDLE_PCI_TYPE_BRIDGE);
    }
    heddle_config_write(function, HEDDLE_PCI_PRIMARY_BUS, own_buses | tree->last_numbered << 16);
  }
  tree->entries[index].end = (uint8_t)tree->count;
}

static uint64_t whole_granules(uint64_t address) {
  return (address + HEDDLE_PCI_WINDOW_GRANULE - 1) & -(uint64_t)HEDDLE_PCI_WINDOW_GRANULE;
}

static void open_window(struct heddle_function bridge, enum window_kind kind, uint64_t first,
                        uint64_t end) {
  const bool shut = first >= end;
  const uint32_t fields = shut ? SHUT_WINDOW
                               : (uint32_t)((first >> 16 & HEDDLE_PCI_WINDOW_FIELD) |
                                            ((end - 1) >> 16 & HEDDLE_PCI_WINDOW_FIELD) << 16);
  if (kind == MEMORY_WINDOW) {
    heddle_config_write(bridge, HEDDLE_PCI_MEMORY_WINDOW, fields);
    return;
  }
  heddle_config_write(bridge, HEDDLE_PCI_PREFETCHABLE_WINDOW, fields);
  heddle_config_write(bridge, HEDDLE_PCI_PREFETCHABLE_BASE_UPPER,
                      shut ? 0 : (uint32_t)(first >> 32));
  heddle_config_write(bridge, HEDDLE_PCI_PREFETCHABLE_LIMIT_UPPER,
                      shut ? 0 : (uint32_t)((end - 1) >> 32));
}

/* Places the BARs of one kind of an entry and of all behind it. Returns the lowest address, or
 * UINT64_MAX. A BAR that does not fit is left to its driver, which can say so. */
static uint64_t assign(const struct tree* tree, unsigned index, enum window_kind kind,
                       struct heddle_room* room) {
  const struct heddle_function function = entry_of(tree, index);
  const bool is_bridge = tree->entries[index].is_bridge;
  uint64_t lowest = UINT64_MAX;
  for (unsigned number = 0; number < (is_bridge ? BRIDGE_BARS : HEDDLE_BARS); ++number) {
    const unsigned offset = HEDDLE_PCI_BAR_REGISTERS + 4 * number;
    const uint32_t flags = heddle_config_read(function, offset);
    const uint32_t far = HEDDLE_PCI_BAR_64_BIT | HEDDLE_PCI_BAR_PREFETCHABLE;
    if (flags & HEDDLE_PCI_BAR_64_BIT) ++number;
    if (((flags & far) == far) != (kind == PREFETCHABLE_WINDOW)) continue;
    const struct heddle_bar bar = heddle_size_bar(function, offset);
    uint64_t address = 0;
    if (bar.bytes && heddle_place_bar(function, bar, room, &address) && address < lowest) {
      lowest = address;
    }
  }
  if (!is_bridge) return lowest;

  uint64_t first = UINT64_MAX;
  room->next = whole_granules(room->next);
  for (unsigned child = index + 1; child < tree->entries[index].end;
       child = tree->entries[child].end) {
    const uint64_t address = assign(tree, child, kind, room);
    if (address < first) first = address;
  }
  room->next = whole_granules(room->next);
  open_window(function, kind, first, room->next);
  return first < lowest ? first : lowest;
}

/* Any two functions may exchange packets, so all get the largest payload that all support. */
static void raise_payload_size(const struct tree* tree) {
  uint8_t express[MOST_FUNCTIONS];
  uint32_t size = HEDDLE_PCI_SIZE_FIELD;
  for (unsigned index = 0; index < tree->count; ++index) {
    const struct heddle_function function = entry_of(tree, index);
    express[index] = (uint8_t)heddle_find_capability(function, HEDDLE_PCI_CAPABILITY_EXPRESS);
    if (!express[index]) continue;
    const unsigned offset = express[index] + HEDDLE_PCI_DEVICE_CAPABILITIES - HEDDLE_PCI_EXPRESS;
    const uint32_t largest = heddle_config_read(function, offset) & HEDDLE_PCI_SIZE_FIELD;
    if (largest < size) size = largest;
  }
  for (unsigned index = 0; index < tree->count; ++index) {
    if (!express[index]) continue;
    const unsigned offset = express[index] + HEDDLE_PCI_DEVICE_CONTROL - HEDDLE_PCI_EXPRESS;
    const uint32_t others = heddle_config_read(entry_of(tree, index), offset) & 0xFFFF &
                            ~(uint32_t)(HEDDLE_PCI_SIZE_FIELD << HEDDLE_PCI_PAYLOAD_SHIFT);
    heddle_config_write(entry_of(tree, index), offset, others | size << HEDDLE_PCI_PAYLOAD_SHIFT);
  }
}

void heddle_set_up_bridges(const struct heddle_bus* bus) {
  if (bus->last_bus == 0) return;
  uint32_t bridges = 0;
  for (unsigned slot = 0; slot < HEDDLE_DEVICES_ON_A_BUS; ++slot) {
    const struct heddle_function function = function_at(bus, 0, slot);
    const bool is_bridge = header_type(function) == HEDDLE_PCI_TYPE_BRIDGE;
    if (is_bridge ? secondary_bus(function) != 0 : heddle_is_card(function)) return;
    if (is_bridge) bridges |= 1u << slot;
  }

  struct tree tree;
  tree.bus = bus;
  tree.last_numbered = tree.count = 0;
  for (unsigned slot = 0; slot < HEDDLE_DEVICES_ON_A_BUS; ++slot) {
    if (bridges >> slot & 1) discover(&tree, function_at(bus, 0, slot), true);
  }
  /* The memory windows come first, since they have only 32 bits. */
  const uint64_t end = bus->window_base + bus->window_bytes;
  struct heddle_room room = {bus->window_base, end < 1ull << 32 ? end : 1ull << 32};
  for (enum window_kind kind = MEMORY_WINDOW; kind <= PREFETCHABLE_WINDOW; ++kind) {
    for (unsigned root = 0; root < tree.count; root = tree.entries[root].end) {
      assign(&tree, root, kind, &room);
    }
    room.end = end;
  }
  raise_payload_size(&tree);
  for (unsigned index = 0; index < tree.count; ++index) {
    if (!tree.entries[index].is_bridge) continue;
    heddle_config_write(entry_of(&tree, index), HEDDLE_PCI_COMMAND,
                        HEDDLE_PCI_COMMAND_MEMORY | HEDDLE_PCI_COMMAND_MASTER);
  }
}

static struct heddle_room room_in_window(struct heddle_function bridge, enum window_kind kind) {
  const uint32_t fields = heddle_config_read(
      bridge, kind == MEMORY_WINDOW ? HEDDLE_PCI_MEMORY_WINDOW : HEDDLE_PCI_PREFETCHABLE_WINDOW);
  uint64_t first = (uint64_t)(fields & HEDDLE_PCI_WINDOW_FIELD) << 16;
  uint64_t last = fields | (HEDDLE_PCI_WINDOW_GRANULE - 1);
  if (kind == PREFETCHABLE_WINDOW && (fields & HEDDLE_PCI_WINDOW_64_BIT)) {
    first |= (uint64_t)heddle_config_read(bridge, HEDDLE_PCI_PREFETCHABLE_BASE_UPPER) << 32;
    last |= (uint64_t)heddle_config_read(bridge, HEDDLE_PCI_PREFETCHABLE_LIMIT_UPPER) << 32;
  }
  const uint64_t base = bridge.bus->window_base;
  const uint64_t end = base + bridge.bus->window_bytes;
  const struct heddle_room room = {first > base ? first : base, last < end ? last + 1 : end};
  return room.next < room.end ? room : (struct heddle_room){0, 0};
}

/* Follows the bridges down from bus `from`. False if none has `wanted` as its secondary bus. */
static bool find_bridge_to(const struct heddle_bus* bus, unsigned from, unsigned wanted,
                           struct heddle_function* bridge) {
  for (unsigned slot = 0; slot < HEDDLE_DEVICES_ON_A_BUS; ++slot) {
    *bridge = function_at(bus, from, slot);
    if (header_type(*bridge) != HEDDLE_PCI_TYPE_BRIDGE) continue;
    const uint32_t buses = heddle_config_read(*bridge, HEDDLE_PCI_PRIMARY_BUS);
    const unsigned secondary = buses >> 8 & 0xFF;
    if (secondary > from && secondary <= wanted && wanted <= (buses >> 16 & 0xFF)) {
      return secondary == wanted || find_bridge_to(bus, secondary, wanted, bridge);
    }
  }
  return false;
}

void heddle_find_rooms(struct heddle_function function, struct heddle_room* memory,
                       struct heddle_room* prefetchable) {
  const struct heddle_bus* bus = function.bus;
  *memory = (struct heddle_room){bus->window_base, bus->window_base + bus->window_bytes};
  *prefetchable = (struct heddle_room){0, 0};
  const unsigned own = function.id >> 8;
  struct heddle_function bridge;
  if (own == 0 || !find_bridge_to(bus, 0, own, &bridge)) return;
  const struct heddle_room room = room_in_window(bridge, MEMORY_WINDOW);
  if (room.end == 0) return;
  *memory = room;
  *prefetchable = room_in_window(bridge, PREFETCHABLE_WINDOW);
}
