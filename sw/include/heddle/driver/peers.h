/* One card's use of another's buffers. Both cards must be on one bus. */
#pragma once

#include "heddle/driver/driver.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Lets the kernels and copies of `device` use the buffer or module of `peer` that holds `address`,
 * at its own addresses and across the link. Mappings are counted, and outlast a reset. */
enum heddle_status heddle_map_peer(struct heddle_device* device, struct heddle_device* peer,
                                   uint64_t address);
/* Undoes one heddle_map_peer(). All must be undone before the buffer is freed. */
enum heddle_status heddle_unmap_peer(struct heddle_device* device, struct heddle_device* peer,
                                     uint64_t address);
/* Where other cards' copies reach a byte of one of `peer`'s buffers with no mapping. */
uint64_t heddle_peer_address(const struct heddle_device* peer, uint64_t address);

#ifdef __cplusplus
}
#endif
