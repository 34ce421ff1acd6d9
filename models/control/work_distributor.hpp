#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "heddle/control/dispatch_policy.hpp"
#include "heddle/support/clock.hpp"
#include "models/control/engine.hpp"
#include "models/support/compute_unit.hpp"
#include "models/support/sm_shape.hpp"

namespace heddle {

/// Runs one launch at a time: fetches its arguments, keeps the SMs supplied with work-groups, and
/// ends it at the last one, at a fault, or on evidence of a hang.
class WorkDistributor : public Engine, public WorkSource {
 public:
  sc_core::sc_port<ComputeUnit, 0> units{"units"};

  /// Whether the rest of the card has been idle since a time. Otherwise a command may be on its
  /// way that changes memory, so no kernel is called hung.
  using QuietSince = std::function<bool(const sc_core::sc_time&)>;

  WorkDistributor(const sc_core::sc_module_name& name, const Wiring& wiring, ModeSelector& mode,
                  QuietSince quiet_since);

  ~WorkDistributor() override { setup_.counters.charge_to(nullptr); }

  /// Busy, and not merely waiting for firmware to acknowledge a fault.
  bool running() const { return busy() && !progress_.fault; }
  /// Clears the SMs and forgets the launch.
  void abort();

  void group_finished(const Launch& launch, unsigned sm, Cycle cycle) override;
  void faulted(const Launch& launch, const Fault& fault) override;
  void signalled(const Launch& /*launch*/, Cycle /*cycle*/) override {}

 private:
  using Ending = std::pair<Cycle, unsigned>;

  void start();
  void run();
  /// Fetches and checks all that the launch needs. Returns what is wrong with it, if anything.
  std::string prepare();
  std::shared_ptr<const KernelCode> decoded_code();
  void begin_on_sms();
  /// Does all that is due. False once the launch has ended or faulted.
  bool advance();
  void dispatch_groups();
  void look_for_hang();
  std::optional<Fault> gather_evidence();
  void end_on_sms();
  void refuse(const std::string& problem);
  void open_launch();
  void close_launch();
  void report_fault();

  const SmShape shape_{setup_.config};
  const Clock clock_{shape_.clock_mhz};
  const unsigned setup_cycles_ =
      setup_.config.integer("dispatch.setup_cycles", 400, {0, 100000}, "SM cycles",
                            "Time to send a launch's state to the SMs and invalidate their caches");
  const unsigned hung_launch_ = setup_.config.integer(
      "inject.hung_kernel", 0, {0, 1000000000}, "launch",
      "The launch, from 1, that hangs because the end of a work-group is lost; 0 for none");
  const std::unique_ptr<DispatchPolicy> policy_ = setup_.make_policy<DispatchPolicy>();
  Counter launches_{setup_.counters, "dispatch.launches", "launches",
                    "Launches that reached the SMs, those by kernels included"};
  Counter groups_{setup_.counters, "dispatch.groups", "work-groups",
                  "Work-groups handed to the SMs"};
  ModeSelector& mode_;
  const QuietSince quiet_since_;
  std::uint64_t last_number_ = 0;
  std::map<std::uint64_t, std::shared_ptr<const KernelCode>> code_by_address_;
  bool policy_reported_ = false;
  sc_core::sc_event attention_;

  Launch launch_;
  struct Progress {
    bool on_sms = false;
    std::optional<GroupId> next_group;
    std::vector<unsigned> resident;
    std::uint64_t running = 0;
    std::priority_queue<Ending, std::vector<Ending>, std::greater<>> endings;
    std::optional<Fault> fault;
    bool stray_load_reported = false;
    bool loses_an_ending = false;

    Cycle next_look = 0;
    std::optional<sc_core::sc_time> watched_since;  ///< set while the SMs gather evidence
    bool group_started = false;                     ///< since then
  } progress_;
};

}  // namespace heddle
