/* Four firmwares, one for each entry point. None needs a stack. */
#include "heddle/baremetal/machine.h"
#include "heddle/protocol/protocol.h"

#define REGISTER(name) \
  (*(volatile uint64_t*)(uintptr_t)(HEDDLE_CORE_REGISTER_BASE + HEDDLE_REG_##name))

static inline __attribute__((always_inline)) void report_ready(void) {
  REGISTER(FIRMWARE_PROTOCOL) = HEDDLE_PROTOCOL;
  REGISTER(FIRMWARE_STATE) = HEDDLE_FIRMWARE_READY;
  REGISTER(HOST_INTERRUPT) = 1;
}

void mute(void) {
  for (;;) barrier();
}

void deaf(void) {
  REGISTER(CONSOLE) = 'h';
  REGISTER(CONSOLE) = 'i';
  REGISTER(CONSOLE) = '\n';
  REGISTER(MOVE_SOURCE) = HEDDLE_HOST_BASE + REGISTER(RING_BASE);
  REGISTER(MOVE_DESTINATION) = HEDDLE_PHYSICAL_BASE;
  REGISTER(MOVE_START) = 8;
  REGISTER(MOVE_START) = 8;
  report_ready();
  for (;;) wait_for_interrupt();
}

/* Starts as the first release's did. */
void outdated(void) {
  REGISTER(FIRMWARE_STATE) = HEDDLE_FIRMWARE_READY;
  REGISTER(HOST_INTERRUPT) = 1;
  REGISTER(EVENT_ENABLE) = 0x3FF;
  for (;;) wait_for_interrupt();
}

void crashing(void) {
  report_ready();
  REGISTER(EVENT_ENABLE) = HEDDLE_EVENTS_DOORBELLS;
  CSR_SET(mie, MIP_EXTERNAL);
  wait_for_interrupt();
  REGISTER(RING_PUT) = 0;
}
