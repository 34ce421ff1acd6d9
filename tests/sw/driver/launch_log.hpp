#pragma once

#include <vector>

#include "tests/sw/driver/rig.hpp"

namespace heddle::test {

/// Keeps a copy of each launch that ends on a rig.
struct LaunchLog : Observer, std::vector<Launch> {
  explicit LaunchLog(Rig& rig) : observers(rig.context.observers) { observers.push_back(this); }
  ~LaunchLog() override { std::erase(observers, this); }

  void launch_finished(const Launch& launch) override { push_back(launch); }

  std::vector<Observer*>& observers;
};

}  // namespace heddle::test
