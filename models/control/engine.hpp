#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <systemc>

#include "heddle/support/observer.hpp"
#include "heddle/support/setup.hpp"
#include "models/control/control_registers.hpp"
#include "models/control/fabric.hpp"

namespace heddle {

/// A part of the card that firmware starts through registers, and hears from through EVENTS.
class Unit : public sc_core::sc_module {
 public:
  struct Wiring {
    Setup setup;
    Listeners listeners;
    ControlRegisters& registers;
    Fabric& fabric;
    std::function<void(std::uint64_t event)> signal;
  };

 protected:
  Unit(const sc_core::sc_module_name& name, const Wiring& wiring)
      : sc_module(name),
        setup_(wiring.setup),
        listeners_(wiring.listeners),
        registers_(wiring.registers),
        fabric_(wiring.fabric),
        signal_(wiring.signal) {}

  const Setup setup_;
  const Listeners listeners_;
  ControlRegisters& registers_;
  Fabric& fabric_;
  const std::function<void(std::uint64_t event)> signal_;
};

/// A unit that does one job at a time: the mover, or a copy engine.
class Engine : public Unit {
 public:
  /// A reference, so that a waveform can follow it.
  const bool& busy() const { return busy_; }

 protected:
  using Unit::Unit;

  /// False, with a report of the misuse, if there is a job already.
  bool begin_job() {
    if (busy_) {
      registers_.misuse(HEDDLE_MISUSE_ENGINE_BUSY,
                        std::string(name()) + " was started while busy, and ignored it");
      return false;
    }
    busy_ = true;
    ++registers_.at(HEDDLE_REG_JOBS);
    job_begun_.notify(sc_core::SC_ZERO_TIME);
    return true;
  }
  void end_job() {
    busy_ = false;
    ++job_;
  }

  /// Changes when a job ends, so a thread that wakes can tell that its job was aborted.
  std::uint64_t job_ = 0;
  sc_core::sc_event job_begun_;

 private:
  bool busy_ = false;
};

}  // namespace heddle
