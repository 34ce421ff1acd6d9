#include "models/sm/parked_warps.hpp"

#include <algorithm>

#include "heddle/registers/page_tables.h"

namespace heddle {

void ParkedWarps::park(Warp& warp, const Reach& reach) {
  const auto earlier = static_cast<std::ptrdiff_t>(needs_.size());
  for (const PageFault& fault : reach.faults) {
    const auto is_same = [&](const Need& need) { return need.fault.page == fault.page; };
    if (std::any_of(needs_.begin() + earlier, needs_.end(), is_same)) continue;
    needs_.push_back({&warp, fault});
    paging_->raise_fault(fault.page, fault.page % HEDDLE_PAGE_BYTES);
  }
}

void ParkedWarps::replay() {
  if (needs_.empty()) return;
  for (const Need& need : needs_) {
    if (replayed_.empty() || replayed_.back() != need.warp) replayed_.push_back(need.warp);
  }
  needs_.clear();
  alarm_.wake_by(alarm_.first_free_cycle());
}

void ParkedWarps::cancel(std::uint64_t page) {
  for (const auto& [warp, fault] : needs_) {
    if (HEDDLE_PAGE_FAULT_PAGE(fault.page) != page) continue;
    const bool writes = (fault.page & HEDDLE_PAGE_FAULT_WRITE) != 0;
    tickets_.fail(*warp->launch,
                  lane_fault(writes ? HEDDLE_FAULT_STORE : HEDDLE_FAULT_LOAD, *warp, fault.lane,
                             fault.address, "the driver has no managed page to put there"));
  }
}

void ParkedWarps::drop(const ResidentLaunch& launch) {
  std::erase_if(needs_, [&](const Need& need) { return need.warp->launch == &launch; });
  std::erase_if(replayed_, [&](const Warp* warp) { return warp->launch == &launch; });
}

}  // namespace heddle
