/* The hardware round the control core. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "heddle/baremetal/machine.h"
#include "heddle/registers/registers.h"

#define REGISTERS(name) \
  ((volatile uint64_t*)(uintptr_t)(HEDDLE_CORE_REGISTER_BASE + HEDDLE_REG_##name))
#define REGISTER(name) (*REGISTERS(name))

/* Runs the statement after it for each bit that is set in `bits`, with its number in `name`. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `name`
#define FOR_EACH_BIT(name, bits) \
  for (uint32_t rest = (bits), name; rest && (name = __builtin_ctz(rest), true); rest &= rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline uint64_t now_ns(void) { return CSR_READ(time); }

void write_registers(volatile uint64_t* registers, const void* values, unsigned count);

/* These move bytes between addresses as engines see them, or SRAM, and sleep until that is done. */
bool move(uint64_t destination, uint64_t source, uint64_t bytes);
bool fetch(void* destination, uint64_t source, uint64_t bytes);
bool store(uint64_t destination, const void* source, uint64_t bytes);

/* Sleeps until there are events other than the mover's, or the timer is due. */
void sleep_until_event(void);
uint64_t take_events(void);

void print(const char* text);
void print_hex(uint64_t value);
