/* How an SM grants registers and shared memory. The card and the runtimes must agree on it. */
#pragma once

#include <stdint.h>

/* The warps that fit. A warp's registers all come from its own scheduler's share. */
static inline uint64_t heddle_warps_in_registers(uint64_t sm_registers, uint64_t schedulers,
                                                 uint64_t granule, uint64_t warp_size,
                                                 uint64_t thread_registers) {
  const uint64_t granules = thread_registers == 0 ? 1 : (thread_registers + granule - 1) / granule;
  return sm_registers / schedulers / (granules * granule * warp_size) * schedulers;
}

/* What a work-group takes. Granule and reserve never keep out a group whose own bytes fit. */
static inline uint64_t heddle_shared_grant(uint64_t sm_bytes, uint64_t granule, uint64_t reserved,
                                           uint64_t group_bytes) {
  const uint64_t grant = (group_bytes + reserved + granule - 1) / granule * granule;
  return group_bytes <= sm_bytes && grant > sm_bytes ? sm_bytes : grant;
}
