#pragma once

#include <memory>
#include <optional>
#include <span>
#include <systemc>
#include <tlm>

#include "heddle/scheduler/warp_scheduler.hpp"
#include "heddle/support/observer.hpp"
#include "heddle/support/setup.hpp"
#include "models/support/compute_unit.hpp"
#include "models/support/line_access.hpp"
#include "models/support/mmu_ports.hpp"
#include "models/support/resettable.hpp"

namespace heddle {

class WarpProbe;
struct L1History;
struct SmCommons;
struct Unsettled;
struct Warp;
struct WorkGroup;

/// A streaming multiprocessor: holds work-groups of any launches and runs their warps, cycle by
/// cycle or fast.
class Sm : public sc_core::sc_module, public ComputeUnit, public Resettable {
 public:
  sc_core::sc_port<WorkSource> work_source{"work_source"};

  /// Bound once for each of sm.schedulers, in order.
  sc_core::sc_port<WarpScheduler, 0> schedulers{"schedulers"};
  /// Time for operands and results, and for shared memory (storage_ports.hpp).
  tlm::tlm_initiator_socket<> registers{"registers"};
  tlm::tlm_initiator_socket<> shared{"shared"};

  /// Time for loads, stores and atomics: a payload for each line, with a LineAccess.
  tlm::tlm_initiator_socket<> l1{"l1"};
  sc_core::sc_port<CacheControl> l1_control{"l1_control"};
  /// Time for instruction-cache misses, in the same form.
  tlm::tlm_initiator_socket<> code{"code"};
  /// VRAM's bytes, by DMI alone and by the addresses that kernels use (regions.hpp).
  tlm::tlm_initiator_socket<> regions{"regions"};
  /// Time for the misses of its TLB.
  tlm::tlm_initiator_socket<> translations{"translations"};
  sc_core::sc_port<Paging> paging{"paging"};
  /// Host memory and peers, by bus address, with real data.
  tlm::tlm_initiator_socket<> host{"host"};

  Sm(const sc_core::sc_module_name& name, const Setup& setup, unsigned index, Listeners listeners,
     SmCommons& commons);
  ~Sm() override;

  Occupancy occupancy(const heddle_launch& descriptor) const override;
  void begin_launch(Launch& launch) override;
  bool has_room(const Launch& launch) const override;
  void start_group(Launch& launch, const GroupId& group) override;
  void end_launch(Launch& launch) override;
  void skim(double pace) override;
  void time(double pace) override;
  void pause(Cycle now, Cycle cycles) override;
  void add_progress(const Launch& launch, Cycle now, Progress& sum) override;
  void watch() override;
  std::optional<Fault> evidence_of_hang(const Launch& launch) const override;

  bool is_at_rest() const override;
  void power_on() override;
  /// In place of the one that is bound, while the SM is at rest.
  void replace_scheduler(unsigned number, WarpScheduler& scheduler);

  /// For debuggers. A probe starts with the next launch, and null removes it at once.
  void set_probe(WarpProbe* probe);
  /// Of all launches. Only those that are `resident` count.
  std::span<WorkGroup> groups();
  /// The bytes that follow one another from a thread's `address` on; empty if there are none.
  std::span<std::byte> peek(const Warp& warp, unsigned lane, std::uint64_t address);

  /// For tools that watch a run. None of these changes what the SM does, or counts.
  void add_unsettled(Cycle cycle, Unsettled& sum);
  const L1History& l1_history() const;
  /// Of an address that the latest access has used.
  std::uint64_t offset_into_vram(std::uint64_t address);

 private:
  struct Parts;

  void end_of_elaboration() override;
  void wake();
  void take_turns();
  void take_turn();

  std::unique_ptr<Parts> parts_;
};

}  // namespace heddle
