// The process's SIGSEGV, shared between managed memory and the program.
#pragma once

#include <csignal>
#include <cstdint>

namespace heddle::runtime {

/// Says whether the access may now be tried again.
using FaultServer = bool (*)(std::uint64_t address, bool writes);

/// From now on faults on managed addresses go to `server` first. All that it does not serve go to
/// the handler that the program had, or end the process as usual. Call it again before memory is
/// protected, in case the program has replaced the handler without exchange_fault_action().
void catch_host_faults(FaultServer server);

/// sigaction() for SIGSEGV, as the program sees it. False, doing nothing, while no faults are
/// caught.
bool exchange_fault_action(const struct sigaction* action, struct sigaction* previous);

}  // namespace heddle::runtime
