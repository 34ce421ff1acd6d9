#pragma once

#include <cstdint>

#include "heddle/driver/bus.h"

namespace heddle::runtime {

/// The platform's bus, for the drivers. All cards share its interrupt, so one driver may take what
/// was meant for another. This counts them, and lets a wait of no time leave the interrupt alone.
const heddle_bus& shared_bus();
std::uint64_t interrupts_taken();

}  // namespace heddle::runtime
