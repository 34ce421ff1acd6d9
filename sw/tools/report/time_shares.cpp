#include "sw/tools/report/time_shares.hpp"

#include <algorithm>

namespace heddle {

void TimeShares::add(Activity activity, std::uint64_t start_ns, std::uint64_t ns) {
  for (auto rank = static_cast<unsigned>(activity); rank < activities; ++rank) {
    up_to_[rank].add(start_ns, start_ns + ns);
  }
  // A kernel that waits for a fault does no work meanwhile.
  if (activity != Activity::fault && activity != Activity::launching) sum_ += ns;
}

json::object TimeShares::to_json() const {
  std::array<std::uint64_t, activities> shares{};
  std::uint64_t busy = 0;
  for (unsigned rank = 0; rank < activities; ++rank) {
    shares[rank] = std::max(busy, up_to_[rank].total()) - busy;
    busy += shares[rank];
  }
  const auto share = [&](Activity activity) { return shares[static_cast<unsigned>(activity)]; };
  const std::uint64_t working = busy - share(Activity::launching);
  return {{"busy_ns", busy},
          {"kernels_ns", share(Activity::kernel)},
          {"copies_ns", share(Activity::copy)},
          {"migration_ns", share(Activity::fault) + share(Activity::prefetch)},
          {"launching_ns", share(Activity::launching)},
          {"overlapped_ns", std::max(sum_, working) - working}};
}

}  // namespace heddle
