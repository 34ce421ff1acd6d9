#pragma once

#include <cstdlib>
#include <string>

#include "sw/tools/results/run_options.hpp"
#include "tests/harness/command.hpp"

namespace heddle::test {

/// Gives the test's own process a machine with this many cards, as `heddle run` would. Define one
/// at namespace scope, so that it outlasts the simulation.
class SeveralCards {
 public:
  explicit SeveralCards(unsigned count) {
    RunOptions options;
    options.folder = folder_.path();
    options.settings = {{"system.cards", std::to_string(count), "the test"}};
    options.save();
    setenv(RunOptions::folder_variable, options.folder.c_str(), 1);
  }

 private:
  Scratch folder_;
};

}  // namespace heddle::test
