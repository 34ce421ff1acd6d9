/* What the rest of the driver needs of the page tables, beyond paging.h. */
#pragma once

#include "state.h"

/* Before the firmware boots: tells the MMU where the tables are, and takes them all as unwritten.
 */
enum heddle_status heddle_start_paging(struct heddle_device* device);
/* A commit, after which whatever waits for a page tries again. */
enum heddle_status heddle_commit_and_replay(struct heddle_device* device);
