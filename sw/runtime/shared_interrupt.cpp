#include "sw/runtime/shared_interrupt.hpp"

#include "sw/runtime/platform.hpp"

namespace heddle::runtime {
namespace {

std::uint64_t interrupt_count = 0;

bool wait_and_count(void* context, std::uint64_t timeout_ns) {
  if (timeout_ns == 0 || !process_platform().bus().wait_for_interrupt(context, timeout_ns)) {
    return false;
  }
  ++interrupt_count;
  return true;
}

}  // namespace

const heddle_bus& shared_bus() {
  static const heddle_bus bus = [] {
    heddle_bus hooks = process_platform().bus();
    hooks.wait_for_interrupt = wait_and_count;
    return hooks;
  }();
  return bus;
}

std::uint64_t interrupts_taken() { return interrupt_count; }

}  // namespace heddle::runtime
