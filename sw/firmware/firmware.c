#include "firmware.h"

static void tell_host(enum heddle_firmware_state state) {
  REGISTER(FIRMWARE_STATE) = state;
  REGISTER(HOST_INTERRUPT) = 1;
}

/* Interrupts only wake the core, so any trap is a fault in the firmware. */
void on_trap(void) {
  print("firmware crashed: mcause ");
  print_hex(CSR_READ(mcause));
  print(" at ");
  print_hex(CSR_READ(mepc));
  print("\n");
  tell_host(HEDDLE_FIRMWARE_CRASHED);
  CSR_CLEAR(mie, MIP_EXTERNAL | MIP_TIMER);
  for (;;) wait_for_interrupt();
}

void run(void) {
  CSR_SET(mie, MIP_EXTERNAL | MIP_TIMER);
  rings_initialise();
  REGISTER(FIRMWARE_PROTOCOL) = HEDDLE_PROTOCOL;
  tell_host(HEDDLE_FIRMWARE_READY);

  for (bool busy = false;;) {
    if (!busy) sleep_until_event();
    const uint64_t events = take_events();
    if (events & HEDDLE_EVENTS_COPY)
      copies_ended((events & HEDDLE_EVENTS_COPY) >> HEDDLE_EVENTS_COPY_SHIFT);
    if (events & HEDDLE_EVENTS_SIGNAL) launches_signalled();
    if (events & HEDDLE_EVENTS_DISPATCH) launches_ended();
    if (is_pending(MIP_TIMER)) launches_timed_out();
    if (events & HEDDLE_EVENTS_INVALIDATED) pages_invalidated();
    if (events & HEDDLE_EVENTS_PAGE_FAULTS) pages_forward_faults();
    rings_rung((events & HEDDLE_EVENTS_DOORBELLS) >> HEDDLE_EVENTS_DOORBELLS_SHIFT);
    rings_serve();
    busy = trees_serve();
  }
}
