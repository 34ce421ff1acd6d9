#include "links.h"

enum { CACHED_LINKS = 128 };

/* Direct-mapped. What is here is newer than VRAM. */
static struct cached {
  uint64_t address;
  struct links links;
} cache[CACHED_LINKS];

static struct cached* place_of(uint64_t address) {
  return &cache[address / sizeof(struct links) % CACHED_LINKS];
}

bool links_load(uint64_t address, struct links* links) {
  const struct cached* place = place_of(address);
  if (place->address != address) return fetch(links, address, sizeof *links);
  *links = place->links;
  return true;
}

bool links_save(uint64_t address, const struct links* links) {
  struct cached* place = place_of(address);
  const bool has_room = !place->address || place->address == address ||
                        store(place->address, &place->links, sizeof place->links);
  *place = (struct cached){address, *links};
  return has_room;
}

void links_drop(uint64_t address, uint64_t count) {
  for (unsigned step = 0; step < count && step < CACHED_LINKS; ++step) {
    struct cached* place = place_of(address + step * sizeof(struct links));
    if (place->address - address < count * sizeof(struct links)) place->address = 0;
  }
}
