#pragma once

#include <cmath>
#include <deque>
#include <span>
#include <vector>

#include "models/sampling/kriging.hpp"
#include "models/sampling/work.hpp"

namespace heddle::sampling {

/// A value for each of a card's counters, in the order of Counters::entries().
using Counts = std::vector<double>;
/// Adds `times` the second to the first.
void add_counts(Counts& sum, const Counts& counts, double times = 1);

/// Work whose time is known.
struct Sample {
  Work work;
  double cycles = 0;
  Counts counts;
  double error = 0;   ///< the standard error of `cycles`, as a share of them
  double served = 0;  ///< the effort that has been estimated from it, and not paid for by timing
  bool is_stopgap = false;  ///< it gives way to the next that is at all like it
};

/// Estimates work from the latest samples that are like it, and from the trend among them.
class Samples {
 public:
  struct Guess {
    double cycles = 0;
    double distance = 0;  ///< to the nearest sample
    // Standard errors, as shares: of this work alone, of the samples' chance and distance, and of
    // the samples' own times.
    double own_error = 0;
    double fitting_error = 0;
    double inherited_error = 0;
    Sample* source = nullptr;  ///< the one that it rests on most; good until the next add()

    /// Of all guesses that come from these samples.
    double shared_error() const { return std::hypot(fitting_error, inherited_error); }
  };

  bool empty() const { return samples_.empty(); }
  /// Also learns how far off a guess at it would have been.
  void add(Sample sample);
  /// There must be a sample. What the work would count is added to `counts`, unless that is null.
  Guess guess(const Work& work, Counts* counts = nullptr);
  /// How much the time of work that looks alike has lately varied, as a share.
  double noise() const;

 private:
  /// The mean of recent values, starting from a cautious one.
  struct RecentMean {
    double sum;
    double weight = 1;

    void add(double value, double its_weight = 1);
    double mean() const { return sum / weight; }
  };

  /// A sample, as seen from the work that is to be estimated.
  struct Neighbour {
    Sample* sample;
    double distance;
    double own_variance;
    double age;
    double variance;  ///< of the difference between its time and the work's
  };

  double chance() const;
  double variance_between(double distance, double ages_apart) const;
  std::vector<Neighbour> neighbours_of(const Work& work);
  Kriging::Row weigh(std::span<const Neighbour> neighbours) const;

  std::deque<Sample> samples_;  ///< the latest first
  RecentMean noise_squared_{0.01 * 0.01};
  RecentMean slope_squared_{0.3 * 0.3};  ///< of the error, over the distance
};

}  // namespace heddle::sampling
