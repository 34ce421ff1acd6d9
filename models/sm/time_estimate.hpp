#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

#include "models/sm/runner.hpp"

namespace heddle {

/// Fast mode's time, from counted work. A stretch of a work-group takes at least its longest chain
/// of dependent instructions, and at least until the busiest resource has served it and those
/// before it: an issue slot, a unit, the load/store unit, the crossbar, L2 or DRAM. Launches that
/// want one resource take turns at it, so a short one does not wait for all of a long one's work.
class TimeEstimate {
 public:
  /// The chain of one warp, as if it had the SM to itself.
  struct Chain {
    Cycle next = 0;

    Cycle issue(const isa::Step& step) {
      // Of copies, or the host would branch to choose among references.
      const Cycle first = ready(step.row1), second = ready(step.row2), turn = next;
      Cycle cycle = std::max(std::max(first, second), turn);
      if (step.row3 > 0) cycle = std::max({cycle, ready(step.row3)});
      next = cycle + 1;
      return cycle;
    }
    /// After issue(), which looks at no list. Gives the true cycle.
    Cycle await_listed(const isa::Instruction& instruction) {
      for (const int source : instruction.sources()) next = std::max(next, ready(source) + 1);
      return next - 1;
    }
    void write(int rd, Cycle cycle) {
      ready(rd) = cycle;
      ready(0) = 0;
    }
    void write_all(const isa::Step& step, Cycle cycle) {
      if (step.elements == 1) return write(step.rd, cycle);
      step.instruction->for_each_written([&](int number) { ready(number) = cycle; });
    }
    void restart(unsigned rows) {
      next = 0;
      std::fill_n(&ready(0), rows, 0);
    }

   private:
    Cycle& ready(std::ptrdiff_t row) { return ready_[row - isa::constant_row]; }

    std::array<Cycle, isa::register_count - isa::constant_row> ready_{};
  };

  explicit TimeEstimate(Core& core);

  /// For a launch that begins on an idle SM.
  void restart();
  void forget(const ResidentLaunch& launch) { loads_.erase(&launch); }
  void begin_stretch(const ResidentLaunch& launch);

  /// Whether the next run of an access is to be measured, or can be taken to be like the last.
  bool measures(const isa::Step& step) const {
    const Sample& sample = samples_[step.index % samples_.size()];
    return sample.skips == 0 || sample.instruction != step.instruction;
  }
  /// Counts one that is not, and gives its latency.
  unsigned repeat(const isa::Step& step) {
    Sample& sample = samples_[step.index % samples_.size()];
    --sample.skips;
    work_.path_cycles += sample.path_cycles;
    return sample.latency;
  }
  /// Counts an access to anything but host memory, and gives its latency.
  unsigned latency_of(const Warp& warp, const isa::Step& step, const Reach& reach) {
    if (!measures(step)) return repeat(step);
    Sample& sample = samples_[step.index % samples_.size()];
    measure(warp, *step.instruction, reach, sample);
    work_.path_cycles += sample.path_cycles;
    return sample.latency;
  }

  /// For the last texture instruction, beside latency_of(). Gives what its unit adds to that.
  unsigned count_texture();
  void count_shuffle() { work_.path_cycles += core_.units[isa::Work::memory].interval; }

  /// The end of a stretch that began at `start`, did the work counted since begin_stretch(), and
  /// whose longest chain took `chain` cycles.
  Cycle end_of_stretch(Cycle start, Cycle chain);

 private:
  /// An instruction that keeps hitting in L1 or shared memory is measured only now and then.
  struct alignas(32) Sample {
    const isa::Instruction* instruction = nullptr;
    unsigned path_cycles = 0;
    unsigned latency = 0;
    unsigned streak = 0;
    unsigned skips = 0;
  };
  struct Cost {
    unsigned cycles = 0;  ///< of the data path
    unsigned latency = 0;
  };
  struct Work {
    std::uint64_t path_cycles = 0;
    std::uint64_t texture_cycles = 0;
    std::uint64_t read_sectors = 0;  ///< from L2
    std::uint64_t written_sectors = 0;
    std::uint64_t dram_sectors = 0;
    std::uint64_t atomic_turns = 0;
  };
  /// The standard pipes come before these, and the custom ones after, where most cards need not
  /// look.
  enum Resource : std::uint8_t {
    issue_slots = standard_pipes,
    port_in,
    port_out,
    l2,
    dram,
    atomic_unit,
    custom_pipes,
    resource_count = custom_pipes + isa::custom_encodings
  };
  /// What one launch has asked of this SM.
  struct Load {
    double schedulers_used = 1;
    double sms_used = 1;
    bool code_is_cold = false;
    Cycle code_ready = 0;
    std::array<double, resource_count> busy_until{};  ///< from the launch's first cycle
  };

  Load first_load(const ResidentLaunch& launch) const;
  void measure(const Warp& warp, const isa::Instruction& instruction, const Reach& reach,
               Sample& sample);
  Cost cost_inside(const Warp& warp, const isa::Instruction& instruction, const Reach& reach) const;
  Cost cost_of_texels(const Warp& warp, const isa::Instruction& instruction);
  unsigned visit_all(const Origin& origin, std::span<const Coalescer::Line> lines,
                     std::uint64_t moved_by);
  unsigned visit(const Origin& origin, const Coalescer::Line& line, std::uint64_t offset);
  std::array<double, resource_count> demands() const;
  void add_custom_demands(std::array<double, resource_count>& demands) const;
  double queue_with_all(unsigned resource, double demand, Cycle start);
  Cycle cold_fetch_cycles() const;

  Core& core_;
  std::map<const ResidentLaunch*, Load> loads_;
  // Of the present stretch.
  const ResidentLaunch* launch_ = nullptr;
  Load* load_ = nullptr;
  std::array<std::uint64_t, isa::work_count> issued_before_{};
  std::uint64_t tensor_cycles_before_ = 0;
  Work work_;

  unsigned line_shift_;
  std::array<Sample, 256> samples_;
  std::uint64_t last_atomic_line_ = 0;
  std::array<double, resource_count> all_busy_until_{};  ///< with the work of every launch
  double l2_filled_ = 0;  ///< bytes since reset, taking the other SMs to be like this one
};

}  // namespace heddle
