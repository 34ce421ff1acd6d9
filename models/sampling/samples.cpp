#include "models/sampling/samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace heddle::sampling {
namespace {

constexpr std::size_t most_samples = 64;
/// Work that is nearer than this differs only by chance.
constexpr double alike = 0.03;
constexpr double unlike = 0.2;

}  // namespace

void add_counts(Counts& sum, const Counts& counts, double times) {
  sum.resize(std::max(sum.size(), counts.size()));
  for (std::size_t index = 0; index < counts.size(); ++index) sum[index] += times * counts[index];
}

void Samples::RecentMean::add(double value, double its_weight) {
  constexpr double kept = 0.85;
  sum = kept * sum + its_weight * value;
  weight = kept * weight + its_weight;
}

double Samples::noise() const { return std::sqrt(noise_squared_.mean()); }

void Samples::add(Sample sample) {
  std::erase_if(samples_, [&](const Sample& old) {
    return old.is_stopgap && distance(old.work, sample.work) < unlike;
  });
  if (!samples_.empty()) {
    const Guess before = guess(sample.work);
    const double miss = 2 * (before.cycles - sample.cycles) / (before.cycles + sample.cycles);
    // Both the guess and the sample have noise.
    const double variance = miss * miss / 1.5;
    const double squared = before.distance * before.distance;
    const double nearness = alike * alike / (alike * alike + squared);
    if (before.distance > alike) {
      slope_squared_.add(std::max(0.0, variance - noise_squared_.mean()) / squared);
    }
    if (before.distance < 3 * alike) noise_squared_.add(variance, nearness);
  }
  if (samples_.size() == most_samples) {
    // Of two that are the most alike, the older tells least.
    const auto overlap = [&](const Sample& old) {
      double nearest = distance(old.work, sample.work);
      for (auto newer = samples_.begin(); &*newer != &old; ++newer) {
        nearest = std::min(nearest, distance(old.work, newer->work));
      }
      return nearest;
    };
    std::array<double, most_samples> overlaps{};
    std::ranges::transform(samples_, overlaps.begin(), overlap);
    samples_.erase(samples_.begin() + (std::ranges::min_element(overlaps) - overlaps.begin()));
  }
  samples_.push_front(std::move(sample));
}

/// For one pair of times over their sizes, as a share squared. They follow a trend over short
/// distances, and wander as the run goes on.
double Samples::variance_between(double distance, double ages_apart) const {
  constexpr double reach_of_a_trend = 0.3, roughness = 0.001, wandering = 0.7;
  return distance * distance / (1 + distance / reach_of_a_trend) + roughness * distance +
         wandering * std::abs(ages_apart) * chance();
}

double Samples::chance() const {
  constexpr double least_noise = 0.005;
  return noise_squared_.mean() + least_noise * least_noise;
}

/// The most telling first. Only a sample that is near the work makes those before it older.
std::vector<Samples::Neighbour> Samples::neighbours_of(const Work& work) {
  // A gap lies between the last two windows, and a launch after the last sample.
  constexpr double age_of_work = 0.4;
  std::vector<Neighbour> all(samples_.size());
  std::ranges::transform(samples_, all.begin(), [&](Sample& sample) {
    return Neighbour{&sample, distance(sample.work, work), chance() + sample.error * sample.error};
  });
  const double least = std::ranges::min(all, {}, &Neighbour::distance).distance;
  // However noisy the near ones are, other work may take any time.
  std::erase_if(all, [&](const Neighbour& each) { return each.distance > 3 * least + unlike; });
  double age = 0;
  for (Neighbour& each : all) {
    each.age = age;
    each.variance = variance_between(each.distance, age - age_of_work) + each.own_variance;
    age += each.distance <= 1.5 * least + alike + noise() ? 1 : 0;
  }
  std::ranges::sort(all, {},
                    [](const Neighbour& each) { return std::pair{each.variance, each.age}; });
  return all;
}

Kriging::Row Samples::weigh(std::span<const Neighbour> neighbours) const {
  Kriging kriging{.count = neighbours.size()};
  for (std::size_t row = 0; row < neighbours.size(); ++row) {
    const Neighbour& one = neighbours[row];
    kriging.to_unknown[row] = one.variance;
    for (std::size_t column = 0; column < row; ++column) {
      const Neighbour& other = neighbours[column];
      kriging.between[row][column] =
          variance_between(distance(one.sample->work, other.sample->work), one.age - other.age) +
          one.own_variance + other.own_variance;
    }
  }
  return kriging.weights();
}

Samples::Guess Samples::guess(const Work& work, Counts* counts) {
  std::vector<Neighbour> neighbours = neighbours_of(work);
  Guess guess{.distance = std::ranges::min(neighbours, {}, &Neighbour::distance).distance,
              .source = neighbours.front().sample};
  neighbours.resize(std::min(neighbours.size(), Kriging::most_known));
  const Kriging::Row weights = weigh(neighbours);

  // Counts and errors follow no trend, and take only the weights above 0.
  double positive = 0;
  for (const double weight : weights) positive += std::max(weight, 0.0);
  double without_trend = 0, weights_squared = 0;
  for (std::size_t row = 0; row < neighbours.size(); ++row) {
    const Sample& sample = *neighbours[row].sample;
    const double cycles = sample.cycles * work.size / sample.work.size;
    const double share = std::max(weights[row], 0.0) / positive;
    guess.cycles += weights[row] * cycles;
    weights_squared += weights[row] * weights[row];
    without_trend += share * cycles;
    guess.inherited_error += share * sample.error;
    if (counts != nullptr)
      add_counts(*counts, sample.counts, share * work.effort / sample.work.effort);
  }
  const double most_of_a_trend = 1.05 + 3 * neighbours.front().distance;
  guess.cycles =
      std::clamp(guess.cycles, without_trend / most_of_a_trend, without_trend * most_of_a_trend);
  guess.own_error = noise();
  guess.fitting_error = std::sqrt(noise_squared_.mean() * weights_squared +
                                  slope_squared_.mean() * guess.distance * guess.distance);
  return guess;
}

}  // namespace heddle::sampling
