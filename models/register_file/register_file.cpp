#include "models/register_file/register_file.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "models/support/sm_shape.hpp"

namespace heddle {

RegisterFile::RegisterFile(const sc_core::sc_module_name& name, const Setup& setup)
    : WholeWarpTarget(name, SmShape{setup.config}.clock_mhz),
      port_shift_(std::countr_zero(setup.config.power_of_two(
          "rf.ports", 2, {1, 8}, "ports", "Operands that one register bank can read in a cycle"))),
      next_ports_(setup.config.integer("rf.banks", 8, {1, 64}, "banks", "Register banks in an SM")),
      reads_(setup.counters, "rf.reads", "operands", "Registers read, once for the whole warp"),
      writes_(setup.counters, "rf.writes", "results", "Registers written, once for the whole warp"),
      conflict_cycles_(setup.counters, "rf.conflict_cycles", "cycles",
                       "Time that instructions waited for a register bank") {
  const unsigned banks = next_ports_.size();
  const unsigned warps = SmShape{setup.config}.warps;
  for (unsigned slot = 0; slot < warps; ++slot) {
    bank_of_.push_back(banks);
    for (unsigned number = 1; number < isa::register_count; ++number) {
      bank_of_.push_back((slot + number) % banks);
    }
  }
  next_ports_.push_back(0);
}

[[gnu::always_inline]] inline unsigned RegisterFile::cycles_for(const WarpOperands& request) {
  const isa::Instruction& instruction = *request.instruction;
  const std::uint8_t* const bank_of = &bank_of_[request.slot * isa::register_count];
  const std::span next_ports(next_ports_);
  const std::uint64_t first_port = request.cycle << port_shift_;
  std::uint64_t last_port = first_port;
  unsigned reads = 0;
  const auto read = [&](unsigned number) {
    std::uint64_t& next_port = next_ports[bank_of[number]];
    const std::uint64_t port = std::max(next_port, first_port);
    next_port = port + 1;
    next_ports.back() = 0;
    last_port = std::max(last_port, port);
    reads += number != 0 ? 1 : 0;
  };
  // Two reads whatever the instruction, because the host cannot predict their number.
  const unsigned rs1 = instruction.rs1, rs2 = instruction.rs2;
  read(rs1);
  read(rs2 * (rs2 != rs1 ? 1 : 0));
  instruction.for_each_further_read(read);

  const unsigned cycles = (last_port - first_port) >> port_shift_;
  reads_ += reads;
  instruction.for_each_written([&](unsigned /*number*/) { ++writes_; });
  conflict_cycles_ += cycles;
  return cycles;
}

template class WholeWarpTarget<RegisterFile, WarpOperands>;

}  // namespace heddle
