#include "models/control/work_distributor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace heddle {
namespace {

static_assert(sizeof(heddle_launch) == 8 * HEDDLE_REG_DISPATCH_LAUNCH_COUNT);

// Gathering evidence slows the simulator, so it starts late and lasts a fraction of the run so far.
// That window grows without bound, so a loop of any length is seen in the end.
constexpr Cycle first_look = 16384;
constexpr Cycle window_fraction = 4;

std::optional<GroupId> group_after(GroupId group, const heddle_launch& descriptor) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (++group[axis] < descriptor.group_count[axis]) return group;
    group[axis] = 0;
  }
  return std::nullopt;
}

double threads_of(const heddle_launch& descriptor) {
  return 1.0 * descriptor.group_size[0] * descriptor.group_size[1] * descriptor.group_size[2];
}

/// Empty if a work-group is within the SM's totals.
std::string excess(const heddle_launch& descriptor, const SmShape& shape) {
  const auto over = [](double need, unsigned limit, const char* what) {
    return fmt::format("a work-group needs {:.0f} {}, but an SM has {}", need, what, limit);
  };
  const double warps = std::ceil(threads_of(descriptor) / shape.warp_size);
  const double registers = warps * shape.warp_size * descriptor.registers;
  if (warps > shape.warps) return over(warps, shape.warps, "warps");
  if (registers > shape.registers) return over(registers, shape.registers, "registers");
  if (const unsigned room = shape.warps_in_registers(descriptor.registers); warps > room) {
    return fmt::format(
        "a work-group has {:.0f} warps of {} registers a thread, but an SM's registers hold {}",
        warps, descriptor.registers, room);
  }
  if (descriptor.shared_bytes > shape.shared_kb * 1024) {
    return over(descriptor.shared_bytes, shape.shared_kb * 1024, "bytes of shared memory");
  }
  return {};
}

}  // namespace

WorkDistributor::WorkDistributor(const sc_core::sc_module_name& name, const Wiring& wiring,
                                 ModeSelector& mode, QuietSince quiet_since)
    : Engine(name, wiring), mode_(mode), quiet_since_(std::move(quiet_since)) {
  registers_.on_write(HEDDLE_REG_DISPATCH_CONTROL, [this](std::uint64_t value, auto) {
    if ((value & HEDDLE_DISPATCH_CONTROL_ABORT) != 0) abort();
    if ((value & HEDDLE_DISPATCH_CONTROL_START) != 0) start();
  });
  SC_HAS_PROCESS(WorkDistributor);
  SC_THREAD(run);
}

void WorkDistributor::start() {
  if (!begin_job()) return;
  launch_ = {};
  progress_ = {};
  std::memcpy(&launch_.descriptor, &registers_.at(HEDDLE_REG_DISPATCH_LAUNCH),
              sizeof launch_.descriptor);
  for (const unsigned result : {HEDDLE_REG_FAULT_KIND + 0, HEDDLE_REG_FAULT_ADDRESS + 0,
                                HEDDLE_REG_FAULT_PC + 0, HEDDLE_REG_FAULT_SITE + 0}) {
    registers_.at(result) = 0;
  }
  registers_.at(HEDDLE_REG_DISPATCH_STARTED) = nanoseconds(sc_core::sc_time_stamp());
}

void WorkDistributor::abort() {
  if (!busy()) return;
  if (progress_.on_sms || !progress_.fault) {
    launch_.last_cycle = clock_.now();
    end_on_sms();
  }
  end_job();
  attention_.cancel();
  attention_.notify(sc_core::SC_ZERO_TIME);
}

void WorkDistributor::group_finished(const Launch& /*launch*/, unsigned sm, Cycle cycle) {
  if (std::exchange(progress_.loses_an_ending, false)) return;
  progress_.endings.emplace(cycle, sm);
  attention_.notify(clock_.until(cycle));
}

void WorkDistributor::faulted(const Launch& /*launch*/, const Fault& fault) {
  if (fault.kind != HEDDLE_FAULT_STRAY_LOAD) {
    if (!progress_.fault) progress_.fault = fault;
    attention_.notify(sc_core::SC_ZERO_TIME);
  } else if (!std::exchange(progress_.stray_load_reported, true)) {
    listeners_.tell(&Observer::faulted, launch_, fault);
  }
}

