#pragma once

#include <algorithm>

/// How much sampled mode times. Efforts are those of progress.hpp.
namespace heddle::sampling::budget {

/// A run that takes less is timed whole.
inline constexpr double first_effort = 2e6;
/// A launch that takes less costs about as much to start as to time.
inline constexpr double trifling_effort = 2e3;

/// The share of work that is timed, where the time of like work varies by `noise`.
inline double share(double noise = 0) { return std::min(0.03 + 0.8 * noise, 0.1); }

/// The distance at which work counts as new.
inline constexpr double usual_tolerance = 0.08;

/// It grows once more than a share has been timed, so that a program whose work never repeats is
/// still sampled.
inline double tolerance(double timed_effort, double effort) {
  constexpr double affordable_share = 0.07;
  const double spent = timed_effort / (first_effort + affordable_share * effort);
  return usual_tolerance * std::max(1.0, spent * spent);
}

/// A long launch's share is spent on about this many windows, or on at least two of whole waves.
inline constexpr double windows_in_a_launch = 6;
inline constexpr double least_waves_in_a_launch = 4;

/// Where Work::dram is above this, a launch's first wave is timed whole.
inline constexpr double much_dram = 0.1;

/// The least effort of a window on SMs that hold so many warps. A third of it is not measured.
inline double least_window(unsigned warps) { return 768.0 * std::max(warps, 32U); }

/// Goes evenly through the values from 0.75 to 1.25, and never repeats.
inline double next_jitter(double last) {
  constexpr double step = 0.309016994;  // half the golden section
  return last + step < 1.25 ? last + step : last + step - 0.5;
}

}  // namespace heddle::sampling::budget
