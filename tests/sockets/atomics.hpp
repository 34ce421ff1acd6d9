#pragma once

#include <optional>

#include "heddle/support/atomic_op.hpp"
#include "models/support/plain_payload.hpp"
#include "tests/sockets/sockets.hpp"

namespace heddle::test {

/// Sends an AtomicOp by blocking transport, and gives the old value if it was carried out.
inline std::optional<std::uint64_t> send_atomic(Initiator& sender, std::uint64_t address,
                                                unsigned bytes, AtomicOp::Kind kind,
                                                std::uint64_t operand, std::uint64_t expected = 0) {
  std::uint64_t old = 0;
  AtomicOp atomic;
  atomic.kind = kind;
  atomic.operand = operand;
  atomic.expected = expected;
  PlainPayload payload(tlm::TLM_READ_COMMAND, address, &old, bytes);
  payload.set_extension(&atomic);
  sc_core::sc_time delay;
  sender.socket->b_transport(payload, delay);
  sc_core::wait(delay);
  payload.clear_extension(&atomic);
  sender.status = payload.get_response_status();
  return atomic.carried_out ? std::optional(old) : std::nullopt;
}

}  // namespace heddle::test
