#pragma once

#include <array>
#include <cstdint>

#include "sw/tools/report/coverage.hpp"
#include "sw/tools/report/json.hpp"

namespace heddle {

/// Gives each nanosecond in which there was work to one activity, however many overlap.
class TimeShares {
 public:
  /// The first has the strongest claim. A kernel or the host waits for a fault, but a prefetch or a
  /// copy costs nothing while a kernel hides it.
  enum class Activity { fault, kernel, prefetch, copy, launching };

  void add(Activity activity, std::uint64_t start_ns, std::uint64_t ns);
  /// The "time" of the statistics file.
  json::object to_json() const;

 private:
  static constexpr unsigned activities = 5;

  /// Of each activity together with all before it.
  std::array<Coverage, activities> up_to_;
  std::uint64_t sum_ = 0;
};

}  // namespace heddle
