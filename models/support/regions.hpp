#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <systemc>
#include <tlm>

#include "heddle/support/extension.hpp"

namespace heddle {

/// What the page tables and the buffer table say of a run of addresses.
struct Mapping {
  std::uint64_t target = 0;     ///< of the first: an offset into VRAM, or a bus address
  std::uint8_t page_shift = 0;  ///< 0 for addresses that are not translated
  bool on_bus = false;
  bool page_is_writable = false;
  bool is_module = false;
  bool in_buffer = false;
  bool is_void = false;  ///< the card's own addresses, with no page: kernels read zeros there
};

/// The MMU fills this in when it is asked for DMI, also for a page on the bus, where it grants
/// none.
struct MappingExtension : Extension<MappingExtension> {
  Mapping mapping;
};

/// A run of guest addresses that lie together, in the host's memory or on the bus.
struct Region {
  std::byte* bytes = nullptr;
  std::uint64_t base = 0;
  std::uint64_t size = 0;
  bool writable = false;  ///< by kernels
  Mapping mapping;

  bool holds(std::uint64_t lowest, std::uint64_t highest, unsigned length) const {
    return lowest >= base && highest - base < size && highest - base + length <= size;
  }
  std::uint64_t target_of(std::uint64_t address) const { return mapping.target + (address - base); }
};

/// The regions that an SM or the engines have been granted, by the addresses that kernels use.
class Regions final : tlm::tlm_bw_transport_if<> {
 public:
  /// `withdrawn` is called when some are no longer valid.
  explicit Regions(tlm::tlm_initiator_socket<>& socket, std::function<void()> withdrawn = [] {});

  /// Null if there is no page. It is valid until the next call.
  const Region* around(std::uint64_t address) {
    return latest_ != nullptr && address - latest_->base < latest_->size ? latest_ : find(address);
  }
  /// After around() has given null: the addresses that are like that one.
  const Region& hole() const { return hole_; }

 private:
  const Region* find(std::uint64_t address);
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;

  tlm::tlm_initiator_socket<>& socket_;
  const std::function<void()> withdrawn_;
  std::map<std::uint64_t, Region> by_last_address_;
  const Region* latest_ = nullptr;
  Region hole_;
};

}  // namespace heddle
