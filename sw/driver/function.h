/* The configuration space of any PCI function. */
#pragma once

#include "heddle/driver/bus.h"

enum { HEDDLE_DEVICES_ON_A_BUS = 32, HEDDLE_BARS = 6 };

/* Addresses from `next` up to `end`. */
struct heddle_room {
  uint64_t next;
  uint64_t end;
};

struct heddle_function {
  const struct heddle_bus* bus;
  uint16_t id;
};

uint32_t heddle_config_read(struct heddle_function function, unsigned offset);
void heddle_config_write(struct heddle_function function, unsigned offset, uint32_t value);
bool heddle_is_card(struct heddle_function function);
/* 0 if the function has none. */
unsigned heddle_find_capability(struct heddle_function function, unsigned id);

struct heddle_bar {
  unsigned offset;
  uint64_t bytes; /* 0 if it is not there, or not for memory */
  bool wide;
  bool prefetchable;
};

/* Sizes a BAR by the bits that it lets the host set, so it loses its address. */
struct heddle_bar heddle_size_bar(struct heddle_function function, unsigned offset);
/* Puts it at the room's first multiple of its size. False if it does not fit. */
bool heddle_place_bar(struct heddle_function function, struct heddle_bar bar,
                      struct heddle_room* room, uint64_t* address);
