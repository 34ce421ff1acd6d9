#include "models/divergence/paths.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace heddle {
namespace {

using isa::LaneMask;

constexpr LaneMask every_lane = ~LaneMask{0};

inline void add(std::vector<Path>& list, const Path& path) {
  for (Path& other : list) {
    if (other.pc == path.pc && other.priority == path.priority && other.depth == path.depth) {
      other.lanes |= path.lanes;
      other.since = std::min(other.since, path.since);
      return;
    }
  }
  list.push_back(path);
}

Path part_of(Path path, LaneMask lanes, std::uint64_t pc) {
  path.lanes &= lanes;
  path.pc = pc;
  return path;
}

void drop_empty(std::vector<Path>& list) {
  std::erase_if(list, [](const Path& path) { return path.lanes == 0; });
}

}  // namespace

Paths::Paths(std::unique_ptr<Divergence> mechanism, unsigned warp_size)
    : mechanism_(std::move(mechanism)),
      warp_size_(warp_size),
      uses_priorities_(mechanism_->uses_priorities()) {}

void Paths::start(std::uint64_t pc, LaneMask lanes) {
  runnable_.clear();
  blocked_.clear();
  running_.assign(1, {.pc = pc, .lanes = lanes});
  teams_.assign(1, lanes);
  pc_ = pc;
  live_ = active_ = lanes;
  active_count_ = std::popcount(lanes);
  allowed_ = every_lane;
  issues_ = stop_ = until_ = 0;
  merged_ = false;
}

std::vector<Path> Paths::all() const {
  std::vector<Path> paths;
  paths.reserve(running_.size() + runnable_.size() + blocked_.size());
  for (const Path& path : running_) paths.push_back(part_of(path, every_lane, pc_));
  paths.insert(paths.end(), runnable_.begin(), runnable_.end());
  paths.insert(paths.end(), blocked_.begin(), blocked_.end());
  return paths;
}

std::vector<std::uint64_t> Paths::backtrace(unsigned lane) const {
  std::vector<std::uint64_t> calls;
  for (const Path& path : all()) {
    if ((path.lanes & isa::lane_bit(lane)) == 0) continue;
    for (unsigned depth = path.depth; depth-- > 0;) {
      calls.push_back(frames_[depth * warp_size_ + lane].call);
    }
  }
  return calls;
}

unsigned Paths::depth() const { return std::ranges::max(running_, {}, &Path::depth).depth; }

LaneMask Paths::outermost() const {
  LaneMask lanes = 0;
  for (const Path& path : running_) lanes |= path.depth == 0 ? path.lanes : 0;
  return lanes;
}

void Paths::split(LaneMask taken, std::uint64_t target, std::uint64_t join, unsigned length) {
  ++issues_;
  const std::array sides{taken, active_ & ~taken};
  mechanism_->on_split({sides, join, running_.front().depth, active_ == live_});
  park_side(sides[0], target);
  park_side(sides[1], pc_ + length);
  running_.clear();
  choose();
}

bool Paths::scatter(const std::uint64_t* targets, std::uint64_t join) {
  std::array<LaneMask, isa::max_lanes> sides;
  std::size_t count = 0;
  for (LaneMask rest = active_; rest != 0; rest &= ~sides[count++]) {
    const std::uint64_t target = targets[isa::lowest_lane(rest)];
    sides[count] = 0;
    for (const unsigned lane : isa::Each{rest}) {
      sides[count] |= LaneMask{targets[lane] == target} << lane;
    }
  }
  if (count == 1) {
    jump(targets[isa::lowest_lane(active_)]);
    return false;
  }
  ++issues_;
  const std::span used(sides.data(), count);
  mechanism_->on_split({used, join, running_.front().depth, active_ == live_});
  for (const LaneMask side : used) park_side(side, targets[isa::lowest_lane(side)]);
  running_.clear();
  choose();
  return true;
}

void Paths::enter_call() {
  for (Path& path : running_) {
    frames_.resize(std::max<std::size_t>(frames_.size(), (path.depth + 1) * warp_size_));
    for (const unsigned lane : isa::Each{path.lanes}) {
      frame(path.depth, lane) = {pc_, path.priority};
    }
    ++path.depth;
  }
}

void Paths::leave_call() {
  for (Path& path : running_) --path.depth;
}

