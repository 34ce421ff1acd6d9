#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "heddle/driver/managed.h"

namespace heddle::runtime {

/// The host's pages behind managed memory, mapped twice: at HEDDLE_MANAGED_BASE for the program,
/// with the protection that the driver asks for, and elsewhere for the driver and the cards.
class ManagedPages {
 public:
  /// The driver's view takes the other half of the managed addresses.
  static constexpr std::uint64_t most_bytes = HEDDLE_MANAGED_BYTES / 2;

  /// This and grow() throw Error.
  ManagedPages();
  void grow(std::uint64_t bytes);

  std::span<std::byte> program_view() const;
  static std::uint8_t* driver_view();

  void protect(std::uint64_t address, std::uint64_t bytes, heddle_access access);
  void discard(std::uint64_t address, std::uint64_t bytes) const;
  bool touched(std::uint64_t address) const;

  /// Grows with each change of protection.
  std::uint64_t changes() const { return changes_; }
  /// Each edge between two protections costs a mapping, of which Linux allows a process 65,530.
  bool is_fragmented() const { return edges_ > 16'000; }

  /// A private copy of the program's view; null if there is no room.
  void* snapshot() const;

 private:
  int file_;
  std::vector<heddle_access> blocks_;
  std::uint64_t edges_ = 0;
  std::uint64_t changes_ = 0;
};

}  // namespace heddle::runtime
