#include "models/sampling/launch_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/sampling/budget.hpp"

namespace heddle::sampling {
namespace {

// Queues take several trips to DRAM to fill, however little work that is.
constexpr Cycle least_warming = 2048;
constexpr Cycle least_measuring = 4096;
constexpr Cycle least_step = 512;
constexpr double least_skimming = 16;
/// Uneven work-groups crowd some schedulers and starve others, in a way that takes a whole wave to
/// build up. A launch with fewer waves cannot afford to wait for that, and is less certain. So is
/// one whose work-groups drift apart in what they ask of DRAM.
constexpr double least_uneven_waves = 24;
constexpr double error_of_unsettled = 0.05;
constexpr double least_waves_to_time_one = 12;
constexpr double most_windows_to_settle = 12;
constexpr double settled = 0.1;  // from one window to the next
constexpr double pieces_in_a_gap = 16;
/// Time cannot be taken back, so a part is held until the estimate is final.
constexpr double paid_at_once = 0.8;
// What windows cannot see: that warps and caches are not quite as they would have been.
constexpr double error_after_a_wave = 0.012;
constexpr double error_within_a_wave = 0.02;

}  // namespace

LaunchSampler::LaunchSampler(const Card& card, const Launch& launch, Plan plan)
    : card_(card), launch_(launch), plan_(std::move(plan)) {
  const Reading first{.cycle = launch.first_cycle};
  const double window = budget::least_window(card.shape.count * launch.occupancy.warps);
  if (plan_.likeness) {
    windows_.add(*plan_.likeness);
    // One that runs on past its forecast gets windows after all.
    gap_size_ = 4 * plan_.likeness->work.size;
    begin_gap(first, launch.first_cycle, 2 * plan_.effort + 2 * window);
  } else {
    begin_window(first, launch.first_cycle, true);
    // All warps start with misses at once, and that takes longer to wear off than a restart.
    warming_effort_ = window * 3 / 4;
  }
}

void LaunchSampler::tell_all(void (ComputeUnit::*change)(double)) const {
  for (int sm = 0; sm < card_.units.size(); ++sm) (card_.units[sm]->*change)(pace_);
}

Reading LaunchSampler::read(Cycle now) {
  const Cycle waited = std::min(now, pause_end_) - pause_start_;
  paused_ += waited;
  groups_paused_ += waited * groups_in_pause_;
  pause_start_ = pause_end_ = now;

  Reading reading{.cycle = now - paused_};
  for (int sm = 0; sm < card_.units.size(); ++sm) {
    card_.units[sm]->add_progress(launch_, now, reading.progress);
  }
  Cycle& stays = reading.progress.group_cycles;
  stays -= std::min(stays, groups_paused_);
  return reading;
}

LaunchSampler::Outlook LaunchSampler::look_ahead(const Progress& progress) const {
  const double groups = groups_in(launch_);
  const double effort = progress.effort;
  Outlook outlook{.before_tail = std::numeric_limits<double>::infinity()};
  if (progress.groups_ended == 0 || progress.groups_ended < progress.groups / 2) {
    outlook.total = std::max(plan_.effort, 2 * effort * groups / std::max(progress.groups, 1U));
    return outlook;
  }
  const double each = effort / (progress.groups_ended + progress.groups / 2.0);
  // Those that are left at the end may be far longer than the rest.
  const double resident = effort * progress.resident_chains / progress.chains;
  outlook.total = std::max(each * groups, effort + resident);
  const double warps = static_cast<double>(launch_.occupancy.warps) / launch_.occupancy.groups;
  const double ended_chains = progress.chains - progress.resident_chains;
  outlook.is_uneven = progress.all_chains < 0.8 * warps * progress.chains ||
                      progress.longest_chain > 1.5 * ended_chains / progress.groups_ended;
  // Long work-groups stay longest, so those that are resident are above the mean, and half done.
  outlook.wave = std::max(each * progress.groups, (outlook.is_uneven ? 2 : 1) * resident);
  const double affordable =
      std::max(outlook.total * budget::share() / 3, budget::least_window(progress.warps));
  if (outlook.wave <= affordable) {
    outlook.before_tail = each * (groups - launch_.groups_started) - outlook.wave;
  }
  return outlook;
}

void LaunchSampler::step(Cycle now) {
  phase_ == Phase::skimming ? go_on_skimming(read(now), now) : go_on_timing(read(now), now);
}

void LaunchSampler::share(Cycle now) {
  was_disturbed_ = true;
  if (next_step_ == never) return tell_all(&ComputeUnit::time);
  Reading reading = read(now);
  if (phase_ == Phase::skimming) {
    reading.mix = mix_of(launch_);
    end_gap(reading, now);
  }
  begin_window(reading, now, true);
}

Reading LaunchSampler::finish(Cycle now, bool is_alone) {
  Reading reading = read(now);
  reading.mix = mix_of(launch_);
  was_disturbed_ |= reading.progress.outside != 0;
  phase_ == Phase::skimming ? end_gap(reading, now) : cut_window_short(reading, now);
  estimate_gap();
  // Time that it still owes is no idle time.
  if (is_alone && skimmed_.effort != 0) tell_all(&ComputeUnit::skim);
  next_step_ = never;
  return reading;
}

void LaunchSampler::enter(Phase phase, const Reading& reading, Cycle now) {
  phase_ = phase;
  start_ = reading;
  start_cycle_ = now;
  start_counts_ = counts_of(launch_, card_.counters);
}

/// Where it can afford to, a window measures whole waves, and only of work-groups that began in it.
void LaunchSampler::begin_window(const Reading& reading, Cycle now, bool is_brief) {
  const Outlook outlook = look_ahead(reading.progress);
  const double affordable = outlook.total * budget::share(windows_.noise());
  const double effort = is_brief ? 0 : affordable / budget::windows_in_a_launch;
  warming_effort_ = effort / 3;
  phase_effort_ = effort - warming_effort_;
  const bool has_waves =
      outlook.is_uneven ? outlook.wave <= outlook.total / least_uneven_waves
                        : !is_brief && outlook.wave <= affordable / budget::least_waves_in_a_launch;
  const bool restarts = phase_ == Phase::skimming;
  if (outlook.wave != 0 && has_waves && restarts) {
    warming_effort_ = std::max(warming_effort_, outlook.wave);
    phase_effort_ = std::max(1.0, std::ceil(phase_effort_ / outlook.wave)) * outlook.wave;
  }
  const double warming =
      std::max(warming_effort_, budget::least_window(reading.progress.warps) / 3);
  const bool settles = outlook.wave != 0 && outlook.wave <= warming;
  const bool is_unsettled =
      outlook.is_uneven ? !has_waves : uses_dram_ && !settles && waves_in(launch_, card_.shape) > 1;
  bias_ = is_unsettled ? error_of_unsettled : settles ? error_after_a_wave : error_within_a_wave;
  if (restarts) {
    timed_from_ = reading.progress;
    tell_all(&ComputeUnit::time);
  }
  was_timed_ = true;
  enter(Phase::warming, reading, now);
  next_step_ = now + least_warming;
}

void LaunchSampler::go_on_timing(Reading reading, Cycle now) {
  const Progress& progress = reading.progress;
  // The link and the driver set the pace of such work, and skimming can tell nothing of them.
  if (progress.outside != start_.progress.outside || progress.awaits_outside) {
    return begin_window(reading, now, true);
  }
  const bool warms = phase_ == Phase::warming;
  const double least = budget::least_window(progress.warps);
  const double wanted =
      warms ? std::max(warming_effort_, least / 3) : std::max(phase_effort_, least * 2 / 3);
  const double done = progress.effort - start_.progress.effort;
  if (done < wanted) {
    const double elapsed = now - start_cycle_;
    next_step_ = now + std::max<Cycle>(least_step, elapsed * std::min(1.0, wanted / done - 1));
    return;
  }
  reading.mix = mix_of(launch_);
  if (!warms) return end_window(reading, now);
  enter(Phase::measuring, reading, now);
  next_step_ = now + least_measuring;
}

Sample LaunchSampler::measure(const Reading& reading, Cycle now) const {
  Sample window{Work::between(start_, reading, card_.shape),
                static_cast<double>(now - start_cycle_), counts_of(launch_, card_.counters)};
  add_counts(window.counts, start_counts_, -1);
  window.error = bias_;
  return window;
}

/// The launch has ended. A poor sample is better than none, if the last gap was like no window.
void LaunchSampler::cut_window_short(const Reading& reading, Cycle now) {
  if (pieces_.empty() || was_disturbed_ || now < start_cycle_ + least_warming) return;
  Sample window = measure(reading, now);
  if (windows_.guess(pieces_.back()).distance < 2 * distance(window.work, pieces_.back())) return;
  window.error = error_of_unsettled;
  windows_.add(std::move(window));
}

void LaunchSampler::end_window(const Reading& reading, Cycle now) {
  const Progress &progress = reading.progress, &before = timed_from_;
  Sample window = measure(reading, now);
  const double size_of_effort = window.work.size / window.work.effort;
  uses_dram_ = window.work.dram > budget::much_dram;
  const double spent = window.work.effort + std::max(window.work.effort / 2, warming_effort_);
  pace_ = static_cast<double>(progress.group_cycles - before.group_cycles) /
          std::max<double>(progress.chains - before.chains, 1);
  // At a launch's beginning all warps are in step, as they never are again.
  window.is_stopgap = !has_window_ && skimmed_.effort == 0;
  const bool is_as_before =
      has_window_ && std::abs(windows_.guess(window.work).cycles / window.cycles - 1) < settled;
  if (!std::exchange(has_window_, true)) windows_ = {};
  windows_.add(std::move(window));
  estimate_gap();

  const Outlook outlook = look_ahead(progress);
  jitter_ = budget::next_jitter(jitter_);
  double gap = jitter_ * spent / budget::share(windows_.noise());
  // The first window saw the launch's beginning, which is seldom like the rest.
  if (skimmed_.effort == 0) gap = std::min(gap, (outlook.total - progress.effort) / 3);
  const bool is_allowed = skimmed_.effort == 0 &&
                          (outlook.total <= plan_.allowance || is_starting(progress, is_as_before));
  if (is_allowed || std::min(gap, outlook.before_tail) < spent) {
    return begin_window(reading, now, true);
  }
  gap_size_ = std::min(gap, outlook.total / 4) * size_of_effort;
  begin_gap(reading, now, gap);
}

/// Skimming keeps warps and work-groups as far apart as they are, but would not bring them there.
/// Until then they crowd the same slices, and the first wave sets which lines and rows they share.
bool LaunchSampler::is_starting(const Progress& progress, bool is_as_before) const {
  if (progress.groups_ended == 0 && !is_as_before &&
      progress.effort < most_windows_to_settle * budget::least_window(progress.warps)) {
    return true;
  }
  const double waves = waves_in(launch_, card_.shape);
  return uses_dram_ && progress.groups_ended < groups_in(launch_) / waves && waves > 1 &&
         (waves >= least_waves_to_time_one || progress.effort < plan_.allowance);
}

void LaunchSampler::begin_gap(const Reading& reading, Cycle now, double effort) {
  tell_all(&ComputeUnit::skim);
  enter(Phase::skimming, reading, now);
  phase_effort_ = effort;
  piece_start_ = reading;
  skimmed_.issues.resize(launch_.profile.size());
  for (std::size_t index = 0; index < launch_.profile.size(); ++index) {
    skimmed_.issues[index] -= launch_.profile[index].issues;
  }
  pause_and_skim(reading.progress, now);
}

void LaunchSampler::go_on_skimming(Reading reading, Cycle now) {
  const Progress& progress = reading.progress;
  const Work piece = Work::between(piece_start_, reading, card_.shape);
  const double piece_share = std::max(piece.effort / phase_effort_, piece.size / gap_size_);
  const bool is_over = progress.effort - start_.progress.effort >= phase_effort_ ||
                       (has_window_ && look_ahead(progress).before_tail <= 0);
  bool is_new = progress.outside != start_.progress.outside;
  if (is_over || is_new || piece_share * pieces_in_a_gap > 0.5) {
    reading.mix = mix_of(launch_);
    add_piece(reading);
    is_new = is_new || has_drifted(reading);
  }
  if (!is_over && !is_new) return pause_and_skim(progress, now);
  end_gap(reading, now);
  begin_window(reading, now, !is_over);
}

/// The further the work is from every window's, the sooner the gap ends. It is taken as a whole,
/// so that the phases within a work-group cancel.
bool LaunchSampler::has_drifted(const Reading& reading) {
  const Work work = Work::between(start_, reading, card_.shape);
  if (!has_window_) {
    // A launch's beginning is seldom like its whole, so only a great difference tells. A short
    // one has no room for windows, and is better judged whole.
    constexpr double great = 0.25;
    const double window = budget::least_window(reading.progress.warps);
    return plan_.effort > 16 * window && work.effort > 2 * window &&
           distance_of_accesses(work, plan_.likeness->work) > great;
  }
  // A work-group that outlives the rest may go at a pace of its own, which decides when it ends.
  if (start_.progress.groups_ended != 0 &&
      reading.progress.longest_chain > 4 * start_.progress.longest_chain) {
    return true;
  }
  const double effort = reading.progress.effort;
  const double tolerance =
      budget::tolerance(effort - skimmed_.effort, look_ahead(reading.progress).total);
  return windows_.guess(work).distance * work.size > tolerance * gap_size_;
}

void LaunchSampler::pause_and_skim(const Progress& progress, Cycle now) {
  const double owed =
      skimmed_.cycles + paid_at_once * pieces_cycles_ - skimmed_.taken - (now - start_cycle_);
  const Cycle pause = std::max(owed, 0.0);
  if (pause != 0) {
    for (int sm = 0; sm < card_.units.size(); ++sm) card_.units[sm]->pause(now, pause);
  }
  pause_start_ = now;
  pause_end_ = now + pause;
  groups_in_pause_ = progress.groups;

  double effort = phase_effort_ / pieces_in_a_gap;
  if (has_window_) effort = std::min(effort, look_ahead(progress).before_tail);
  const Occupancy& occupancy = launch_.occupancy;
  const unsigned groups =
      progress.groups != 0 ? progress.groups : card_.shape.count * occupancy.groups;
  const unsigned warps = groups * occupancy.warps / occupancy.groups;
  const double chain = std::min(effort / warps, gap_size_ / pieces_in_a_gap / cycles_of_a_chain);
  const double cycles = chain / skimmed_chain_a_cycle;
  next_step_ = pause_end_ + static_cast<Cycle>(std::max(cycles, least_skimming));
}

void LaunchSampler::add_piece(const Reading& reading) {
  if (reading.progress.effort == piece_start_.progress.effort) return;
  const Work& piece = pieces_.emplace_back(Work::between(piece_start_, reading, card_.shape));
  double cycles = windows_.guess(piece).cycles;
  // The sizes of a launch's phases can add up to more than that of the whole.
  if (!has_window_ && plan_.likeness) {
    cycles = std::min(cycles, plan_.likeness->cycles * piece.effort / plan_.effort);
  }
  pieces_cycles_ += cycles;
  skimmed_.effort += piece.effort;
  piece_start_ = reading;
}

void LaunchSampler::end_gap(const Reading& reading, Cycle now) {
  add_piece(reading);
  skimmed_.taken += now - start_cycle_;
  add_counts(skimmed_.counts.counted, counts_of(launch_, card_.counters));
  add_counts(skimmed_.counts.counted, start_counts_, -1);
  for (std::size_t index = 0; index < launch_.profile.size(); ++index) {
    skimmed_.issues[index] += launch_.profile[index].issues;
  }
}

/// One gap's errors are one window's, so they add up plainly. Different gaps have other windows.
void LaunchSampler::estimate_gap() {
  double error = 0;
  for (const Work& piece : pieces_) {
    const Samples::Guess guess = windows_.guess(piece, &skimmed_.counts.expected);
    skimmed_.cycles += guess.cycles;
    skimmed_.shared_error += guess.cycles * std::hypot(guess.inherited_error, windows_.noise() / 2);
    error += guess.cycles * guess.fitting_error;
  }
  skimmed_.own_variance += error * error;
  pieces_.clear();
  pieces_cycles_ = 0;
}

}  // namespace heddle::sampling
