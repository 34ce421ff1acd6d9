#pragma once

#include <cstdint>
#include <systemc>
#include <vector>

#include "platforms/backplane/backplane.hpp"
#include "platforms/workstation/host.hpp"
#include "platforms/workstation/host_memory.hpp"

namespace heddle {

/// The workstation's hardware.
class Machine : public sc_core::sc_module {
 public:
  static constexpr std::uint64_t msi_address = 0x7000'0000;
  /// Where BARs may lie. It begins below 4 GiB, for those of 32 bits.
  static constexpr std::uint64_t window_base = 0x8000'0000;
  static constexpr std::uint64_t window_bytes = HostMemory::first_address - window_base;

  Host host;
  HostMemory memory;
  Backplane backplane;

  /// It has a card for each of `contexts`. The first also holds the host's parameters.
  Machine(const sc_core::sc_module_name& name, const std::vector<Context*>& contexts,
          const CardOptions& options);

  /// Adds the interrupt, doorbell and busy lines to a waveform.
  void trace_signals(sc_core::sc_trace_file& file);
};

}  // namespace heddle
