#include "models/control/mmu_registers.hpp"

#include "heddle/registers/page_tables.h"

namespace heddle {
namespace {

void change_buffers(ControlRegisters& registers, MmuControl& mmu, std::uint64_t change) {
  const std::uint64_t address = registers.at(HEDDLE_REG_BUFFER_ADDRESS);
  bool done = true;
  if ((change & HEDDLE_BUFFER_CONTROL_REMOVE) != 0) done = mmu.remove_buffer(address);
  if (done && (change & HEDDLE_BUFFER_CONTROL_ADD) != 0) {
    done = mmu.add_buffer(address, registers.at(HEDDLE_REG_BUFFER_BYTES));
  }
  registers.at(HEDDLE_REG_BUFFER_FAILED) = done ? 0 : 1;
}

void operate_mmu(ControlRegisters& registers, MmuControl& mmu, std::uint64_t operation) {
  const std::uint64_t address = registers.at(HEDDLE_REG_MMU_ADDRESS);
  const std::uint64_t bytes = registers.at(HEDDLE_REG_MMU_BYTES);
  if ((operation & HEDDLE_MMU_CONTROL_INVALIDATE) != 0) mmu.invalidate(address, bytes);
  if ((operation & HEDDLE_MMU_CONTROL_NEXT_FAULT) != 0) mmu.pass_fault();
  if ((operation & HEDDLE_MMU_CONTROL_CANCEL) != 0) mmu.cancel(HEDDLE_PAGE_FAULT_PAGE(address));
  if ((operation & HEDDLE_MMU_CONTROL_REPLAY) != 0) mmu.replay();
  if ((operation & HEDDLE_MMU_CONTROL_PREFETCH) != 0) mmu.prefetch(address, bytes);
}

}  // namespace

void attach_mmu(ControlRegisters& registers, MmuControl& mmu,
                const std::function<void(std::uint64_t event)>& signal) {
  mmu.report_to({.faults_wait = [signal] { signal(HEDDLE_EVENTS_PAGE_FAULTS); },
                 .invalidated = [signal] { signal(HEDDLE_EVENTS_INVALIDATED); }});
  registers.on_read(HEDDLE_REG_MMU_LARGE_PAGES, [&] { return mmu.has_large_pages() ? 1 : 0; });
  registers.on_read(HEDDLE_REG_PAGE_FAULT, [&] { return mmu.fault(); });
  registers.on_write(HEDDLE_REG_MMU_ROOT, [&](std::uint64_t root, auto) { mmu.set_root(root); });
  registers.on_write(HEDDLE_REG_MMU_CARD, [&](std::uint64_t card, auto) { mmu.set_card(card); });
  registers.on_write(HEDDLE_REG_MMU_CONTROL, [&](std::uint64_t operation, auto) {
    operate_mmu(registers, mmu, operation);
  });
  registers.on_write(HEDDLE_REG_BUFFER_CONTROL,
                     [&](std::uint64_t change, auto) { change_buffers(registers, mmu, change); });
}

}  // namespace heddle
