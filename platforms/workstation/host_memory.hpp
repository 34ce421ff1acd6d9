#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <map>
#include <span>
#include <systemc>
#include <tlm>

#include "heddle/abi/abi.h"
#include "heddle/support/config.hpp"

namespace heddle {

/// The pinned parts of the process's memory, as the cards see them through an IOMMU. The bus
/// addresses that it assigns depend on the order of the calls alone, so they are the same in every
/// run.
class HostMemory : public sc_core::sc_module {
 public:
  static constexpr std::uint64_t first_address = 1ULL << 42;
  static constexpr std::uint64_t end_address = HEDDLE_IN_PLACE_BASE;

  tlm_utils::simple_target_socket<HostMemory> socket{"socket"};

  HostMemory(const sc_core::sc_module_name& name, Config& config);

  /// Returns the bus address, or 0 if there is no room.
  std::uint64_t map(void* memory, std::uint64_t bytes);
  /// Gives the memory its own address on the bus. False if any of that is taken, or below
  /// `end_address`.
  bool map_in_place(void* memory, std::uint64_t bytes);
  void unmap(std::uint64_t bus_address);

 private:
  using Payload = tlm::tlm_generic_payload;
  using Ranges = std::map<std::uint64_t, std::span<unsigned char>>;

  void transport(Payload& payload, sc_core::sc_time& delay);
  unsigned debug(Payload& payload);
  bool direct(Payload& payload, tlm::tlm_dmi& dmi);

  std::uint64_t free_address(std::uint64_t from, std::uint64_t bytes) const;
  Ranges::const_iterator range_at(std::uint64_t address) const;
  /// As many of `wanted` bytes from `address` on as are pinned.
  std::span<unsigned char> bytes_from(std::uint64_t address, std::uint64_t wanted) const;

  const sc_core::sc_time latency_;
  Ranges pinned_;
  std::uint64_t next_address_ = first_address;
};

}  // namespace heddle
