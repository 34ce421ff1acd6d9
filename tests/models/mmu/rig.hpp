#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "heddle/abi/abi.h"
#include "heddle/support/context.hpp"
#include "models/memory/vram.hpp"
#include "models/mmu/mmu.hpp"
#include "models/mmu/tlb.hpp"
#include "tests/harness/simulation.hpp"
#include "tests/models/memory/traffic.hpp"
#include "tests/models/mmu/tables.hpp"

namespace heddle::test {

inline constexpr std::uint64_t small_page = 4096;
inline constexpr std::uint64_t large_page = 2 << 20;
inline constexpr std::uint64_t own = HEDDLE_VRAM_BASE;
inline constexpr std::uint64_t managed = HEDDLE_MANAGED_BASE;

/// An MMU with two SMs' TLBs, on a clock of 1 GHz. Each read of a walk takes 100 ns.
class MmuRig : public sc_core::sc_module {
 public:
  static constexpr std::uint64_t root = 0x1000000;

  Context context;
  const Setup setup;
  const ModeSelector mode{context.mode};
  const MemoryFigures figures{.l1_latency = 30, .l2_latency = 130};
  Vram vram{"vram", setup};
  Mmu mmu{"mmu", setup, 2, mode, figures};
  FixedMemory l2;
  std::deque<Tlb> tlbs;
  tlm::tlm_initiator_socket<> socket{"socket"};
  unsigned withdrawals = 0;
  Regions regions{socket, [this] { ++withdrawals; }};
  std::optional<Tables> tables;
  std::vector<double> fills;  ///< their times, in nanoseconds

  static std::unique_ptr<MmuRig> make(
      const Settings& settings = {},
      FixedMemory::Style style = FixedMemory::Style::responds_later) {
    fresh_simulation();
    auto rig = std::make_unique<MmuRig>("rig", settings, style);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    rig->tables.emplace(*rig->mmu.map.vram[0], root);
    rig->mmu.set_root(root);
    return rig;
  }

  MmuRig(const sc_core::sc_module_name& name, const Settings& settings, FixedMemory::Style style)
      : sc_module(name), setup(configured(settings)), l2("l2", 100, style) {
    mmu.map.vram.bind(vram.raw);
    socket.bind(mmu.map.regions);
    mmu.tlb.memory().bind(l2.socket);
    for (const char* tlb : {"first", "second"}) {
      tlbs.emplace_back(tlb, setup).on_fill([this](Page, Ticks time) {
        fills.push_back(ns(time));
      });
      tlbs.back().below.bind(mmu.tlb.input(tlbs.size() - 1));
    }
  }

  static double ns(Ticks time) { return time_from(time) / sc_core::sc_time(1, sc_core::SC_NS); }
  std::uint64_t count(const std::string& name) const { return context.counters.total(name); }

 private:
  Setup configured(const Settings& settings) {
    add_replacement_policies(context.policies);
    apply({{"sm.clock_mhz", "1000"}, {"vram.mb", "33"}}, context.config);
    apply(settings, context.config);
    return context;
  }
};

}  // namespace heddle::test
