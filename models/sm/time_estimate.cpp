#include "models/sm/time_estimate.hpp"

#include <bit>
#include <cmath>

namespace heddle {

TimeEstimate::TimeEstimate(Core& core)
    : core_(core),
      coalescer_(core.shape.line_bytes),
      line_shift_(std::countr_zero(core.shape.line_bytes)) {}

void TimeEstimate::begin_launch(const Launch& launch) {
  launch_ = &launch;
  l1_.resize(core_.l1_lines);
  TagSketch& l2_sketch = core_.memory_sketch.l2;
  if (l2_sketch.lines() == 0) l2_sketch.resize(core_.memory_sketch.figures.l2_bytes >> line_shift_);
  samples_.fill({});
  work_ = {};
  for (unsigned work = 0; work < isa::work_classes; ++work) {
    counted_[work] = core_.executor.issued(static_cast<isa::Work>(work));
  }
  busy_until_.fill(0);
  code_is_cold_ = core_.code_is_new;
  code_ready_ = 0;

  double groups = 1;
  for (const std::uint32_t count : launch.descriptor.group_count) groups *= count;
  sms_used_ = std::min<double>(groups, core_.shape.count);
  const double share = std::min(1.0, std::ceil(groups / sms_used_) / launch.occupancy.groups);
  schedulers_used_ = std::min<double>(core_.shape.schedulers, share * launch.occupancy.warps);
}

void TimeEstimate::measure(const Warp& warp, const isa::Instruction& instruction,
                           const Reach& reach, Sample& sample) {
  constexpr unsigned most_skips = 31;
  const std::uint64_t traffic = work_.read_sectors + work_.written_sectors;
  const isa::LaneMask constants = reach.constants();
  unsigned cycles = 0;
  unsigned latency = 0;
  if (constants != 0) {
    latency = core_.constants.latency() - 1 +
              ConstantCache::passes(reach.record(warp, instruction, Space::constant, constants));
  }
  if (reach.shared != 0) {
    const SharedBanks::Cost cost =
        core_.shared_banks.cost_of(reach.record(warp, instruction, Space::shared, reach.shared));
    cycles = cost.cycles;
    latency = cost.latency;
  }
  if ((reach.vram & ~constants) != 0) {
    const Access access = reach.record(warp, instruction, reach.in_vram, reach.vram);
    const std::span lines = coalescer_.lines_of(access);
    const L1Banks::Cost cost = core_.l1_banks.cost_of(access, lines);
    for (const Coalescer::Line& line : lines) {
      latency = std::max(latency, visit(access.origin, line) + cost.delay);
    }
    cycles += cost.cycles;
  }
  if (cycles != 0) cycles = std::max(cycles, core_.units[isa::Work::memory].interval);
  const bool stayed_inside = traffic == work_.read_sectors + work_.written_sectors;
  const unsigned streak =
      stayed_inside && sample.instruction == &instruction ? sample.streak + 1 : 0;
  sample = {&instruction, cycles, latency, streak, std::min(streak / 2, most_skips)};
}

/// Counts the traffic of one line, and gives its latency.
unsigned TimeEstimate::visit(const Origin& origin, const Coalescer::Line& line) {
  const MemoryFigures& figures = core_.memory_sketch.figures;
  const std::uint32_t number = line.offset >> line_shift_;
  const bool writes = origin.kind == isa::Kind::store;
  unsigned beyond_l1 = line.sectors;
  const bool streams = origin.hint == isa::CacheHint::streaming;
  const bool reads_l1 = origin.kind == isa::Kind::load && origin.hint != isa::CacheHint::coherent;
  if (reads_l1 || (writes && origin.space == Space::stack)) {
    beyond_l1 = l1_.touch(number, line.sectors, streams);
    if (beyond_l1 == 0) return figures.l1_latency;
  }
  (writes ? work_.written_sectors : work_.read_sectors) += std::popcount(beyond_l1);
  // Only atomics that keep to one line make all SMs queue for one unit.
  if (line.atomic_turns != 0 && std::exchange(last_atomic_line_, line.offset) == line.offset) {
    work_.atomic_turns += line.atomic_turns;
  }
  const unsigned beyond_l2 = core_.memory_sketch.l2.touch(number, beyond_l1, streams);
  const unsigned new_sectors = std::popcount(beyond_l2);
  // Written sectors stay in L2, and cost DRAM nothing until it is full and pushes as many out.
  l2_filled_ += new_sectors * sector_bytes * sms_used_;
  if (!writes || l2_filled_ > static_cast<double>(figures.l2_bytes)) {
    work_.dram_sectors += new_sectors;
  }
  return beyond_l2 == 0 ? figures.l2_latency : figures.dram_latency;
}

/// The cycles that each resource needs for the work since the last call.
std::array<double, TimeEstimate::resource_count> TimeEstimate::take_demands() {
  std::array<double, resource_count> demands{};
  for (unsigned index = 0; index < isa::work_classes; ++index) {
    const auto work = static_cast<isa::Work>(index);
    const std::uint64_t total = core_.executor.issued(work);
    const double each = (total - std::exchange(counted_[index], total)) / schedulers_used_;
    demands[issue_slots] += each;
    demands[static_cast<unsigned>(core_.units[work].pipe)] += each * core_.units[work].interval;
  }
  const MemoryFigures& figures = core_.memory_sketch.figures;
  const Work work = std::exchange(work_, {});
  const auto cycles = [](double amount, double rate) { return rate > 0 ? amount / rate : 0; };
  const double read = work.read_sectors * sector_bytes;
  const double written = work.written_sectors * sector_bytes;
  demands[static_cast<unsigned>(Pipe::memory)] = work.path_cycles;
  demands[port_in] = cycles(read, figures.port_bytes_per_cycle);
  demands[port_out] = cycles(written, figures.port_bytes_per_cycle);
  demands[l2] = cycles((read + written) * sms_used_, figures.l2_bytes_per_cycle);
  demands[dram] =
      cycles(work.dram_sectors * sector_bytes * sms_used_, figures.dram_bytes_per_cycle);
  demands[atomic_unit] = cycles(work.atomic_turns * sms_used_, figures.atomics_per_cycle);
  return demands;
}

Cycle TimeEstimate::end_of_stretch(Cycle start, Cycle chain) {
  if (std::exchange(code_is_cold_, false)) code_ready_ = start + cold_fetch_cycles();
  start = std::max(start, code_ready_);

  const double began = start - launch_->first_cycle;
  const std::array demands = take_demands();
  double queued = 0;
  for (unsigned resource = 0; resource < resource_count; ++resource) {
    if (demands[resource] == 0) continue;
    busy_until_[resource] = std::max(busy_until_[resource], began) + demands[resource];
    queued = std::max(queued, busy_until_[resource] - began);
  }
  // The two overlap fully only when one is much the longer.
  const double latency = chain;
  return start + 1 + static_cast<Cycle>(std::sqrt(latency * latency + queued * queued));
}

/// The instruction-cache misses on the way through the code that has run so far.
Cycle TimeEstimate::cold_fetch_cycles() const {
  const std::size_t reach = core_.instruction_cache.lines_per_miss() * core_.shape.line_bytes /
                            KernelCode::instruction_bytes;
  Cycle cycles = 0;
  for (std::size_t index = 0; index < launch_->profile.size();) {
    const bool ran = launch_->profile[index].issues != 0;
    if (ran) cycles += core_.memory_sketch.figures.dram_latency;
    index += ran ? reach : 1;
  }
  return cycles;
}

}  // namespace heddle
