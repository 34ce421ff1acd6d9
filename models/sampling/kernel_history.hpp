#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "models/sampling/samples.hpp"

namespace heddle::sampling {

/// What is to become of a launch, as far as can be said before it runs.
struct Plan {
  /// The effort that it is expected to take; 0 if that is unknown.
  double effort = 0;
  /// It is timed whole if it takes no more effort than this. Otherwise it is timed in windows.
  double allowance = 0;
  /// If this is given, it is skimmed, and should take about so long.
  std::optional<Sample> likeness;
};

/// The earlier launches of one kernel. A launch is skimmed if it is expected to be like one that
/// was timed, and that one has not yet stood for too many.
class KernelHistory {
 public:
  /// `spare` is the effort that the run can afford to time.
  Plan plan(const Launch& launch, double spare, const SmShape& shape);

  /// Estimates a launch that was skimmed whole.
  Samples::Guess estimate(const Work& work, Counts& counts);
  /// For each launch that has run to its end. A sample is one that was timed with the card to
  /// itself, whole or in windows.
  void note(const Launch& launch, const Reading& done, const Work& work, double timed_effort,
            std::optional<Sample> sample);

 private:
  struct Past {
    std::vector<std::uint32_t> call;  ///< its grid and arguments
    Reading done;
  };

  const Past& most_like(const Launch& launch) const;
  std::vector<unsigned> rare_changes(const Launch& launch) const;
  bool is_worth_timing(const Work& work, const Samples::Guess& guess, bool is_new_call) const;

  std::deque<Past> past_;  ///< the latest first
  Samples samples_;
  std::map<unsigned, unsigned> harmless_changes_;  ///< by word of a call: the latest, in a row
  std::optional<Work> forecast_;                   ///< of the launch that began last
  double surprise_ = 1;       ///< how far forecasts have lately been off, as a distance
  double risk_ = 0;           ///< cycles times distance, of those skimmed since the last sample
  double served_before_ = 0;  ///< by the sample that the launch which began last is to back up
  double cycles_ = 0;
  double effort_ = 0;
  double timed_effort_ = 0;
  double patience_ = 1;  ///< varies, so that samples do not keep step with a program's cycle
};

}  // namespace heddle::sampling
