#include "heddle/card/card.hpp"

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "heddle/registers/registers.h"
#include "models/control/control_block.hpp"
#include "models/control/control_shape.hpp"
#include "models/cpu/core.hpp"
#include "models/divergence/mechanisms.hpp"
#include "models/memory/dram_port.hpp"
#include "models/mmu/mmu.hpp"
#include "models/pcie/dma_arbiter.hpp"
#include "models/pcie/dma_port.hpp"
#include "models/pcie/endpoint.hpp"
#include "models/pcie/link.hpp"
#include "models/pcie/vram_window.hpp"
#include "models/scheduler/schedulers.hpp"
#include "models/support/sm_shape.hpp"
#include "platforms/card/memory_system.hpp"
#include "platforms/card/reset_sequence.hpp"
#include "platforms/card/sm_slot.hpp"

namespace heddle {

std::span<const std::byte> builtin_firmware();

namespace {

ElfImage firmware_of(const CardOptions& options) {
  return options.firmware.empty() ? ElfImage(builtin_firmware(), "firmware")
                                  : ElfImage::from_file(options.firmware);
}

MachineCore::Shape control_core_shape(const Setup& setup) {
  const ControlShape shape{setup.config};
  return {shape.clock_mhz,
          shape.quantum_ns,
          HEDDLE_CORE_ROM_BASE,
          {setup.counters, "control.instructions", "instructions",
           "Instructions that the control core retired, in boot ROM and firmware"}};
}

}  // namespace

void add_standard_policies(PolicyRegistry& policies) {
  add_schedulers(policies);
  add_divergence_mechanisms(policies);
  add_memory_system_policies(policies);
  add_dispatch_policies(policies);
}

struct Card::Parts {
  Context& card_context;
  ResetSequence reset;
  ModeSelector mode;
  MemorySystem memory;
  Mmu mmu;  ///< the engines are its first client, and the SMs the others
  SmCommons sm_commons;
  std::deque<SmSlot> sms;
  MachineCore core;
  ControlBlock control;
  DmaArbiter arbiter;
  VramWindow window;
  Link link;
  Endpoint endpoint;
  DmaPort dma_port;
  std::optional<DramPort> dram_port;
  std::optional<InitiatorSocket<>> dram;
  std::deque<WidthBridge<32, 64>> bridges;
  std::vector<std::function<void()>> last_calls;

  Parts(Context& context, const CardOptions& options, ResetSequence::Input& reset_input)
      : card_context(context),
        reset("reset_sequence", reset_input),
        mode(context.mode, options.timed_from),
        memory("memory", context, mode,
               options.external_dram ? DramModel::external : DramModel::gddr,
               options.default_vram_mb),
        mmu("mmu", context, 1 + SmShape{context.config}.count, mode, memory.sketch.figures),
        sm_commons(context, memory.sketch),
        core("core", control_core_shape(context)),
        control("control", context, {mode, context.listeners(), memory.sketch.figures.l2_bytes},
                firmware_of(options)),
        arbiter("arbiter", context.config),
        window("window", context.config, memory.sketch.figures),
        link("link", context, mode, context.listeners()),
        endpoint("endpoint", context, link,
                 {.vendor_id = HEDDLE_PCI_VENDOR_ID,
                  .device_id = HEDDLE_PCI_DEVICE_ID,
                  .register_bytes = HEDDLE_REGISTER_BYTES,
                  .vram_bytes = memory.vram.size(),
                  .interrupt_requested = control.interrupt_requested(),
                  .reset = [this] { reset_function(); },
                  .is_held = [this] { return reset.is_held(); }}),
        dma_port("dma_port", options.dma_transport) {
    memory.sketch.stays_warm = options.stays_warm || options.timed_from != 0;
    endpoint.registers.bind(control.registers);
    endpoint.vram.bind(window.bar);
    window.bytes.bind(memory.vram.raw);
    window.timing().bind(memory.add_copy_input("window_input"));
    arbiter.out.bind(endpoint.master);
    link.host_dma.bind(dma_port.link);
    if (options.external_dram) add_dram_port(options);

    control.core.bind(core);
    core.bus.bind(control.core_bus);
    control.dma.bind(arbiter.masters);
    control.vram.bind(memory.vram.raw);
    control.vram_timing.bind(memory.copies());
    control.regions.bind(mmu.map.regions);
    control.translations.bind(mmu.tlb.input(0));
    control.paging.bind(mmu);
    control.mmu.bind(mmu);

    mmu.map.vram.bind(memory.vram.raw);
    mmu.tlb.memory().bind(memory.walks());

    for (unsigned index = 0; index < sm_commons.shape.count; ++index) add_sm(context, index);
  }

