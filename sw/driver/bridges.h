/* The PCI-to-PCI bridges between the host and its cards. */
#pragma once

#include "function.h"

/* Does what a BIOS does, unless bus 0 has a card or a bridge that is set up: numbers the buses,
 * places the BARs behind the bridges, opens the windows, and raises the payload size. */
void heddle_set_up_bridges(const struct heddle_bus* bus);

/* What the bridge above a function lets through of the bus's window. Without such a bridge, or
 * with its windows elsewhere, `memory` is the whole of that and `prefetchable` is empty. */
void heddle_find_rooms(struct heddle_function function, struct heddle_room* memory,
                       struct heddle_room* prefetchable);
