#include "platforms/soc/soc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "heddle/pcie_config/config_space.h"

namespace heddle {

using sc_core::sc_time;

Soc::Soc(const sc_core::sc_module_name& name, const std::vector<Context*>& contexts,
         ElfImage program, const CardOptions& options, std::ostream& console)
    : sc_module(name),
      WordDevice(8),
      shape_{*contexts.front()},
      program_(std::move(program)),
      core_("core", {shape_.clock_mhz, shape_.quantum_ns, program_.entry(), shape_.instructions}),
      uart_(console, plic_),
      backplane_(contexts, options, SOC_MSI_ADDRESS) {
  if (!ram_) throw std::bad_alloc();
  std::ranges::copy(program_.contents(SOC_RAM_BASE, ram_bytes_), ram_.get());
  map_devices();

  core_.bus.bind(bus_.socket);
  ecam_.bind(backplane_.root_complex.ecam);
  window_.bind(backplane_.root_complex.window);
  backplane_.root_complex.memory.bind(dma_bus_.socket);

  SC_HAS_PROCESS(Soc);
  SC_METHOD(forward_interrupt);
  sensitive << backplane_.interrupt;
  core_.start();
}

void Soc::map_devices() {
  const std::span ram(ram_.get(), ram_bytes_);
  constexpr auto writable = LocalBus::Protection::writable;
  // There is no cache model: the core's loads and stores cost what a hit would.
  bus_.add_memory(SOC_RAM_BASE, ram, writable, Clock(shape_.clock_mhz).time_of(1));
  dma_bus_.add_memory(SOC_RAM_BASE, ram, writable, sc_time(shape_.dma_ns, sc_core::SC_NS));

  const sc_time latency(shape_.device_ns, sc_core::SC_NS);
  const auto add = [&](std::uint64_t base, std::uint64_t bytes, WordDevice& device) {
    bus_.add_device(base, bytes, [&device, latency](auto& payload, sc_time& delay) {
      device.transport(payload);
      delay += latency;
    });
  };
  add(SOC_SIMULATOR_BASE, SOC_SIMULATOR_BYTES, *this);
  add(SOC_CLINT_BASE, SOC_CLINT_BYTES, clint_);
  add(SOC_PLIC_BASE, SOC_PLIC_BYTES, plic_);
  add(SOC_UART_BASE, SOC_UART_BYTES, uart_);

  // The root complex takes offsets into ECAM, but whole addresses in the window.
  const auto bridge = [&](std::uint64_t base, std::uint64_t bytes, Port& port, std::uint64_t bias) {
    bus_.add_device(
        base, bytes,
        [&port, bias, latency](auto& payload, sc_time& delay) {
          payload.set_address(payload.get_address() + bias);
          port->b_transport(payload, delay += latency);
        },
        [&port, bias](auto& payload) {
          payload.set_address(payload.get_address() + bias);
          return port->transport_dbg(payload);
        });
  };
  bridge(SOC_ECAM_BASE, HEDDLE_ECAM_BYTES, ecam_, 0);
  bridge(SOC_WINDOW_BASE, SOC_WINDOW_BYTES, window_, SOC_WINDOW_BASE);
}

bool Soc::write(std::uint64_t offset, std::uint64_t value) {
  if (offset == SOC_MODULE_ELF) module_elf_ = value - SOC_RAM_BASE;
  if (offset == SOC_MODULE_BYTES) module_bytes_ = value;
  if (offset == SOC_SUBMITTED && on_submit) on_submit(value);
  if (offset == SOC_MODULE_BASE) {
    if (module_elf_ > ram_bytes_ || module_bytes_ > ram_bytes_ - module_elf_) return false;
    if (on_module) on_module(value, {ram_.get() + module_elf_, module_bytes_});
  }
  if (offset == SOC_EXIT) {
    // A shell keeps only the low byte, and a failure must not turn into 0.
    exit_status_ = static_cast<int>(std::min<std::uint64_t>(value, 255));
    core_.hold_in_reset();
    sc_core::sc_pause();
  }
  return true;
}

Soc::Ending Soc::run() {
  // In slices, since a kernel may run on after the host core has locked up.
  const sc_time slice(1, sc_core::SC_MS);
  const sc_time limit(shape_.limit_ms, sc_core::SC_MS);
  const auto failure = [](const std::string& problem) { return Ending{1, problem}; };
  for (;;) {
    sc_core::sc_start(slice, sc_core::SC_RUN_TO_TIME);
    if (exit_status_) return {*exit_status_, ""};
    if (core_.locked_up()) {
      const MachineState& machine = core_.machine();
      return failure(
          fmt::format("the host core trapped with no handler at {}: mcause {}, mtval {:#x}",
                      place(machine.mepc), machine.mcause, machine.mtval));
    }
    if (!sc_core::sc_pending_activity()) {
      return failure(fmt::format("the host core sleeps at {}, and nothing is left to wake it",
                                 place(core_.pc())));
    }
    if (shape_.limit_ms != 0 && sc_core::sc_time_stamp() >= limit) {
      return failure(
          fmt::format("soc.limit_ms has passed, with the host core at {}", place(core_.pc())));
    }
  }
}

std::string Soc::place(std::uint64_t pc) const {
  const std::string function = program_.describe(pc);
  return function.empty() ? fmt::format("{:#x}", pc) : fmt::format("{:#x} ({})", pc, function);
}

void Soc::trace_signals(sc_core::sc_trace_file& file) {
  sc_core::sc_trace(&file, backplane_.interrupt, "host.interrupt");
  sc_core::sc_trace(&file, core_.asleep(), "host.asleep");
  for (Card& card : backplane_.cards) card.trace_signals(file);
}

}  // namespace heddle
