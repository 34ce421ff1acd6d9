#pragma once

#include <cstdint>
#include <vector>

#include "models/mmu/address_map.hpp"
#include "models/mmu/fault_buffer.hpp"
#include "models/mmu/shared_tlb.hpp"
#include "models/support/mmu_ports.hpp"

namespace heddle {

/// All of translation that the SMs and engines share. It keeps its parts, and them, in step.
class Mmu final : public sc_core::sc_module, public MmuControl, public Paging {
 public:
  AddressMap map{"map"};
  SharedTlb tlb;

  /// `clients` is the number of the shared TLB's inputs.
  Mmu(const sc_core::sc_module_name& name, const Setup& setup, unsigned clients,
      const ModeSelector& mode, const MemoryFigures& figures);

  void attach(Client& client) override { clients_.push_back(&client); }
  void raise_fault(std::uint64_t address, std::uint64_t flags) override {
    faults_.raise(address, flags);
  }
  BusAccess begin_bus_access() override;
  void end_bus_access(BusAccess access) override;

  void report_to(Events events) override { events_ = std::move(events); }
  void reset() override;
  bool has_large_pages() const override { return has_large_pages_; }
  void set_root(std::uint64_t offset) override;
  void set_card(unsigned card) override { map.set_card(card); }
  void invalidate(std::uint64_t address, std::uint64_t bytes) override;
  void prefetch(std::uint64_t address, std::uint64_t bytes) override {
    tlb.prefetch(address, bytes);
  }
  bool add_buffer(std::uint64_t address, std::uint64_t bytes) override {
    return map.add_buffer(address, bytes);
  }
  bool remove_buffer(std::uint64_t address) override { return map.remove_buffer(address); }
  bool has_faults() const override { return !faults_.empty(); }
  std::uint64_t fault() const override { return faults_.next(); }
  void pass_fault() override { faults_.pass(); }
  void cancel(std::uint64_t page) override;
  void replay() override;

 private:
  void shoot_down(std::uint64_t first, std::uint64_t last);
  void report_if_drained();

  const bool has_large_pages_;
  FaultBuffer faults_;
  std::vector<Client*> clients_;
  Events events_{[] {}, [] {}};
  Counter invalidations_;
  Counter replays_;

  BusAccess epoch_ = 0;  ///< changes at each invalidation
  unsigned new_accesses_ = 0;
  unsigned old_accesses_ = 0;
  bool is_invalidating_ = false;
};

}  // namespace heddle
