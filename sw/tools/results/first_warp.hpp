#pragma once

#include <map>
#include <utility>
#include <vector>

#include "heddle/support/observer.hpp"

namespace heddle {

/// Follows the lanes of the first warp of some of a card's launches, and hands all events on to
/// another tracer, if any.
class FirstWarp final : public Tracer {
 public:
  static constexpr std::size_t most_stretches = 80;

  /// Issues in a row with the same lanes.
  struct Stretch {
    isa::LaneMask lanes;
    std::uint64_t pc;
    Cycle cycle;
    std::uint64_t issues;
  };

  /// While there is nothing to follow, `slot` holds `next`, so an untraced run pays nothing.
  FirstWarp(Tracer*& slot, Tracer* next) : slot_(slot), next_(next) { slot_ = next_; }
  ~FirstWarp() override { slot_ = nullptr; }

  void start(const Launch& launch) {
    followed_[&launch] = {};
    slot_ = this;
  }
  /// Empty for a launch that was not started.
  std::vector<Stretch> stop(const Launch& launch) {
    set_aside(launch);
    auto done = done_.extract(&launch);
    return done ? std::move(done.mapped()) : std::vector<Stretch>();
  }

  void span(std::string_view track, std::string_view what, const sc_core::sc_time& start,
            const sc_core::sc_time& end) override {
    if (next_) next_->span(track, what, start, end);
  }
  void group_left(const Stay& stay) override {
    if (next_) next_->group_left(stay);
    if (stay.group == GroupId{}) set_aside(stay.launch);
  }
  bool follows(const GroupId& group, unsigned warp) const override {
    return next_ != nullptr || (warp == 0 && group == GroupId{});
  }
  void accessed(const Access& access, Cycle cycle) override {
    if (next_) next_->accessed(access, cycle);
  }
  void issued(const Issue& issue) override {
    if (next_) next_->issued(issue);
    if (issue.warp != 0 || issue.group != GroupId{}) return;
    const auto followed = followed_.find(issue.launch);
    if (followed == followed_.end()) return;
    std::vector<Stretch>& stretches = followed->second;
    if (!stretches.empty() && stretches.back().lanes == issue.lanes) {
      ++stretches.back().issues;
    } else if (stretches.size() < most_stretches) {
      stretches.push_back({issue.lanes, issue.pc, issue.cycle, 1});
    } else {
      set_aside(*issue.launch);
    }
  }

 private:
  using Stretches = std::map<const Launch*, std::vector<Stretch>>;

  void set_aside(const Launch& launch) {
    done_.insert(followed_.extract(&launch));
    if (followed_.empty()) slot_ = next_;
  }

  Tracer*& slot_;
  Tracer* next_;
  Stretches followed_;
  Stretches done_;
};

}  // namespace heddle
