#pragma once

#include <memory>
#include <set>
#include <vector>

#include "sw/runtime/backlog.hpp"
#include "sw/runtime/command.hpp"

namespace heddle::runtime {

/// Runs the cards for the commands of all queues, and ends those commands. Whichever of them the
/// program waits for, every card is served.
class Dispatcher {
 public:
  static Dispatcher& instance();

  void add(const std::shared_ptr<Backlog>& backlog, const CommandPtr& command);
  void open(Command& gate, bool succeeded);
  void watch(Command& command, std::function<void()> work);
  void flush();
  void wait(const Command& command);
  void run_until(const Command& command);
  bool end_a_command();
  void poll();

  /// What the commands that are still to end may do that the program can see without a call.
  struct Outlook {
    bool calls_back = false;
    bool launches = false;
    std::set<const std::byte*> host_destinations;
  };
  Outlook outlook() const;
  bool can_move() const;
  /// Runs the cards a little, unless they have nothing to do or a waiting thread does that.
  bool run_unattended();

 private:
  bool move_on();
  bool advance();
  void step(std::uint64_t slice_ns, std::uint32_t patience_ns);
  bool run_driver_work();
  std::vector<Device*> busy_devices() const;
  void admit_newcomers();
  void end(Command& command);

  /// The more urgent come first, and so get the first pick of rings.
  std::vector<std::shared_ptr<Backlog>> busy_;
  /// They join the busy ones between rounds, since a late list may queue commands during one.
  std::vector<std::shared_ptr<Backlog>> newcomers_;
  unsigned advancing_ = 0;
  bool has_new_commands_ = false;
  std::size_t in_flight_ = 0;
  std::uint64_t retired_ = 0;
  std::size_t watched_ = 0;
  unsigned waiting_threads_ = 0;
  std::uint64_t flushes_ = 0;
  /// For how much longer flushes may run the cards towards a callback.
  std::uint64_t eager_ns_ = 0;
  /// No card will release another's kernels, since all of them only spin.
  bool all_cards_spin_ = false;
};

}  // namespace heddle::runtime
