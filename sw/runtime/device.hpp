#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/driver/driver.h"
#include "sw/compiler/client/compile.hpp"
#include "sw/runtime/ring_pool.hpp"
#include "sw/runtime/runtime_block.hpp"

namespace heddle::runtime {

using Limits = struct heddle_limits;

/// The limits that a program may set. They apply to the launches that follow.
struct Budgets {
  /// A thread's stack, for kernels that recurse, where it exceeds what the compiler gave them.
  std::uint32_t stack_bytes = 0;
  std::uint64_t printf_bytes = 16 << 20;
  /// Fixed once a kernel has used the heap.
  std::uint64_t heap_bytes = 8 << 20;
  /// How deep a kernel may wait for its children. None can, so it is only kept.
  std::uint32_t sync_depth = 2;
  std::uint32_t pending_launches = 2048;
};

/// Where a card is on the bus.
struct PciPlace {
  unsigned bus;
  unsigned slot;
};

/// One of the process's cards. Hold a Lock (lock.hpp) to use it, or anything else in this folder.
class Device {
 public:
  static unsigned count();
  /// The first call for a card boots it, or throws Error. A device is never destroyed, so a program
  /// may release its objects from its own static destructors.
  static Device& at(unsigned index);
  /// Those that have booted, in order of index.
  static const std::vector<Device*>& booted();
  /// For what all cards share, such as pinned memory.
  static Device& any() { return booted().empty() ? at(0) : *booted().front(); }
  /// The card whose VRAM has this address, or null.
  static Device* holding(std::uint64_t address);

  unsigned index() const { return index_; }
  heddle_device* driver() const { return driver_; }
  const Limits& limits() const { return *heddle_limits(driver_); }
  /// The largest work-group to advertise: a power of two, which programs take for granted.
  std::uint32_t max_group_threads() const;
  PciPlace pci_place() const;
  /// Such as "Heddle rtx2060".
  const std::string& name() const { return name_; }
  /// The bytes to add behind each buffer and `local` argument.
  std::uint64_t padding() const { return padding_; }
  Budgets& budgets() { return budgets_; }
  void restore_budgets();
  RuntimeBlock& runtime_block() { return runtime_block_; }
  RingPool& rings() { return rings_; }

  /// Brings the fences up to date, after a sleep until any card's interrupt if there is a slice.
  heddle_status poll(std::uint64_t slice_ns, std::uint32_t patience_ns);
  /// Whether an interrupt has been taken since the last poll began.
  bool may_have_news() const;
  /// Whether its kernels will go on for ever unless something outside the card releases them.
  bool only_spins() const { return heddle_only_spins(driver_); }

  static std::uint64_t now_ns();
  /// The value of a numeric key of the cards' configuration.
  static double setting(const std::string& key);
  /// Compiles under the `compiler.*` settings, for any card. Other threads may run meanwhile.
  static compiler::Result compile(compiler::Request request);
  static bool is_compiling() { return compilations_ != 0; }

 private:
  explicit Device(unsigned index);

  unsigned index_;
  heddle_device* driver_;
  std::string name_;
  std::uint64_t padding_;
  Budgets budgets_;
  RuntimeBlock runtime_block_{*this};
  RingPool rings_;
  std::uint64_t interrupts_seen_ = 0;
  static inline unsigned compilations_ = 0;
};

}  // namespace heddle::runtime
