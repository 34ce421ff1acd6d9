#include "models/sampling/kernel_history.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "models/sampling/budget.hpp"

namespace heddle::sampling {
namespace {

constexpr std::size_t most_remembered = 128;
constexpr std::size_t most_argument_words = 64;
constexpr double bearable_error = 0.02;
constexpr double without_limit = std::numeric_limits<double>::infinity();

std::vector<std::uint32_t> call_of(const Launch& launch) {
  const heddle_launch& descriptor = launch.descriptor;
  std::vector<std::uint32_t> words(
      std::min(launch.arguments.size() / sizeof(std::uint32_t), most_argument_words));
  std::copy_n(launch.arguments.begin(), words.size() * sizeof(std::uint32_t),
              std::as_writable_bytes(std::span(words)).begin());
  words.insert(words.end(), std::begin(descriptor.group_count), std::end(descriptor.group_count));
  words.insert(words.end(), std::begin(descriptor.group_size), std::end(descriptor.group_size));
  words.push_back(descriptor.shared_bytes);
  return words;
}

unsigned words_that_differ(std::span<const std::uint32_t> first,
                           std::span<const std::uint32_t> second) {
  unsigned count = std::max(first.size(), second.size());
  for (std::size_t index = 0; index < std::min(first.size(), second.size()); ++index) {
    count -= first[index] == second[index] ? 1 : 0;
  }
  return count;
}

}  // namespace

/// A program tells its launches apart by their grids and arguments, so these forecast best.
const KernelHistory::Past& KernelHistory::most_like(const Launch& launch) const {
  const std::vector<std::uint32_t> call = call_of(launch);
  const Past* best = &past_.front();
  unsigned fewest = words_that_differ(call, best->call);
  for (auto each = past_.begin(); each != past_.end() && fewest != 0; ++each) {
    if (const unsigned count = words_that_differ(call, each->call); count < fewest) {
      fewest = count;
      best = &*each;
    }
  }
  return *best;
}

/// The words of a new call that had not been changing. Unlike a counter of steps or a pair of
/// buffers, such a word often changes what the kernel does.
std::vector<unsigned> KernelHistory::rare_changes(const Launch& launch) const {
  const std::vector<std::uint32_t> call = call_of(launch);
  if (past_.size() < 2 || most_like(launch).call == call) return {};
  const std::vector<std::uint32_t>&last = past_[0].call, &before = past_[1].call;
  std::vector<unsigned> words;
  for (unsigned word = 0; word < std::min({call.size(), last.size(), before.size()}); ++word) {
    if (call[word] != last[word] && last[word] == before[word]) words.push_back(word);
  }
  return words;
}

Plan KernelHistory::plan(const Launch& launch, double spare, const SmShape& shape) {
  const double window = budget::least_window(
      std::min<double>(shape.count * launch.occupancy.groups, groups_in(launch)) *
      launch.occupancy.warps / launch.occupancy.groups);
  // With fewer windows than these, too little would be saved for the error that they bring.
  Plan plan{.allowance =
                std::max({spare, 8 * window, std::min(16 * window, budget::first_effort)})};
  forecast_.reset();
  served_before_ = 0;
  if (past_.empty()) return plan;
  const Work& work = forecast_.emplace(Work::of_launch(launch, most_like(launch).done, shape));
  plan.effort = work.effort;
  // What will stand for many launches is worth timing whole, even ahead of the budget.
  const double advance = std::max(2 * budget::first_effort, 12 * window);
  if (work.effort < advance + std::min(spare, 0.0))
    plan.allowance = std::max(plan.allowance, advance);
  const double wave = work.effort * shape.count * launch.occupancy.groups / groups_in(launch);
  const bool times_a_wave = work.dram > budget::much_dram && wave < work.effort;
  const bool pays_for_windows =
      work.effort * budget::share() > 3 * window + (times_a_wave ? wave : 0);
  const bool is_early = effort_ + work.effort < std::min(spare, budget::first_effort / 4);
  if (samples_.empty() || work.effort < budget::trifling_effort || pays_for_windows || is_early) {
    return plan;
  }

  Counts counts;
  const Samples::Guess guess = samples_.guess(work, &counts);
  const bool is_new_call = std::ranges::any_of(
      rare_changes(launch), [&](unsigned word) { return harmless_changes_[word] < 2; });
  if (guess.source->served * budget::share(samples_.noise()) >= work.effort * patience_) {
    guess.source->served = 0;
    plan.allowance = std::max(plan.allowance, 2 * work.effort);
  } else if (guess.shared_error() > bearable_error && spare > 0 && work.effort > plan.allowance) {
    // A few windows are a poor ground for many launches, and more cost little.
    served_before_ = guess.source->served + work.effort;
  } else if (!is_worth_timing(work, guess, is_new_call)) {
    plan.likeness = {work, guess.cycles, std::move(counts), guess.shared_error()};
  }
  return plan;
}

/// Whether it may be new, and would matter if it were.
bool KernelHistory::is_worth_timing(const Work& work, const Samples::Guess& guess,
                                    bool is_new_call) const {
  constexpr double bearable_risk = 0.003;  // of the kernel's cycles so far
  const double doubt = std::max({guess.distance, surprise_, is_new_call ? 0.5 : 0});
  return doubt > budget::tolerance(timed_effort_, effort_ + work.effort) &&
         risk_ + doubt * guess.cycles > bearable_risk * cycles_;
}

Samples::Guess KernelHistory::estimate(const Work& work, Counts& counts) {
  const Samples::Guess guess = samples_.guess(work, &counts);
  guess.source->served += work.effort;
  risk_ += guess.distance * guess.cycles;
  return guess;
}

void KernelHistory::note(const Launch& launch, const Reading& done, const Work& work,
                         double timed_effort, std::optional<Sample> sample) {
  if (forecast_) {
    // A wrong forecast does no harm if what came instead is known too.
    const double known = samples_.empty() ? without_limit : samples_.guess(work).distance;
    const double miss = std::min(known, distance(*forecast_, work));
    const std::vector<unsigned> changes = rare_changes(launch);
    for (const unsigned word : changes) {
      harmless_changes_[word] = miss < budget::usual_tolerance ? harmless_changes_[word] + 1 : 0;
    }
    // Nor does one that the call had given warning of.
    if (changes.empty()) surprise_ = past_.size() == 1 ? miss : std::max(miss, surprise_ / 4);
  }
  if (sample) {
    // The first launch has met cold caches, as no later one will.
    if (past_.size() == 1) samples_ = {};
    sample->served = served_before_;
    samples_.add(*std::move(sample));
    risk_ = 0;
    patience_ = budget::next_jitter(patience_);
  }
  cycles_ += launch.last_cycle - launch.first_cycle;
  effort_ += work.effort;
  timed_effort_ += timed_effort;
  if (past_.size() == most_remembered) past_.pop_back();
  past_.push_front({call_of(launch), done});
}

}  // namespace heddle::sampling
