#include "models/mmu/mmu.hpp"

#include <utility>

namespace heddle {

Mmu::Mmu(const sc_core::sc_module_name& name, const Setup& setup, unsigned clients,
         const ModeSelector& mode, const MemoryFigures& figures)
    : sc_module(name),
      tlb("tlb", setup, clients, map.tables(), mode, figures),
      has_large_pages_(setup.config.flag("mmu.large_pages", true,
                                         "The driver uses pages of 2 MiB as well as of 4 KiB")),
      faults_("faults", setup, [this] { events_.faults_wait(); }),
      invalidations_(setup.counters, "mmu.invalidations", "invalidations",
                     "Times that the firmware had a range of pages shot down in all TLBs"),
      replays_(setup.counters, "mmu.replays", "batches",
               "Times that all which waited for pages tried again") {}

Paging::BusAccess Mmu::begin_bus_access() {
  ++new_accesses_;
  return epoch_;
}

void Mmu::end_bus_access(BusAccess access) {
  --(access == epoch_ ? new_accesses_ : old_accesses_);
  report_if_drained();
}

void Mmu::report_if_drained() {
  if (old_accesses_ == 0 && std::exchange(is_invalidating_, false)) events_.invalidated();
}

void Mmu::reset() {
  is_invalidating_ = false;
  faults_.clear();
  map.clear_buffers();
  map.set_card(0);
  set_root(0);
}

void Mmu::set_root(std::uint64_t offset) {
  map.set_root(offset);
  shoot_down(0, ~std::uint64_t{0});
}

void Mmu::invalidate(std::uint64_t address, std::uint64_t bytes) {
  ++invalidations_;
  if (bytes != 0) shoot_down(address, address + bytes - 1);
  ++epoch_;
  old_accesses_ += std::exchange(new_accesses_, 0);
  is_invalidating_ = true;
  report_if_drained();
}

void Mmu::shoot_down(std::uint64_t first, std::uint64_t last) {
  map.withdraw(first, last);
  tlb.drop(first, last);
  for (Client* const client : clients_) client->shot_down(first, last);
}

void Mmu::cancel(std::uint64_t page) {
  for (Client* const client : clients_) client->cancelled(page);
}

void Mmu::replay() {
  ++replays_;
  faults_.clear();
  for (Client* const client : clients_) client->replayed();
}

}  // namespace heddle
