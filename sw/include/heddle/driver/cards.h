/* Several cards on one bus. Plain freestanding C. */
#pragma once

#include "heddle/driver/bus.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How many cards heddle_start() can find. Like that, it first sets up bridges that nobody has. */
unsigned heddle_count_cards(const struct heddle_bus* bus);

#ifdef __cplusplus
}
#endif
