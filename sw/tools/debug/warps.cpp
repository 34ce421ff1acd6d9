#include "sw/tools/debug/warps.hpp"

namespace heddle::gdb {

std::uint64_t Warps::number_of(const Launch& launch) {
  const auto [entry, is_new] = numbers_.try_emplace(&launch);
  if (is_new) {
    entry->second = ++census_.launches_started;
    ++census_.launches_running;
  }
  return entry->second;
}

void Warps::launch_finished(const Launch& launch) {
  census_.launches_running -= numbers_.erase(&launch);
  std::erase_if(threads_, [&](const auto& entry) {
    const bool ends = entry.second->belongs_to(launch);
    if (ends) entry.second->retire();
    return ends;
  });
}

std::shared_ptr<WarpThread> Warps::thread_of(Warp& warp) {
  std::shared_ptr<WarpThread>& thread = threads_[&warp];
  if (thread && thread->is_resident()) return thread;
  // A work-group's warps get their threads together, so that their numbers run in order.
  const WarpThread::Facts facts{.memory = memory_,
                                .warp_size = warp_size_,
                                .census = census_,
                                .card = card_number_,
                                .launch_number = number_of(warp.launch->whole),
                                .group_number = census_.next_thread};
  for (Warp& each : warp.group->warps) {
    std::shared_ptr<WarpThread>& successor = threads_[&each];
    if (successor) successor->retire();
    successor = std::make_shared<WarpThread>(census_.next_thread++, card_.sm(warp.sm), each, facts);
  }
  return thread;
}

std::vector<std::shared_ptr<WarpThread>> Warps::all() {
  std::vector<std::shared_ptr<WarpThread>> threads;
  for (unsigned sm = 0; sm < card_.sm_count(); ++sm) {
    for (const WorkGroup& group : card_.sm(sm).groups()) {
      for (Warp& warp : group.warps) {
        if (group.resident && !warp.ended()) threads.push_back(thread_of(warp));
      }
    }
  }
  return threads;
}

std::shared_ptr<WarpThread> Warps::select(const Launch& launch, const Fault::Site& site) {
  for (const WorkGroup& group : card_.sm(site.sm).groups()) {
    if (!group.resident || group.id != site.group || site.lanes == 0) continue;
    if (&group.warps[site.warp].launch->whole != &launch) continue;
    std::shared_ptr<WarpThread> thread = thread_of(group.warps[site.warp]);
    thread->lane = isa::lowest_lane(site.lanes);
    return thread;
  }
  return nullptr;
}

}  // namespace heddle::gdb
