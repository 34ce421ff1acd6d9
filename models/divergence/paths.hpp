#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "heddle/divergence/divergence.hpp"
#include "heddle/isa/instruction.hpp"
#include "heddle/isa/lanes.hpp"

namespace heddle {

/// Where each thread of one warp stands. Lanes are running (they share pc(), and issue together),
/// runnable, blocked or ended. Each call below acts on the running lanes, for the instruction at
/// pc(), and leaves the lanes that are to issue next running. `length` is that instruction's.
class Paths {
 public:
  Paths(std::unique_ptr<Divergence> mechanism, unsigned warp_size);

  void start(std::uint64_t pc, isa::LaneMask lanes);

  std::uint64_t pc() const { return pc_; }
  isa::LaneMask active() const { return active_; }
  unsigned active_count() const { return active_count_; }
  isa::LaneMask live() const { return live_; }
  std::span<const Path> runnable() const { return runnable_; }
  /// Their PC is that of the instruction that blocked them.
  std::span<const Path> blocked() const { return blocked_; }
  /// Every live lane, with the running ones first.
  std::vector<Path> all() const;
  /// The calls that `lane` is in, innermost first.
  std::vector<std::uint64_t> backtrace(unsigned lane) const;
  /// The deepest call among the running lanes.
  unsigned depth() const;
  /// The running lanes that are in no call.
  isa::LaneMask outermost() const;
  Divergence& mechanism() const { return *mechanism_; }
  bool uses_priorities() const { return uses_priorities_; }

  /// Whether lanes that had issued apart have come together since forget_merge().
  bool has_merge() const { return merged_; }
  void forget_merge() { merged_ = false; }
  /// The running lanes tried to swap a value in memory, and none changed it.
  void note_spin() {
    mechanism_->on_spin();
    stands_until_ = 0;
  }

  /// Moves on to the next instruction. Returns whether the running lanes may have changed.
  bool step(unsigned length = isa::word_bytes) {
    skip(1, length);
    return arrive();
  }
  /// Lanes can step to any PC short of this one, if it is ahead, and stay as they are.
  std::uint64_t stop() const { return stop_; }
  /// The two halves of step(), for several instructions that do not pass stop().
  void skip(unsigned instructions, unsigned length) {
    issues_ += instructions;
    pc_ += length;
  }
  bool arrive() {
    if (pc_ != stop_) [[likely]] {
      return false;
    }
    meet();
    return true;
  }

  void jump(std::uint64_t target) {
    ++issues_;
    pc_ = target;
    if (active_ != live_) land();
  }
  /// Sends `taken` to `target`, and the other lanes on. Neither side is empty.
  void split(isa::LaneMask taken, std::uint64_t target, std::uint64_t join,
             unsigned length = isa::word_bytes);
  /// Sends each lane to its own target. Returns whether they differ.
  bool scatter(const std::uint64_t* targets, std::uint64_t join);

  /// These come before the jump of a call or return.
  void enter_call();
  void leave_call();
  /// Ends some running lanes. If others are left, they still have to jump or step.
  void end(isa::LaneMask lanes);

  void change_priority(isa::Kind kind, std::int64_t amount) {
    if (kind == isa::Kind::set_priority) {
      set_priority(amount);
    } else {
      for (Path& path : running_)
        path.priority += kind == isa::Kind::raise_priority ? amount : -amount;
    }
    if (kind == isa::Kind::raise_priority) {
      step();
    } else {
      jump(pc_ + isa::word_bytes);
    }
  }

  void block();
  /// Lets blocked lanes go on to their next instruction.
  void release(isa::LaneMask lanes, unsigned length = isa::word_bytes);

  bool may_be_overtaken() const {
    return std::ranges::any_of(runnable_, [&](const Path& path) {
      return mechanism_->may_overtake(path, running_.front());
    });
  }
  /// While the running lanes wait for memory, turns to a path that the mechanism lets overtake and
  /// for which `can_issue(path)` holds. Returns whether there was one.
  template <class Predicate>
  bool overtake(Predicate can_issue) {
    for (const Path& path : runnable_) {
      if (!mechanism_->may_overtake(path, running_.front()) || !can_issue(path)) continue;
      const std::uint64_t pc = path.pc;
      park(runnable_);
      run(pc);
      return true;
    }
    return false;
  }

 private:
  struct Frame {
    std::uint64_t call;
    std::int64_t priority;  ///< on entry, which `set` counts from
  };

  Frame& frame(unsigned depth, unsigned lane) { return frames_[depth * warp_size_ + lane]; }
  void set_priority(std::int64_t amount);
  void meet();
  void land();
  void choose_again();
  void choose();
  void park(std::vector<Path>& list);
  void park_side(isa::LaneMask side, std::uint64_t pc);
  void run(std::uint64_t pc);
  void set_active(isa::LaneMask lanes);
  void forget_old_teams();

  std::uint64_t pc_ = 0;
  isa::LaneMask active_ = 0;
  std::uint64_t stop_ = 0;  ///< the next PC at which other lanes wait, or `until_`
  std::uint64_t issues_ = 0;
  isa::LaneMask live_ = 0;
  unsigned active_count_ = 0;
  bool merged_ = false;
  bool uses_priorities_;

  std::vector<Path> running_;  ///< their `pc` is out of date
  std::vector<Path> runnable_;
  std::vector<Path> blocked_;
  std::vector<isa::LaneMask> teams_;  ///< the lanes that have issued together, the latest last
  std::vector<Frame> frames_;
  isa::LaneMask allowed_ = 0;
  std::uint64_t until_ = 0;
  // The mechanism's last choice stands before that issue, if the running path has that priority.
  std::uint64_t stands_until_ = 0;
  std::int64_t standing_priority_ = 0;

  std::unique_ptr<Divergence> mechanism_;
  unsigned warp_size_;
};

}  // namespace heddle
