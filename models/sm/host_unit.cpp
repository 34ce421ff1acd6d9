#include "models/sm/host_unit.hpp"

#include <algorithm>

namespace heddle {

HostUnit::HostUnit(tlm::tlm_initiator_socket<>& socket, Counters& counters, const Clock& clock,
                   Tickets& tickets)
    : port_("host_port", *this),
      clock_(clock),
      tickets_(tickets),
      requests_(counters, "lsu.host_requests", "requests",
                "Reads and writes of host memory by kernels") {
  port_.socket.bind(socket);
}

Cycle HostUnit::send(Warp& warp, const isa::Instruction& instruction, const Access& access,
                     Cycle now) {
  Ticket& ticket = tickets_.open(warp, instruction, access.lanes, now);
  for (isa::LaneMask rest = access.lanes; rest != 0;) {
    Request& request = pool_.take();
    request.behalf.launch = access.origin.launch;
    request.ticket = &ticket;
    request.pc = warp.launch->code_base + access.origin.pc;
    request.run = first_run(access, rest);
    fill(request, access);
    rest &= ~request.run.lanes;
    ++requests_;

    const Ticks answer_time = port_.send(request, clock_.ticks_of(now++));
    if (answer_time == answer_later) {
      ++ticket.unanswered;
    } else {
      ticket.done = std::max(ticket.done, clock_.cycle_at_ticks(answer_time));
      complete(request);
    }
  }
  return tickets_.close(ticket);
}

void HostUnit::fill(Request& request, const Access& access) {
  const isa::Instruction& instruction = *request.ticket->instruction;
  const bool writes = instruction.kind == isa::Kind::store;
  for (const unsigned lane : isa::Each{request.run.lanes}) {
    request.offsets[lane] = access.addresses.of_lane[lane] - request.run.address;
    if (!writes) continue;
    isa::store_lane(instruction, request.ticket->warp->lanes(), lane,
                    &request.data[request.offsets[lane]]);
  }
  request.set_command(writes ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  request.set_address(HEDDLE_BUS_ADDRESS(request.run.address));
  request.set_data_ptr(reinterpret_cast<unsigned char*>(request.data.data()));
  request.set_data_length(request.run.bytes);
  request.set_streaming_width(request.run.bytes);
}

void HostUnit::answered(unsigned /*port*/, Payload& payload, Ticks time) {
  auto& request = static_cast<Request&>(payload);
  Ticket& ticket = *request.ticket;
  complete(request);
  tickets_.answer(ticket, clock_.cycle_at_ticks(time));
}

void HostUnit::complete(Request& request) {
  const Ticket& ticket = *request.ticket;
  if (Tickets::is_current(ticket) && !request.is_response_ok()) {
    tickets_.fail(
        *ticket.launch,
        {request.is_write() ? HEDDLE_FAULT_STORE : HEDDLE_FAULT_LOAD,
         request.run.address,
         "the host refused the access: it has no pinned memory there",
         {ticket.warp->site(isa::lane_bit(isa::lowest_lane(request.run.lanes)), request.pc)}});
  } else if (Tickets::is_current(ticket) && request.is_read()) {
    for (const unsigned lane : isa::Each{request.run.lanes}) {
      isa::load_lane(*ticket.instruction, ticket.warp->lanes(), lane,
                     &request.data[request.offsets[lane]]);
    }
  }
  request.release();
}

}  // namespace heddle
