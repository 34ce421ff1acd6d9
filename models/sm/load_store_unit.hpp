#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "heddle/scheduler/warp_scheduler.hpp"
#include "models/mmu/tlb.hpp"
#include "models/sm/address_space.hpp"
#include "models/sm/commons.hpp"
#include "models/sm/tickets.hpp"
#include "models/support/packet.hpp"
#include "models/support/timing_port.hpp"

namespace heddle {

/// Times a warp's accesses to VRAM: one request to L1 for each line, as fast as its banks allow.
/// A request whose page is being walked stands aside meanwhile, and others pass it.
class LoadStoreUnit final : TimingInitiator::Owner {
 public:
  struct Sent {
    Cycle done;  ///< as Tickets::close() gives it
    unsigned lines;
    unsigned cycles;    ///< for which it holds the data path
    Cycle translation;  ///< what TLB misses have added to `done`, if that is known
    bool missed;        ///< in L1, as far as is known
  };

  /// Called when the unit takes accesses again, with whether it had waited for the TLB.
  using Resume = std::function<void(bool was_translating)>;

  LoadStoreUnit(tlm::tlm_initiator_socket<>& l1, const Setup& setup, SmCommons& commons,
                const Clock& clock, Tickets& tickets, AddressSpace& addresses, Tlb& tlb,
                Resume resume);

  /// Once the ports are bound.
  void meet_cache(CacheControl& l1) {
    l1_ = &l1;
    sends_details_ = l1.wants_details();
    l1.share_packets_with(pool_);
  }

  Sent send(Warp& warp, Ticket::Sender sender, const isa::Instruction& instruction,
            const Access& access, Cycle now);
  /// One of a texture instruction's records. The caller opens and closes the ticket.
  Sent send_texels(Ticket& ticket, const Access& access, Cycle now);
  bool is_held_up() const { return port_.backlog() != 0 || set_aside_count_ >= most_set_aside_; }
  bool is_at_rest() const { return pool_.all_are_back(); }

 private:
  /// Goes through an access's lines, which are spread evenly over its time.
  struct Cursor {
    static constexpr unsigned fraction = 1024;  ///< of a cycle, in which the next two count

    std::span<const Coalescer::Line>::iterator line;
    std::span<const Coalescer::Line>::iterator end;
    std::uint64_t moved_by;
    Cycle start;
    unsigned step;
    unsigned elapsed = 0;
    Ticks time = 0;
    Placement placement;
    Ticks translated = 0;
    Ticks last_answer = 0;

    std::uint64_t address() const { return line->address + moved_by; }
  };

  Cursor first_of(const AccessShapes::Shape& shape, const Origin& origin, Cycle now);
  bool advance(Cursor& cursor, const Origin& origin);
  void locate(Cursor& cursor, const Origin& origin);
  bool all_are_at_hand(Cursor& cursor, const Origin& origin);
  bool send_lines(Ticket& ticket, const Access& access, Cursor& cursor);
  void keep_record(const Access& access);
  void set_aside(Packet& request, Page page, Ticks time);
  void translated(Page page, Ticks time);
  void finish(Packet& request, Ticks time);
  void answered(unsigned port, Payload& payload, Ticks time) override;
  void backlog_moved(unsigned port) override;
  static void announce_miss(Packet& request);
  static void announce_answer(Packet& request);

  // What every access needs lies together, for the host's cache.
  TimingInitiator port_;
  PacketPool pool_;
  unsigned line_bytes_;
  unsigned set_aside_count_ = 0;
  unsigned most_set_aside_;
  bool sends_details_ = false;
  CacheControl* l1_ = nullptr;
  SmCommons& commons_;
  const Clock& clock_;
  Tickets& tickets_;
  AddressSpace& addresses_;
  Tlb& tlb_;
  Counters& counters_;
  Counter accesses_;
  Counter lines_;

  Counter texture_lines_;
  std::map<Page, std::vector<TimedPayload>> set_aside_;
  std::shared_ptr<const Access> record_;  ///< of the latest access, if it sends details
  Resume resume_;
};

}  // namespace heddle
