#pragma once

#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "heddle/card/card.hpp"
#include "heddle/driver/driver.h"
#include "heddle/registers/registers.h"
#include "heddle/support/observer.hpp"
#include "tests/sw/driver/guests/kernels.h"

namespace heddle {
class BusHooks;
class Machine;
}  // namespace heddle

namespace heddle::test {

using Words = std::vector<std::uint32_t>;

/// The driver on the workstation's hardware, simulated on the test's own thread.
class Rig : public Observer {
 public:
  struct Setup {
    std::map<std::string, std::string> settings;
    std::string firmware;  ///< one of the flawed ones
    Mode mode = Mode::timed;
    void (*add_policies)(PolicyRegistry&) = nullptr;
    bool has_peer = false;  ///< a second card, with the same settings
  };

  /// Builds the machine in a fresh simulation, and creates the device.
  explicit Rig(const Setup& setup);
  ~Rig() override;

  /// Starts the card and loads the kernels.
  void start();
  Card& card();

  std::uint64_t allocate(std::uint64_t bytes);
  std::uint64_t upload(const Words& words);
  Words download(std::uint64_t address, std::size_t count);
  std::uint64_t pin(Words& words);
  std::uint64_t symbol(const char* name) const;

  heddle_launch describe(const char* kernel, unsigned groups = 1, unsigned threads = 1) const;
  /// Queues a launch and waits for it.
  heddle_fence run(const heddle_launch& launch, const arguments& in = {});
  heddle_fence run(const heddle_copy& copy);
  /// Checks that the card still does right work.
  void expect_working();
  /// Whether the simulation runs out of events.
  bool falls_idle();
  bool wait_for_interrupt() const { return bus_.wait_for_interrupt(bus_.context, 1'000'000); }

  void faulted(const Launch& /*launch*/, const Fault& fault) override { faults.push_back(fault); }
  void launch_finished(const Launch& /*launch*/) override { ++launches_finished; }
  void transfer_finished(const Transfer& transfer) override { transfers.push_back(transfer); }

  Context context;
  Context peer_context;
  heddle_device* device = nullptr;
  heddle_device* peer = nullptr;  ///< created, but not started
  std::string kernels;
  heddle_module module{};

  std::string messages;  ///< the driver's warnings and the card's reports
  std::vector<Fault> faults;
  std::vector<Transfer> transfers;
  unsigned launches_finished = 0;

 private:
  std::unique_ptr<Machine> machine_;
  std::unique_ptr<BusHooks> hooks_;
  heddle_bus bus_{};
};

/// A rig that has started.
struct RunningRig : Rig {
  explicit RunningRig(const Setup& setup = {}) : Rig(setup) { start(); }
};

}  // namespace heddle::test
