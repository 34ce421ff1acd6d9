#include "sw/runtime/polling_host.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <thread>
#include <utility>

#include "sw/runtime/background_thread.hpp"
#include "sw/runtime/device.hpp"
#include "sw/runtime/dispatcher.hpp"
#include "sw/runtime/lock.hpp"
#include "sw/runtime/managed_memory.hpp"
#include "sw/runtime/memory.hpp"
#include "sw/runtime/page_visits.hpp"

namespace heddle::runtime {
namespace {

constexpr std::chrono::milliseconds look_interval{100};
/// A program that has waited this long is not just busy with something else.
constexpr std::chrono::seconds long_wait{1};
constexpr std::chrono::seconds endless_wait{10};
/// Linux maps up to 16 pages around one that is read, so these are a few flags.
constexpr std::size_t most_polled_pages = 64;

bool exiting = false;

/// A stretch of the program's life in which the card has work, but simulated time stands still.
class Standstill {
 public:
  bool lasts() const {
    return Device::now_ns() == simulated_ns_ && !Device::is_compiling() &&
           Dispatcher::instance().can_move();
  }

  bool shows_polling() {
    const Dispatcher::Outlook outlook = Dispatcher::instance().outlook();
    const bool is_long = PageVisits::Clock::now() - start_ >= long_wait;
    if (outlook.calls_back && is_long) return true;
    if (polls_managed_memory(outlook)) return true;
    return std::ranges::any_of(Memory::pollable(), [&](const Memory* memory) {
      const std::span range(memory->host(), memory->bytes());
      const bool for_kernels = memory->use() == Memory::Use::kernels;
      if (!(for_kernels && outlook.launches) && !is_copied_to(range, outlook)) return false;
      // Nothing shows whether the program reads pages of its own.
      if (!memory->owns_host()) return is_long;
      return visits_.look_at(range).longest_stay >= long_wait;
    });
  }

 private:
  static bool is_copied_to(std::span<std::byte> range, const Dispatcher::Outlook& outlook) {
    const auto written = outlook.host_destinations.lower_bound(range.data());
    return written != outlook.host_destinations.end() && *written < range.data() + range.size();
  }

  /// Programs also compute in managed memory while a kernel is queued, but over many pages.
  bool polls_managed_memory(const Dispatcher::Outlook& outlook) {
    const ManagedMemory* memory = ManagedMemory::existing();
    if (memory == nullptr) return false;
    const std::span view = memory->program_view();
    if (!outlook.launches && !is_copied_to(view, outlook)) return false;
    const PageVisits::Visits visits = visits_.look_at(view);
    return visits.longest_stay >= (visits.pages <= most_polled_pages ? long_wait : endless_wait);
  }

  std::uint64_t simulated_ns_ = Device::now_ns();
  PageVisits::Clock::time_point start_ = PageVisits::Clock::now();
  PageVisits visits_;
};

void wait_for_polling() {
  for (std::optional<Standstill> standstill;;) {
    std::this_thread::sleep_for(look_interval);
    const Lock lock;
    if (exiting) return;
    if (!standstill || !standstill->lasts()) {
      standstill.emplace();
    } else if (standstill->shows_polling()) {
      return;
    }
  }
}

void run_between_calls() {
  const Lock lock;
  while (!exiting) {
    if (!Dispatcher::instance().run_unattended()) wait_for_other_threads();
  }
}

}  // namespace

void watch_for_polling() {
  static bool started = false;
  if (std::exchange(started, true)) return;
  // Registered after the platform's own handler, so the card stops before its results are written.
  std::atexit([] {
    const Lock lock;
    exiting = true;
  });
  start_background_thread("heddle-polling", [] {
    wait_for_polling();
    run_between_calls();
  });
}

}  // namespace heddle::runtime
