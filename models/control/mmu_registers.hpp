#pragma once

#include <cstdint>
#include <functional>

#include "models/control/control_registers.hpp"
#include "models/support/mmu_ports.hpp"

namespace heddle {

/// Gives the registers of the MMU and the buffer table their effect. `signal` sets bits of EVENTS.
void attach_mmu(ControlRegisters& registers, MmuControl& mmu,
                const std::function<void(std::uint64_t event)>& signal);

}  // namespace heddle
