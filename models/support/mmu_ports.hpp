#pragma once

#include <cstdint>
#include <functional>
#include <systemc>

namespace heddle {

/// The MMU's signals to and from an SM or the engines.
class Paging : public virtual sc_core::sc_interface {
 public:
  class Client {
   public:
    /// The translations from `first` to `last` have changed.
    virtual void shot_down(std::uint64_t first, std::uint64_t last) = 0;
    /// Whatever waits for a page is to try again.
    virtual void replayed() = 0;
    /// Whatever waits for this page is to fail.
    virtual void cancelled(std::uint64_t page) = 0;

   protected:
    ~Client() = default;
  };

  virtual void attach(Client& client) = 0;
  /// `flags` are HEDDLE_PAGE_FAULT_ ones. The fault may be dropped, but a replay always follows.
  virtual void raise_fault(std::uint64_t address, std::uint64_t flags) = 0;

  /// These enclose an access through a page on the bus. An invalidation ends only after those that
  /// began before it.
  using BusAccess = std::uint64_t;
  virtual BusAccess begin_bus_access() = 0;
  virtual void end_bus_access(BusAccess access) = 0;
};

/// The MMU, as its registers see it.
class MmuControl : public virtual sc_core::sc_interface {
 public:
  struct Events {
    std::function<void()> faults_wait;  ///< once between two replays
    std::function<void()> invalidated;
  };

  virtual void report_to(Events events) = 0;
  /// Forgets its tables, buffers and faults.
  virtual void reset() = 0;

  virtual bool has_large_pages() const = 0;
  /// By offset into VRAM; 0 for none.
  virtual void set_root(std::uint64_t offset) = 0;
  virtual void set_card(unsigned card) = 0;
  virtual void invalidate(std::uint64_t address, std::uint64_t bytes) = 0;
  virtual void prefetch(std::uint64_t address, std::uint64_t bytes) = 0;

  /// The buffers are what kernels may write. False if the range is empty or overlaps another.
  virtual bool add_buffer(std::uint64_t address, std::uint64_t bytes) = 0;
  virtual bool remove_buffer(std::uint64_t address) = 0;

  /// Whether any has been raised since the last replay.
  virtual bool has_faults() const = 0;
  /// The oldest that has not been passed; 0 if there is none.
  virtual std::uint64_t fault() const = 0;
  virtual void pass_fault() = 0;
  virtual void cancel(std::uint64_t page) = 0;
  virtual void replay() = 0;
};

}  // namespace heddle
