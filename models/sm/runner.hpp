#pragma once

#include <functional>

#include "heddle/support/observer.hpp"
#include "models/sm/address_space.hpp"
#include "models/sm/alarm.hpp"
#include "models/sm/commons.hpp"
#include "models/sm/constant_cache.hpp"
#include "models/sm/executor.hpp"
#include "models/sm/host_unit.hpp"
#include "models/sm/instruction_cache.hpp"
#include "models/sm/parked_warps.hpp"
#include "models/sm/residents.hpp"
#include "models/sm/texture_unit.hpp"
#include "models/sm/tickets.hpp"
#include "models/sm/warming.hpp"

namespace heddle {

/// The parts of an SM that all modes use.
struct Core {
  const Setup setup;
  const unsigned index;
  const Listeners listeners;
  SmCommons& commons;
  AddressSpace::Report report_stray_load;
  /// Reports a fault, after which the launch's warps stand still.
  std::function<void(ResidentLaunch&, const Fault&, Cycle)> halt;
  std::function<void(WorkGroup&, Cycle)> group_finished;
  Executor::Signal signal;
  tlm::tlm_initiator_socket<>& host_socket;
  tlm::tlm_initiator_socket<>& regions_socket;
  sc_core::sc_port<Paging>& paging;

  // The most used of those, a step nearer.
  const SmShape shape = commons.shape;
  const Units& units = commons.units;
  MemorySketch& memory_sketch = commons.memory_sketch;

  const Clock clock{shape.clock_mhz};
  Alarm alarm{clock};
  Tickets tickets{alarm};
  HangWatch watch{shape.warps};

  AddressSpace memory{shape.warp_size, shape.warps, watch, regions_socket, report_stray_load};
  Tlb tlb{"tlb", setup};
  ParkedWarps parked{paging, alarm, tickets};
  InstructionCache instruction_cache{
      "instruction_cache", setup, shape.line_bytes, clock, alarm, memory};
  ConstantCache constants{setup, instruction_cache, tickets};
  std::uint64_t fences = 0;  ///< that its warps have carried out
  HostUnit host{"host_unit", host_socket, paging, setup.counters, clock, alarm, tickets, fences};

  Residents residents{setup, shape, index};
  Executor executor{setup, shape, clock, memory, commons.tensor, watch, signal, fences};
  IssueCounters issue_counters{setup.counters, units};
  TagSketch l1_sketch;  ///< what fast mode takes L1 to hold
  TextureUnit texture{setup};
  Warming warming{commons, memory, tlb, instruction_cache, constants, texture};
};

/// One of the SM's modes: it decides when each warp issues.
class Runner {
 public:
  virtual ~Runner() = default;

  /// The last of the residents' launches counts from `cycle` on.
  virtual void begin_launch(Cycle cycle) = 0;
  /// Takes on a work-group that has been admitted. Its first instruction may issue at `started`.
  virtual void start_group(WorkGroup& group) = 0;
  /// Does what is due at `now`, and gives the cycle at which more is.
  virtual Cycle run(Cycle now) = 0;
  /// Forgets the launch's warps.
  virtual void drop(const ResidentLaunch& launch, Cycle cycle) = 0;
  /// One of the residents' launches, which has been dropped, counts until `cycle`.
  virtual void end_launch(Cycle cycle) = 0;
};

}  // namespace heddle
