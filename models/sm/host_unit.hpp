#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "heddle/support/clock.hpp"
#include "heddle/support/counters.hpp"
#include "heddle/support/payload_pool.hpp"
#include "models/sm/reach.hpp"
#include "models/sm/tickets.hpp"
#include "models/support/on_behalf.hpp"
#include "models/support/timing_port.hpp"

namespace heddle {

/// Loads and stores across the link. Host memory may refuse DMI, so these carry real data, and a
/// load takes effect when its response arrives.
class HostUnit final : TimingInitiator::Owner {
 public:
  HostUnit(tlm::tlm_initiator_socket<>& socket, Counters& counters, const Clock& clock,
           Tickets& tickets);

  /// Gives what Tickets::close() does.
  Cycle send(Warp& warp, const isa::Instruction& instruction, const Access& access, Cycle now);

 private:
  struct Request : Payload {
    Request() { set_extension(&behalf); }
    ~Request() override { clear_extension(&behalf); }

    OnBehalf behalf;
    Ticket* ticket = nullptr;
    std::uint64_t pc = 0;
    ByteRun run{};
    std::array<std::uint16_t, isa::max_lanes> offsets{};
    std::array<std::byte, isa::max_lanes * isa::most_access_bytes> data{};
  };

  static void fill(Request& request, const Access& access);
  void answered(unsigned port, Payload& payload, Ticks time) override;
  void complete(Request& request);

  TimingInitiator port_;
  PayloadPool<Request> pool_;
  const Clock& clock_;
  Tickets& tickets_;
  Counter requests_;
};

}  // namespace heddle
