#pragma once

#include <gtest/gtest.h>
#include <linux/pci_regs.h>

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "heddle/pcie/root_complex.hpp"
#include "heddle/support/context.hpp"
#include "models/pcie/dma_arbiter.hpp"
#include "models/pcie/endpoint.hpp"
#include "models/pcie/link.hpp"
#include "models/pcie/switch.hpp"
#include "tests/sockets/atomics.hpp"
#include "tests/sockets/sockets.hpp"
#include "tests/sockets/taps.hpp"

namespace heddle::test {

constexpr std::uint64_t place(std::uint64_t bus, std::uint64_t device) {
  return bus << 20 | device << 15;
}

// Where SwitchBench::set_up() puts things.
inline constexpr std::uint64_t root_port = place(0, 1);
inline constexpr std::uint64_t upstream_port = place(1, 0);
constexpr std::uint64_t downstream_port(unsigned card) { return place(2, card); }
constexpr std::uint64_t function_of(unsigned card) { return place(3 + card, 0); }
constexpr std::uint64_t registers_of(std::uint64_t card) { return 0x8000'0000 + (card << 20); }
constexpr std::uint64_t vram_of(std::uint64_t card) { return 0x4'0000'0000 + (card << 20); }
inline constexpr unsigned first_device_id = 0x5670;

/// A root complex and a switch, and for each card a link and a function with plain memories behind
/// its BARs. Every connection has a protocol checker.
struct SwitchBench : sc_core::sc_module {
  using Settings = std::map<std::string, std::string>;
  static constexpr std::uint64_t msi_address = 0x7000'0000;
  static constexpr std::uint64_t memory_bytes = 1 << 20;

  struct Card : sc_core::sc_module {
    Initiator engine{"engine"};
    Memory registers{"registers", 256}, vram{"vram", memory_bytes};
    sc_core::sc_event interrupt_requested;
    ModeSelector mode;
    DmaArbiter arbiter;
    Link link;
    Endpoint endpoint;

    Card(const sc_core::sc_module_name& name, Context& context, std::uint16_t device_id,
         Switch::Port& port)
        : sc_module(name),
          mode(context.mode),
          arbiter("arbiter", context.config),
          link("link", context, mode, context.listeners()),
          endpoint("endpoint", context, link,
                   {0x1234, device_id, 256, memory_bytes, interrupt_requested, [] {}}) {
      port.config.bind(link.host_config);
      port.bars.bind(link.host_memory);
      link.host_dma.bind(port.dma);
      endpoint.intx.bind(port.intx);
      endpoint.registers.bind(registers.socket);
      endpoint.vram.bind(vram.socket);
      engine.socket.bind(arbiter.masters);
      arbiter.out.bind(endpoint.master);
    }
  };

  std::deque<Context> contexts;
  Warnings warnings;
  Initiator ecam{"ecam"}, cpu{"cpu"};
  Memory host_memory{"host_memory", memory_bytes};
  sc_core::sc_signal<bool> intx, interrupt;
  RootComplex root{"root", msi_address, RootComplex::Slot::bridge};
  std::optional<Switch> between;
  std::deque<Card> cards;
  std::optional<Taps> taps;

  explicit SwitchBench(unsigned count, const Settings& settings = {},
                       const sc_core::sc_module_name& name = "bench")
      : sc_module(name), contexts(count) {
    std::vector<SwitchCounters> counters;
    for (Context& context : contexts) {
      for (const auto& [key, value] : settings) context.config.set(key, value);
      counters.push_back({context.counters, context.listeners()});
    }
    between.emplace("switch", SwitchShape{contexts[0].config}, counters);
    for (unsigned card = 0; card < count; ++card) {
      cards.emplace_back(sc_core::sc_gen_unique_name("card"), contexts[card],
                         first_device_id + card, between->port(card));
    }
    ecam.socket.bind(root.ecam);
    cpu.socket.bind(root.window);
    root.memory.bind(host_memory.socket);
    root.config.bind(between->config);
    root.bars.bind(between->bars);
    between->dma.bind(root.dma);
    between->interrupt.bind(intx);
    root.intx.bind(intx);
    root.interrupt.bind(interrupt);
    taps.emplace("taps");
  }

  ~SwitchBench() override {
    EXPECT_EQ(taps->violations(), 0);
    EXPECT_EQ(taps->open_transactions(), 0);
    EXPECT_EQ(warnings.take(), "");
  }

  std::uint64_t get(std::uint64_t function, unsigned offset, unsigned bytes = 4) {
    return ecam.read(function + offset, bytes);
  }
  void set(std::uint64_t function, unsigned offset, std::uint64_t value, unsigned bytes = 4) {
    ecam.write(function + offset, value, bytes);
  }
  std::uint64_t count(unsigned card, const std::string& name) const {
    return contexts[card].counters.total(name);
  }

  /// By debug transport, so that it leaves no trace in time or in the counters.
  void set_up() {
    ecam.style = Initiator::Style::debug;
    const unsigned last = cards.size() - 1;
    open(root_port, 0, 1, 0, last);
    open(upstream_port, 1, 2, 0, last);
    for (unsigned card = 0; card <= last; ++card) {
      open(downstream_port(card), 2, 3 + card, card, card);
      const std::uint64_t function = function_of(card);
      set(function, PCI_BASE_ADDRESS_0, registers_of(card));
      set(function, PCI_BASE_ADDRESS_2, vram_of(card) & ~0U);
      set(function, PCI_BASE_ADDRESS_3, vram_of(card) >> 32);
      set(function, HEDDLE_PCI_DEVICE_CONTROL_2, PCI_EXP_DEVCTL2_ATOMIC_REQ, 2);
      enable(function);
    }
    ecam.style = Initiator::Style::blocking;
  }

 private:
  /// Makes a bridge lead to the cards from `first` to `last`.
  void open(std::uint64_t bridge, unsigned primary, unsigned secondary, unsigned first,
            unsigned last) {
    set(bridge, PCI_PRIMARY_BUS, primary | secondary << 8 | (3 + last) << 16);
    set(bridge, PCI_MEMORY_BASE, registers_of(first) >> 16, 2);
    set(bridge, PCI_MEMORY_LIMIT, registers_of(last) >> 16, 2);
    set(bridge, PCI_PREF_MEMORY_BASE, vram_of(first) >> 16 & 0xFFFF, 2);
    set(bridge, PCI_PREF_MEMORY_LIMIT, vram_of(last) >> 16 & 0xFFFF, 2);
    set(bridge, PCI_PREF_BASE_UPPER32, vram_of(first) >> 32);
    set(bridge, PCI_PREF_LIMIT_UPPER32, vram_of(last) >> 32);
    enable(bridge);
  }

  void enable(std::uint64_t function) {
    set(function, HEDDLE_PCI_DEVICE_CONTROL,
        PCI_EXP_DEVCTL_PAYLOAD_256B | PCI_EXP_DEVCTL_EXT_TAG | PCI_EXP_DEVCTL_READRQ_512B, 2);
    set(function, PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER, 2);
  }
};

}  // namespace heddle::test
