#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <tlm>

#include "heddle/support/extension.hpp"

namespace heddle {

/// Makes a read of 4 or 8 aligned bytes a PCI Express AtomicOp, which gives the old value. A target
/// that ignores it only reads, and the requester sees that `carried_out` is still false.
struct AtomicOp : Extension<AtomicOp> {
  enum class Kind : std::uint8_t { fetch_add, swap, compare_and_swap };

  Kind kind = Kind::fetch_add;
  std::uint64_t operand = 0;
  std::uint64_t expected = 0;  ///< for compare_and_swap
  bool carried_out = false;

  /// Null unless `payload` is an AtomicOp.
  static AtomicOp* of(const tlm::tlm_generic_payload& payload) {
    return payload.is_read() ? payload.get_extension<AtomicOp>() : nullptr;
  }

  /// The data of its request, for operands of `bytes`.
  unsigned request_bytes(unsigned bytes) const {
    return kind == Kind::compare_and_swap ? 2 * bytes : bytes;
  }

  /// For a completer: acts on the `memory` that `payload` addresses, atomically also for the host's
  /// own threads, and sets the response. A malformed request is an error, and changes nothing.
  void carry_out(tlm::tlm_generic_payload& payload, void* memory) {
    const unsigned bytes = payload.get_data_length();
    carried_out = (bytes == 4 || bytes == 8) && payload.get_byte_enable_ptr() == nullptr &&
                  (payload.get_address() | reinterpret_cast<std::uintptr_t>(memory)) % bytes == 0;
    payload.set_response_status(carried_out ? tlm::TLM_OK_RESPONSE : tlm::TLM_BURST_ERROR_RESPONSE);
    if (!carried_out) return;
    const std::uint64_t old = bytes == 4 ? apply(*static_cast<std::uint32_t*>(memory))
                                         : apply(*static_cast<std::uint64_t*>(memory));
    std::memcpy(payload.get_data_ptr(), &old, bytes);
  }

 private:
  template <class Word>
  Word apply(Word& memory) const {
    const std::atomic_ref word(memory);
    if (kind == Kind::fetch_add) return word.fetch_add(static_cast<Word>(operand));
    if (kind == Kind::swap) return word.exchange(static_cast<Word>(operand));
    auto old = static_cast<Word>(expected);
    word.compare_exchange_strong(old, static_cast<Word>(operand));
    return old;
  }
};

}  // namespace heddle