void Paths::end(LaneMask lanes) {
  live_ &= ~lanes;
  for (Path& path : running_) path.lanes &= ~lanes;
  drop_empty(running_);
  if (running_.empty()) {
    ++issues_;
    choose();
  } else {
    set_active(active_ & ~lanes);
  }
}

void Paths::change_priority(isa::Kind kind, std::int64_t amount) {
  if (kind != isa::Kind::set_priority) {
    for (Path& path : running_) {
      path.priority += kind == isa::Kind::raise_priority ? amount : -amount;
    }
  } else if (running_.size() == 1 && running_.front().depth == 0) {
    running_.front().priority = amount;
  } else {
    for (const Path& path : std::exchange(running_, {})) {
      for (const unsigned lane : isa::Each{path.lanes}) {
        Path one = part_of(path, isa::lane_bit(lane), pc_);
        one.priority = amount + (path.depth == 0 ? 0 : frame(path.depth - 1, lane).priority);
        add(running_, one);
      }
    }
  }
  if (kind == isa::Kind::raise_priority) {
    step();
  } else {
    jump(pc_ + isa::word_bytes);
  }
}

void Paths::block() {
  ++issues_;
  park(blocked_);
  choose();
}

void Paths::release(LaneMask lanes, unsigned length) {
  park(runnable_);
  for (Path& path : blocked_) {
    if ((path.lanes & lanes) == 0) continue;
    Path freed = part_of(path, lanes, path.pc + length);
    freed.since = issues_;
    add(runnable_, freed);
    path.lanes &= ~lanes;
  }
  drop_empty(blocked_);
  if (runnable_.size() != 1 || !blocked_.empty()) return choose();
  allowed_ = every_lane;
  until_ = 0;
  run(runnable_.front().pc);
}

void Paths::arrive() {
  if (pc_ == until_) return choose_again();
  run(pc_);
}

void Paths::choose_again() {
  park(runnable_);
  choose();
}

void Paths::choose() {
  if (runnable_.empty()) return set_active(0);
  Divergence::Choice choice = mechanism_->choose(runnable_, issues_);
  const bool offered = choice.path >= runnable_.data() && choice.path <= &runnable_.back();
  if (!offered || (choice.path->lanes & choice.allowed) == 0) choice = {runnable_.data()};
  allowed_ = choice.allowed;
  until_ = choice.until;
  run(choice.path->pc);
}

void Paths::park(std::vector<Path>& list) {
  for (Path& path : running_) {
    path.pc = pc_;
    path.since = issues_;
    add(list, path);
  }
  running_.clear();
}

void Paths::park_side(LaneMask side, std::uint64_t pc) {
  for (Path& path : running_) {
    path.since = issues_;
    if ((path.lanes & side) != 0) add(runnable_, part_of(path, side, pc));
  }
}

/// Adds the allowed lanes that wait at `pc` to the running ones, and finds the next place to stop.
void Paths::run(std::uint64_t pc) {
  for (Path& path : running_) path.pc = pc;
  pc_ = pc;
  stop_ = until_ > pc ? until_ : ~std::uint64_t{0};
  std::size_t kept = 0;
  for (Path& path : runnable_) {
    if ((path.lanes & allowed_) != 0) {
      if (path.pc == pc) {
        add(running_, part_of(path, allowed_, pc));
        path.lanes &= ~allowed_;
      } else if (path.pc > pc) {
        stop_ = std::min(stop_, path.pc);
      }
    }
    if (path.lanes != 0) runnable_[kept++] = path;
  }
  runnable_.resize(kept);

  LaneMask lanes = 0;
  for (const Path& path : running_) lanes |= path.lanes;
  if (lanes == live_) stop_ = until_ = 0;
  set_active(lanes);
}

void Paths::set_active(LaneMask lanes) {
  if (lanes == active_) return;
  active_ = lanes;
  active_count_ = std::popcount(lanes);
  if (lanes == 0) return;

  unsigned teams_met = 0;
  std::size_t kept = 0;
  for (const LaneMask team : teams_) {
    teams_met += (team & lanes) != 0 ? 1 : 0;
    teams_[kept] = team & ~lanes & live_;
    kept += teams_[kept] != 0 ? 1 : 0;
  }
  teams_.resize(kept);
  teams_.push_back(lanes);
  merged_ |= teams_met > 1;
}

}  // namespace heddle
