// The part of the pipeline that keeps a large card quick to simulate. Between two turns of an SM
// the others push its state out of the host's cache, so it asks for that before it needs it.

#include "models/sm/pipeline.hpp"
#include "models/sm/prefetch.hpp"

namespace heddle {
namespace {

[[gnu::always_inline]] inline void prefetch_source(const isa::Registers& registers, int row) {
  const isa::Forms forms = registers.forms(row);
  const void* lanes = registers.wide(row);
  if ((forms & (isa::form::low | isa::form::based)) != 0) lanes = registers.words(row);
  if ((forms & isa::form::uniform) != 0) lanes = &registers.scalar(row);
  prefetch<2>(lanes);
}

}  // namespace

void Pipeline::prefetch_stages() const {
  for (const IssueStage& stage : stages_) stage.prefetch();
  for (const AccessQueue& queue : queues_) prefetch(&queue);
  prefetch<4>(&core_.memory);
  prefetch<4>(&load_store_unit_);
  registers_.prefetch();
  const ResidentLaunch& launch = core_.residents.launches().front();
  prefetch<2>(&launch);
  prefetch<2>(&launch.counts.issued);
  prefetch<2>(&launch.counts.flops);
  prefetch<3>(&launch.counts.threads);
}

void Pipeline::prefetch_first_issues(Cycle now) {
  for (unsigned index = 0; index < stages_.size(); ++index) {
    if (agenda_[index] > now + run_ahead_) continue;
    stages_[index].look_ahead(now);
    prefetch_warp(slot_number(index, stages_[index].expected().warp));
  }
  for (unsigned index = 0; index < stages_.size(); ++index) {
    if (agenda_[index] <= now + run_ahead_) prefetch_operands(index);
  }
}

/// The addresses of a warp's registers lie in the warp, so those follow one issue later.
[[gnu::noinline]] void Pipeline::prefetch_next_issue(unsigned stage) {
  if (last_prefetched_stage_ != stage) prefetch_operands(last_prefetched_stage_);
  prefetch_warp(slot_number(stage, stages_[stage].expected().warp));
  last_prefetched_stage_ = stage;
}

void Pipeline::prefetch_warp(unsigned number) const {
  if (number >= core_.shape.warps) return;
  prefetch<6>(&slots_[number]);
  prefetch<4>(&core_.residents.warps()[number]);
}

void Pipeline::prefetch_operands(unsigned stage) const {
  const auto [warp, step] = stages_[stage].expected();
  if (warp == no_warp) return;
  const Slot& slot = slots_[slot_number(stage, warp)];
  const isa::Registers& registers = slot.warp->registers;
  prefetch_source(registers, step->row1);
  prefetch_source(registers, step->row2);
  prefetch_source(registers, step->row3);
  prefetch(&registers.scalar(step->row1));
  prefetch(&registers.layout(step->row1));
  prefetch(&registers.scalar(step->rd));
  prefetch<2>(registers.words(step->rd));
  slot.scoreboard.prefetch_loads();
}

}  // namespace heddle