  tlm::tlm_target_socket<>& narrowed(tlm::tlm_base_target_socket_b<64>& target) {
    WidthBridge<32, 64>& bridge = bridges.emplace_back();
    bridge.out.bind(target);
    return bridge.in;
  }

  void reset_function() {
    control.reset();
    dma_port.drop_unsent();
  }

  void add_dram_port(const CardOptions& options) {
    dram_port.emplace("dram_port", options.dram_burst_bytes, options.dram_transport);
    memory.external_dram().bind(dram_port->above());
    dram_port->below().bind(dram.emplace("dram"));
  }

  void add_sm(Context& context, unsigned index) {
    const std::string name = "sm" + std::to_string(index);
    Sm& sm = sms.emplace_back(name.c_str(), context, index, context.listeners(), sm_commons).sm;
    control.compute_units.bind(sm);
    sm.work_source.bind(control.work_source);
    sm.l1.bind(memory.l1(index));
    sm.l1_control.bind(memory.l1_control(index));
    sm.code.bind(memory.code(index));
    sm.regions.bind(mmu.map.regions);
    sm.translations.bind(mmu.tlb.input(1 + index));
    sm.paging.bind(mmu);
    sm.host.bind(arbiter.masters);
  }
};

Card::Card(const sc_core::sc_module_name& name, Context& context, const CardOptions& options)
    : sc_module(name), parts_(std::make_unique<Parts>(context, options, reset)) {
  context.config.real("sm.compute_capability", 7.5, {1, 20}, "",
                      "What CUDA programs are told. It changes nothing that the card can run");
  config.bind(parts_->link.host_config);
  bars.bind(parts_->link.host_memory);
  parts_->dma_port.host().bind(dma);
  parts_->endpoint.intx.bind(interrupt);
}

Card::~Card() {
  for (const auto& call : parts_->last_calls) call();
}

Context& Card::context() { return parts_->card_context; }

void Card::watch_dma(DmaWatcher* watcher) { parts_->dma_port.watch(watcher); }

void Card::before_destruction(std::function<void()> call) {
  parts_->last_calls.push_back(std::move(call));
}

InitiatorSocket<>& Card::dram() {
  if (!parts_->dram) throw ConfigError("Card::dram() needs CardOptions::external_dram");
  return *parts_->dram;
}

void Card::bind_scheduler(unsigned sm, WarpScheduler& scheduler) {
  parts_->sms.at(sm).bind_scheduler(scheduler);
}

void Card::bind_register_file(unsigned sm, tlm::tlm_base_target_socket_b<>& target) {
  parts_->sms.at(sm).bind_register_file(target);
}

void Card::bind_shared_memory(unsigned sm, tlm::tlm_base_target_socket_b<>& target) {
  parts_->sms.at(sm).bind_shared_memory(target);
}

void Card::bind_register_file(unsigned sm, tlm::tlm_base_target_socket_b<64>& target) {
  bind_register_file(sm, parts_->narrowed(target));
}

void Card::bind_shared_memory(unsigned sm, tlm::tlm_base_target_socket_b<64>& target) {
  bind_shared_memory(sm, parts_->narrowed(target));
}

void Card::bind_peripheral(tlm::tlm_base_target_socket_b<>& target, std::uint64_t address,
                           std::uint64_t bytes) {
  parts_->control.bind_peripheral(target, address, bytes);
}

void Card::bind_peripheral(tlm::tlm_base_target_socket_b<64>& target, std::uint64_t address,
                           std::uint64_t bytes) {
  bind_peripheral(parts_->narrowed(target), address, bytes);
}

void Card::bind_peripheral_interrupt(unsigned line, const sc_core::sc_signal_in_if<bool>& level) {
  parts_->control.bind_peripheral_interrupt(line, level);
}

void Card::trace_signals(sc_core::sc_trace_file& file) {
  parts_->control.trace_signals(file);
  sc_core::sc_trace(&file, parts_->core.asleep(),
                    std::string(parts_->control.name()) + ".core_asleep");
}

bool Card::debug_access(tlm::tlm_command command, std::uint64_t address,
                        std::span<std::byte> bytes) {
  return parts_->control.debug_access(command, address, bytes);
}

void Card::erase_vram() { parts_->memory.vram.power_on(); }

unsigned Card::sm_count() const { return parts_->sms.size(); }

Sm& Card::sm(unsigned index) { return parts_->sms.at(index).sm; }

ControlBlock& Card::control() { return parts_->control; }

MachineCore& Card::control_core() { return parts_->core; }

const MemoryFigures& Card::memory_figures() const { return parts_->memory.sketch.figures; }

}  // namespace heddle