void WorkDistributor::run() {
  for (;;) {
    while (!busy()) wait(job_begun_);
    const std::uint64_t job = job_;
    const std::string problem = prepare();
    if (job != job_) continue;

    if (problem.empty()) {
      begin_on_sms();
      while (job == job_ && advance()) wait(attention_);
      if (job != job_) continue;
    } else {
      refuse(problem);
    }
    attention_.cancel();

    if (progress_.fault) {
      launch_.last_cycle = clock_.now();
      report_fault();
    }
    end_on_sms();
    if (!progress_.fault) end_job();
    signal_(HEDDLE_EVENTS_DISPATCH);
    while (job == job_) wait(attention_);
  }
}

std::string WorkDistributor::prepare() {
  const heddle_launch descriptor = launch_.descriptor;
  launch_.code = decoded_code();
  launch_.profile.resize(launch_.code->size());
  if (!launch_.code->contains(descriptor.entry)) {
    return fmt::format("its entry, {:#x}, is not in code that lies in VRAM", descriptor.entry);
  }
  if (threads_of(descriptor) == 0 || std::ranges::count(descriptor.group_count, 0U) != 0) {
    return "it has no threads";
  }
  if (descriptor.argument_bytes > HEDDLE_MAX_ARGUMENT_BYTES) {
    return fmt::format("it has {} bytes of arguments, but the limit is {}",
                       descriptor.argument_bytes, HEDDLE_MAX_ARGUMENT_BYTES);
  }
  const std::uint64_t stacks =
      std::uint64_t{descriptor.stack_bytes} * shape_.count * shape_.warps * shape_.warp_size;
  if (descriptor.stack_bytes % 16 != 0 || descriptor.stack_bytes > HEDDLE_WINDOW_BYTES ||
      fabric_.in_vram(descriptor.stacks, stacks).size() != stacks) {
    return fmt::format("its stacks, of {} bytes a thread, are misaligned or do not lie in VRAM",
                       descriptor.stack_bytes);
  }
  if (std::string problem = excess(descriptor, shape_); !problem.empty()) return problem;
  launch_.occupancy = units[0]->occupancy(descriptor);
  if (launch_.occupancy.groups == 0) {
    return "an SM has too little room for one work-group, in " + launch_.occupancy.limiter;
  }

  const std::uint64_t job = job_;
  std::vector<std::byte> arguments(descriptor.argument_bytes);
  if (!fabric_.read(descriptor.arguments, arguments)) {
    return fmt::format("its arguments, at {:#x}, could not be read", descriptor.arguments);
  }
  if (job == job_) launch_.arguments = std::move(arguments);
  wait(clock_.until(clock_.now() + setup_cycles_));
  return {};
}

std::shared_ptr<const KernelCode> WorkDistributor::decoded_code() {
  const heddle_launch& descriptor = launch_.descriptor;
  const std::uint64_t base = descriptor.code;
  const std::span<const std::byte> code = fabric_.in_vram(base, descriptor.code_bytes);
  const auto known = code_by_address_.find(base);
  if (known != code_by_address_.end() && known->second->matches(base, code)) return known->second;

  const std::span<const std::byte> table =
      fabric_.in_vram(descriptor.joins, descriptor.join_count * sizeof(heddle_join));
  std::vector<heddle_join> joins(table.size() / sizeof(heddle_join));
  std::ranges::copy(table, reinterpret_cast<std::byte*>(joins.data()));
  // Modules that lay where this one does are gone.
  code_by_address_.erase(code_by_address_.lower_bound(base),
                         code_by_address_.lower_bound(base + code.size()));
  return code_by_address_[base] = std::make_shared<const KernelCode>(base, code, joins);
}

/// It counts as a launch that took no time.
void WorkDistributor::refuse(const std::string& problem) {
  open_launch();
  close_launch();
  progress_.fault = Fault{.kind = HEDDLE_FAULT_LAUNCH, .detail = problem};
}

void WorkDistributor::open_launch() {
  launch_.number = ++last_number_;
  launch_.mode = mode_.now();
  launch_.first_cycle = launch_.last_cycle = clock_.now();
  setup_.counters.charge_to(&launch_.counters);
}

void WorkDistributor::close_launch() {
  setup_.counters.charge_to(nullptr);
  mode_.launch_ended(launch_.number);
}

void WorkDistributor::begin_on_sms() {
  ++launches_;
  open_launch();
  progress_.on_sms = true;
  progress_.next_group = GroupId{};
  progress_.resident.assign(units.size(), 0);
  progress_.loses_an_ending = launches_.value() == hung_launch_;
  progress_.next_look = launch_.first_cycle + first_look;
  registers_.at(HEDDLE_REG_DISPATCH_STARTED) = nanoseconds(sc_core::sc_time_stamp());
  policy_->begin_launch();
  for (int sm = 0; sm < units.size(); ++sm) units[sm]->begin_launch(launch_);
  listeners_.tell(&Observer::launch_started, launch_);
}

