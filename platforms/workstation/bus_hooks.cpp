#include "platforms/workstation/bus_hooks.hpp"

#include <cstdio>
#include <cstdlib>

#include "heddle/pcie_config/config_space.h"
#include "heddle/support/clock.hpp"

namespace heddle {
namespace {

using Kind = Host::Step::Kind;

std::uint64_t ecam_offset(std::uint16_t function, std::uint16_t offset) {
  return std::uint64_t{function} * HEDDLE_PCI_CONFIG_BYTES + offset;
}

}  // namespace

template <auto method, class Result, class... Arguments>
Result BusHooks::hook(void* context, Arguments... arguments) {
  BusHooks& hooks = *static_cast<BusHooks*>(context);
  const std::lock_guard lock(hooks.mutex_);
  return (hooks.*method)(arguments...);
}

heddle_bus BusHooks::bus() {
  return {
      .context = this,
      .last_bus = machine_.backplane.last_bus(),
      .window_base = Machine::window_base,
      .window_bytes = Machine::window_bytes,
      .msi_address = Machine::msi_address,
      .msi_data = 0,
      .config_read = hook<&BusHooks::config_read>,
      .config_write = hook<&BusHooks::config_write>,
      .read = hook<&BusHooks::read>,
      .write = hook<&BusHooks::write>,
      .allocate = [](void*, std::uint64_t bytes) { return std::calloc(1, bytes); },
      .release = [](void*, void* memory) { std::free(memory); },
      .map = hook<&BusHooks::map>,
      .unmap = hook<&BusHooks::unmap>,
      .wait_for_interrupt = hook<&BusHooks::wait_for_interrupt>,
      .now_ns = hook<&BusHooks::now_ns>,
      .submitted = hook<&BusHooks::submitted>,
      .warn = [](void*, const char* text) { std::fprintf(stderr, "heddle/driver: %s\n", text); },
      .map_in_place = hook<&BusHooks::map_in_place>,
  };
}

std::uint32_t BusHooks::config_read(std::uint16_t function, std::uint16_t offset) {
  return carry_out({Kind::config_read, ecam_offset(function, offset)});
}

void BusHooks::config_write(std::uint16_t function, std::uint16_t offset, std::uint32_t value) {
  machine_.host.queue({Kind::config_write, ecam_offset(function, offset), value});
}

std::uint64_t BusHooks::read(std::uint64_t address) { return carry_out({Kind::read, address}); }

void BusHooks::write(std::uint64_t address, std::uint64_t value) {
  machine_.host.queue({Kind::write, address, value});
}

std::uint64_t BusHooks::map(void* memory, std::uint64_t bytes) {
  return machine_.memory.map(memory, bytes);
}

bool BusHooks::map_in_place(void* memory, std::uint64_t bytes) {
  return machine_.memory.map_in_place(memory, bytes);
}

void BusHooks::unmap(std::uint64_t address) { machine_.memory.unmap(address); }

bool BusHooks::wait_for_interrupt(std::uint64_t timeout_ns) {
  return carry_out({.kind = Kind::wait_for_interrupt, .value = timeout_ns}) != 0;
}

std::uint64_t BusHooks::now_ns() { return nanoseconds(sc_core::sc_time_stamp()); }

std::uint64_t BusHooks::carry_out(const Host::Step& step) {
  machine_.host.queue(step);
  simulate();
  return machine_.host.result();
}

}  // namespace heddle
