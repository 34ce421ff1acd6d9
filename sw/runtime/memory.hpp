#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>

#include "heddle/abi/abi.h"

namespace heddle::runtime {

class Device;

/// An address as cards see it, with what keeps it valid for as long as a command needs it.
struct Region {
  std::uint64_t address = 0;
  std::shared_ptr<const void> owner;
  /// For copies of more than one row or slice.
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;
  /// Where the program sees it; null in VRAM.
  const std::byte* host = nullptr;

  Region after(std::uint64_t bytes) const;
};

/// Bytes that copies and kernels can reach. The factories throw Error if there is no room.
class Memory : public std::enable_shared_from_this<Memory> {
 public:
  /// What host memory is pinned for. That for kernels has the same address on the card, if it can.
  enum class Use { one_copy, mapping, kernels };

  static std::shared_ptr<Memory> allocate(Device& device, std::uint64_t bytes,
                                          heddle_view view = HEDDLE_VIEW_PROGRAM);
  /// Zeroed host memory, aligned to a page, which every card reaches across its link.
  static std::shared_ptr<Memory> allocate_pinned(std::uint64_t bytes, Use use);
  /// The caller's own memory, which must outlive the result.
  static std::shared_ptr<Memory> pin(const void* host, std::uint64_t bytes,
                                     Use use = Use::one_copy);
  /// All that is pinned for more than one copy, which a program may therefore poll.
  static const std::set<const Memory*>& pollable();

  ~Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  std::uint64_t address() const { return address_; }
  std::uint64_t bytes() const { return bytes_; }
  /// Null for VRAM.
  std::byte* host() const { return host_; }
  Use use() const { return use_; }
  /// Whether its pages are the runtime's own, and so those of a shared mapping.
  bool owns_host() const { return owns_host_; }
  Region at(std::uint64_t offset = 0) const;

 private:
  explicit Memory(std::uint64_t bytes) : bytes_(bytes) {}
  void pin_host(Use use);

  std::uint64_t address_ = 0;
  std::uint64_t bytes_;
  std::byte* host_ = nullptr;
  Use use_ = Use::one_copy;
  bool owns_host_ = false;
};

}  // namespace heddle::runtime