bool WorkDistributor::advance() {
  const auto has_come = [&](Cycle cycle) {
    return clock_.time_of(cycle) <= sc_core::sc_time_stamp();
  };
  auto& endings = progress_.endings;
  for (; !endings.empty() && has_come(endings.top().first); endings.pop()) {
    launch_.last_cycle = std::max(launch_.last_cycle, endings.top().first);
    --progress_.resident[endings.top().second];
    --progress_.running;
  }
  dispatch_groups();
  if (!progress_.fault && progress_.running != 0 && has_come(progress_.next_look)) look_for_hang();
  if (progress_.fault || progress_.running == 0) return false;

  const Cycle next_ending = endings.empty() ? never : endings.top().first;
  attention_.notify(clock_.until(std::min(next_ending, progress_.next_look)));
  return true;
}

void WorkDistributor::dispatch_groups() {
  const unsigned limit = launch_.occupancy.groups;
  std::vector<unsigned>& resident = progress_.resident;
  while (progress_.next_group && !progress_.fault && progress_.running < limit * resident.size()) {
    const DispatchPolicy::View view{*progress_.next_group, resident, limit};
    unsigned sm = policy_->choose(view);
    if (!view.has_room(sm)) {
      if (!std::exchange(policy_reported_, true)) {
        SC_REPORT_WARNING(
            "heddle/policy",
            fmt::format("dispatch.policy chose SM {}, which has no room", sm).c_str());
      }
      for (sm = 0; !view.has_room(sm);) ++sm;
    }
    ++resident[sm];
    ++progress_.running;
    ++groups_;
    ++launch_.groups_started;
    progress_.group_started = true;
    progress_.next_group = group_after(view.group, launch_.descriptor);
    units[static_cast<int>(sm)]->start_group(launch_, view.group);
  }
}

void WorkDistributor::look_for_hang() {
  const Cycle now = std::max(clock_.now(), progress_.next_look);
  const Cycle age = now - launch_.first_cycle;
  const std::optional<sc_core::sc_time> since = std::exchange(progress_.watched_since, {});
  const bool patience_is_over =
      nanoseconds(clock_.time_of(age)) >= registers_.at(HEDDLE_REG_DISPATCH_PATIENCE);
  if (since && patience_is_over && !progress_.group_started && progress_.endings.empty() &&
      quiet_since_(*since)) {
    progress_.fault = gather_evidence();
  }
  if (!since) {
    for (int sm = 0; sm < units.size(); ++sm) units[sm]->watch();
    progress_.watched_since = sc_core::sc_time_stamp();
    progress_.group_started = false;
  }
  progress_.next_look = now + (since ? age : age / window_fraction);
}

std::optional<Fault> WorkDistributor::gather_evidence() {
  std::optional<Fault> hang;
  for (int sm = 0; sm < units.size(); ++sm) {
    std::optional<Fault> evidence = units[sm]->evidence_of_hang(launch_);
    if (!evidence) return std::nullopt;
    if (!hang && !evidence->sites.empty()) hang = std::move(evidence);
  }
  if (hang) return hang;
  return Fault{.kind = HEDDLE_FAULT_DEADLOCK,
               .detail = "the work distributor waits for a work-group that no SM holds"};
}

void WorkDistributor::report_fault() {
  const Fault& fault = *progress_.fault;
  registers_.at(HEDDLE_REG_FAULT_KIND) = fault.kind;
  registers_.at(HEDDLE_REG_FAULT_ADDRESS) = fault.address;
  if (!fault.sites.empty()) {
    const Fault::Site& site = fault.sites.front();
    registers_.at(HEDDLE_REG_FAULT_PC) = site.pc;
    registers_.at(HEDDLE_REG_FAULT_SITE) =
        std::uint64_t{site.sm} << HEDDLE_FAULT_SITE_SM_SHIFT |
        std::uint64_t{site.warp} << HEDDLE_FAULT_SITE_WARP_SHIFT |
        isa::lowest_lane(site.lanes) << HEDDLE_FAULT_SITE_LANE_SHIFT;
  }
  listeners_.tell(&Observer::faulted, launch_, fault);
}

void WorkDistributor::end_on_sms() {
  registers_.at(HEDDLE_REG_DISPATCH_ENDED) = nanoseconds(sc_core::sc_time_stamp());
  if (!std::exchange(progress_.on_sms, false)) return;
  for (int sm = 0; sm < units.size(); ++sm) units[sm]->end_launch(launch_);
  close_launch();
  listeners_.tell(&Observer::launch_finished, launch_);
}

}  // namespace heddle
