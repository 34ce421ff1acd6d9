#include "models/sm/time_estimate.hpp"

#include <bit>
#include <cmath>

namespace heddle {

TimeEstimate::TimeEstimate(Core& core)
    : core_(core), line_shift_(std::countr_zero(core.shape.line_bytes)) {}

void TimeEstimate::restart() {
  MemorySketch& sketch = core_.memory_sketch;
  if (sketch.l2.lines() == 0) sketch.l2.resize(sketch.figures.l2_bytes >> line_shift_);
  sketch.l2_busy_until = sketch.dram_busy_until = 0;
  all_busy_until_.fill(0);
}

TimeEstimate::Load TimeEstimate::first_load(const ResidentLaunch& launch) const {
  double groups = 1;
  for (const std::uint32_t count : launch.descriptor.group_count) groups *= count;
  const double sms = std::min<double>(groups, core_.shape.count);
  const Occupancy& occupancy = launch.whole.occupancy;
  const double share = std::min(1.0, std::ceil(groups / sms) / occupancy.groups);
  return {.schedulers_used = std::min<double>(core_.shape.schedulers, share * occupancy.warps),
          .sms_used = sms,
          .code_is_cold = launch.code_is_new};
}

void TimeEstimate::begin_stretch(const ResidentLaunch& launch) {
  const auto [load, is_first] = loads_.try_emplace(&launch);
  if (is_first) {
    load->second = first_load(launch);
    samples_.fill({});
  }
  launch_ = &launch;
  load_ = &load->second;
  issued_before_ = launch.counts.issued;
  tensor_cycles_before_ = launch.counts.tensor_cycles;
  work_ = {};
}

[[gnu::flatten]] void TimeEstimate::measure(const Warp& warp, const isa::Instruction& instruction,
                                            const Reach& reach, Sample& sample) {
  constexpr unsigned most_skips = 31;
  const std::uint64_t traffic = work_.read_sectors + work_.written_sectors;
  Cost cost{};
  if ((reach.shared | reach.constants()) != 0) cost = cost_inside(warp, instruction, reach);
  if (instruction.work == isa::Work::texture) {
    const Cost texels = cost_of_texels(warp, instruction);
    cost = {cost.cycles + texels.cycles, texels.latency};
  } else if ((reach.vram & ~reach.constants()) != 0) {
    const Access access = reach.record(warp, instruction, reach.in_vram, reach.vram);
    const AccessShapes::Shape shape = core_.commons.shapes.sectors_of(access);
    const unsigned slowest = visit_all(access.origin, shape.lines, shape.moved_by);
    cost.latency = std::max(cost.latency, slowest + shape.cost.delay);
    cost.cycles += shape.cost.cycles;
  }
  if (cost.cycles != 0)
    cost.cycles = std::max(cost.cycles, core_.units[isa::Work::memory].interval);
  const bool stayed_inside = traffic == work_.read_sectors + work_.written_sectors;
  const unsigned streak =
      stayed_inside && sample.instruction == &instruction ? sample.streak + 1 : 0;
  sample = {&instruction, cost.cycles, cost.latency, streak, std::min(streak / 2, most_skips)};
}

/// Of the lanes that went to shared memory or the constants.
[[gnu::noinline]] TimeEstimate::Cost TimeEstimate::cost_inside(const Warp& warp,
                                                               const isa::Instruction& instruction,
                                                               const Reach& reach) const {
  if (reach.shared != 0) {
    const SharedBanks::Cost cost = core_.commons.shared_banks.cost_of(
        reach.record(warp, instruction, Space::shared, reach.shared));
    return {cost.cycles, cost.latency};
  }
  const Access access = reach.record(warp, instruction, Space::constant, reach.constants());
  return {0, core_.constants.latency() - 1 + ConstantCache::passes(access)};
}

[[gnu::noinline]] TimeEstimate::Cost TimeEstimate::cost_of_texels(
    const Warp& warp, const isa::Instruction& instruction) {
  Cost cost{.latency = core_.memory_sketch.figures.l1_latency};
  const auto add = [&](const Access& access) {
    if (access.origin.space != Space::texture) return;
    const std::span lines = core_.commons.coalescer.lines_of(access);
    cost.cycles += core_.commons.l1_banks.cycles_for(lines);
    cost.latency = std::max(cost.latency, visit_all(access.origin, lines, 0));
  };
  core_.texture.for_each_access(warp, instruction, core_.memory.last_footprints(), add);
  return cost;
}

unsigned TimeEstimate::count_texture() {
  const unsigned cycles = core_.texture.take(core_.memory.last_footprints());
  work_.texture_cycles += cycles;
  return cycles + core_.texture.latency();
}

/// The latency of the slowest line, with its translation.
inline unsigned TimeEstimate::visit_all(const Origin& origin,
                                        std::span<const Coalescer::Line> lines,
                                        std::uint64_t moved_by) {
  Placement placement;
  unsigned delay = 0;
  unsigned latency = 0;
  for (const Coalescer::Line& line : lines) {
    const std::uint64_t address = line.address + moved_by;
    if (!placement.page.holds(address)) {
      placement = core_.memory.placement_of(address);
      delay = core_.tlb.estimate(placement.page, origin);
    }
    const std::uint64_t offset = address + placement.distance;
    latency = std::max(latency, visit(origin, line, offset) + delay);
  }
  return latency;
}

/// Counts the traffic of one line, and gives its latency.
inline unsigned TimeEstimate::visit(const Origin& origin, const Coalescer::Line& line,
                                    std::uint64_t offset) {
  const MemoryFigures& figures = core_.memory_sketch.figures;
  const std::uint32_t number = offset >> line_shift_;
  const bool writes = origin.kind == isa::Kind::store;
  unsigned beyond_l1 = line.sectors;
  const bool streams = origin.hint == isa::CacheHint::streaming;
  const bool reads_l1 = origin.kind == isa::Kind::load && origin.hint != isa::CacheHint::coherent;
  if (reads_l1 || (writes && origin.space == Space::stack)) {
    beyond_l1 = core_.l1_sketch.touch(number, line.sectors, streams);
    if (beyond_l1 == 0) return figures.l1_latency;
  }
  (writes ? work_.written_sectors : work_.read_sectors) += count_sectors(beyond_l1);
  // Only atomics that keep to one line make all SMs queue for one unit.
  if (line.atomic_turns != 0 && std::exchange(last_atomic_line_, offset) == offset) {
    work_.atomic_turns += line.atomic_turns;
  }
  const unsigned beyond_l2 = core_.memory_sketch.l2.touch(number, beyond_l1, streams);
  const unsigned new_sectors = count_sectors(beyond_l2);
  // Written sectors stay in L2, and cost DRAM nothing until it is full and pushes as many out.
  l2_filled_ += new_sectors * sector_bytes * load_->sms_used;
  if (!writes || l2_filled_ > static_cast<double>(figures.l2_bytes)) {
    work_.dram_sectors += new_sectors;
  }
  return beyond_l2 == 0 ? figures.l2_latency : figures.dram_latency;
}

/// The cycles that each resource needs for the stretch, and for its like on the launch's other SMs.
std::array<double, TimeEstimate::resource_count> TimeEstimate::demands() const {
  std::array<double, resource_count> demands{};
  for (unsigned index = 0; index < isa::work_classes; ++index) {
    const Units::Timing& unit = core_.units[static_cast<isa::Work>(index)];
    const double each =
        (launch_->counts.issued[index] - issued_before_[index]) / load_->schedulers_used;
    demands[issue_slots] += each;
    demands[static_cast<unsigned>(unit.pipe)] += each * unit.interval;
  }
  const MemoryFigures& figures = core_.memory_sketch.figures;
  const auto cycles = [](double amount, double rate) { return rate > 0 ? amount / rate : 0; };
  const double read = work_.read_sectors * sector_bytes;
  const double written = work_.written_sectors * sector_bytes;
  const double sms = load_->sms_used;
  demands[static_cast<unsigned>(Pipe::memory)] = work_.path_cycles;
  demands[static_cast<unsigned>(Pipe::texture)] = work_.texture_cycles;
  demands[static_cast<unsigned>(Pipe::tensor)] +=
      (launch_->counts.tensor_cycles - tensor_cycles_before_) / load_->schedulers_used;
  demands[port_in] = cycles(read, figures.port_bytes_per_cycle);
  demands[port_out] = cycles(written, figures.port_bytes_per_cycle);
  demands[l2] = cycles((read + written) * sms, figures.l2_bytes_per_cycle);
  demands[dram] = cycles(work_.dram_sectors * sector_bytes * sms, figures.dram_bytes_per_cycle);
  demands[atomic_unit] = cycles(work_.atomic_turns * sms, figures.atomics_per_cycle);
  add_custom_demands(demands);
  return demands;
}

void TimeEstimate::add_custom_demands(std::array<double, resource_count>& demands) const {
  for (const Units::Custom& custom : core_.units.custom()) {
    const Units::Timing& unit = core_.units[custom.work];
    const auto index = static_cast<unsigned>(custom.work);
    const double issued = launch_->counts.issued[index] - issued_before_[index];
    const double each = issued / load_->schedulers_used;
    const auto pipe = static_cast<unsigned>(unit.pipe);
    demands[issue_slots] += each;
    demands[pipe < standard_pipes ? pipe : custom_pipes + pipe - standard_pipes] +=
        (unit.is_shared ? issued : each) * unit.interval;
  }
}

/// When the resource would be done with the stretch if it served all launches in order of arrival.
double TimeEstimate::queue_with_all(unsigned resource, double demand, Cycle start) {
  const auto queue = [&](double& busy_until, double cycles) {
    return busy_until = std::max<double>(busy_until, start) + cycles;
  };
  switch (resource) {
    case l2:
      return queue(core_.memory_sketch.l2_busy_until, demand / load_->sms_used);
    case dram:
      return queue(core_.memory_sketch.dram_busy_until, demand / load_->sms_used);
    case atomic_unit:  // another launch has other addresses
      return 0;
    case port_in:
    case port_out:
    case static_cast<unsigned>(Pipe::memory):
    case static_cast<unsigned>(Pipe::texture):
      return queue(all_busy_until_[resource], demand);
    default:  // each scheduler has its own
      return queue(all_busy_until_[resource],
                   demand * load_->schedulers_used / core_.shape.schedulers);
  }
}

Cycle TimeEstimate::end_of_stretch(Cycle start, Cycle chain) {
  if (std::exchange(load_->code_is_cold, false)) load_->code_ready = start + cold_fetch_cycles();
  start = std::max(start, load_->code_ready);

  const Cycle first_cycle = launch_->whole.first_cycle;
  const double began = start - first_cycle;
  const double others = core_.residents.launches().size() - 1;
  const std::array needs = demands();
  double queued = 0;
  const unsigned resources = custom_pipes + core_.units.custom().size();
  for (unsigned resource = 0; resource < resources; ++resource) {
    const double demand = needs[resource];
    if (demand == 0) continue;
    double& busy_until = load_->busy_until[resource];
    const double alone = std::max(busy_until, began) + demand;
    const double in_order = queue_with_all(resource, demand, start) - first_cycle;
    busy_until = std::clamp(in_order, alone, alone + demand * others);
    queued = std::max(queued, busy_until - began);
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
  for (std::size_t index = 0; index < launch_->code.size();) {
    const bool ran = launch_->profile[index].issues != 0;
    if (ran) cycles += core_.memory_sketch.figures.dram_latency;
    index += ran ? reach : 1;
  }
  return cycles;
}

}  // namespace heddle
