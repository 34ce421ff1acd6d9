#include "models/sm/load_store_unit.hpp"

#include <algorithm>

#include "models/sm/scheduler_events.hpp"

namespace heddle {
namespace {

Ticket& ticket_of(const Packet& request) { return *static_cast<Ticket*>(request.cause); }

LineRead line_read_by(const Packet& request) {
  return {request.get_address(), request.access.sectors};
}

/// To the nearest, since both ends of a duration have been rounded.
unsigned cycles_in(const Clock& clock, Ticks duration) {
  return clock.cycle_at_ticks(duration - std::min(duration, clock.ticks_of(1) / 2));
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(tlm::tlm_initiator_socket<>& l1, const Setup& setup,
                             SmCommons& commons, const Clock& clock, Tickets& tickets,
                             AddressSpace& addresses, Tlb& tlb, Resume resume)
    : port_("l1_port", *this),
      line_bytes_(commons.shape.line_bytes),
      most_set_aside_(setup.config.integer(
          "tlb.queue", 256, {1, 65536}, "requests",
          "Requests that can wait for walks before the load/store unit takes no more")),
      commons_(commons),
      clock_(clock),
      tickets_(tickets),
      addresses_(addresses),
      tlb_(tlb),
      counters_(setup.counters),
      accesses_(counters_, "lsu.accesses", "instructions", "Warp instructions that used VRAM"),
      lines_(counters_, "lsu.lines", "requests", "Line requests that the coalescer made of them"),
      texture_lines_(counters_, "texture.lines", "requests",
                     "Line requests that texture instructions made of L1"),
      resume_(std::move(resume)) {
  port_.socket.bind(l1);
  tlb.on_fill([this](Page page, Ticks time) { translated(page, time); });
}

[[gnu::noinline, gnu::flatten]] LoadStoreUnit::Sent LoadStoreUnit::send(
    Warp& warp, Ticket::Sender sender, const isa::Instruction& instruction, const Access& access,
    Cycle now) {
  const AccessShapes::Shape shape = commons_.shapes.of(access);
  const auto count = static_cast<unsigned>(shape.lines.size());
  const auto [cycles, delay] = shape.cost;
  ++accesses_;
  lines_ += count;
  Cursor cursor = first_of(shape, access.origin, now);
  if (!SchedulerEvents::wants_hits(*sender.scheduler) && all_are_at_hand(cursor, access.origin)) {
    return {std::max(now + delay + 1, clock_.cycle_at_ticks(cursor.last_answer)), count, cycles, 0,
            false};
  }
  Ticket& ticket = tickets_.open(warp, instruction, access.lanes, now + delay + 1);
  ticket.sender = sender;
  const bool missed = send_lines(ticket, access, cursor);
  return {tickets_.close(ticket), count, cycles, ticket.translation, missed};
}

LoadStoreUnit::Sent LoadStoreUnit::send_texels(Ticket& ticket, const Access& access, Cycle now) {
  const std::span lines = commons_.coalescer.lines_of(access);
  texture_lines_ += lines.size();
  const unsigned cycles = commons_.l1_banks.cycles_for(lines);
  Cursor cursor = first_of({lines, 0, {cycles, cycles - 1}}, access.origin, now);
  const bool missed = send_lines(ticket, access, cursor);
  return {never, static_cast<unsigned>(lines.size()), cycles, ticket.translation, missed};
}

inline LoadStoreUnit::Cursor LoadStoreUnit::first_of(const AccessShapes::Shape& shape,
                                                     const Origin& origin, Cycle now) {
  const std::span lines = shape.lines;
  const unsigned delay = shape.cost.delay;
  Cursor cursor{lines.begin(), lines.end(), shape.moved_by, now,
                delay == 0 ? 0 : divide_up<unsigned>(delay * Cursor::fraction, lines.size())};
  locate(cursor, origin);
  return cursor;
}

/// Gives false after the last line.
inline bool LoadStoreUnit::advance(Cursor& cursor, const Origin& origin) {
  if (++cursor.line == cursor.end) return false;
  locate(cursor, origin);
  return true;
}

/// Finds the line's time and its page.
inline void LoadStoreUnit::locate(Cursor& cursor, const Origin& origin) {
  cursor.elapsed += cursor.step;
  cursor.time = clock_.ticks_of(cursor.start + cursor.elapsed / Cursor::fraction);
  if (cursor.placement.page.holds(cursor.address())) return;
  cursor.placement = addresses_.placement_of(cursor.address());
  cursor.translated = tlb_.look_up(cursor.placement.page, cursor.time, origin);
}

/// Moves past the lines that are plain hits, which need neither a packet nor a ticket.
inline bool LoadStoreUnit::all_are_at_hand(Cursor& cursor, const Origin& origin) {
  if (origin.kind != isa::Kind::load || origin.hint != isa::CacheHint::none || !port_.is_direct()) {
    return false;
  }
  do {
    if (cursor.translated > cursor.time) return false;
    const Ticks latency = l1_->read_at_hand(cursor.address() + cursor.placement.distance,
                                            cursor.line->sectors, origin.space);
    if (latency == never) return false;
    cursor.last_answer = port_.arrival_of(cursor.time) + latency;
  } while (advance(cursor, origin));
  return true;
}

/// From the cursor on. Gives whether a line is known to have missed.
[[gnu::always_inline]] inline bool LoadStoreUnit::send_lines(Ticket& ticket, const Access& access,
                                                             Cursor& cursor) {
  const bool writes = access.origin.kind == isa::Kind::store;
  if (sends_details_) [[unlikely]] {
    keep_record(access);
  }
  bool missed = false;
  Ticks longest_translation = 0;
  do {
    const auto [page, distance] = cursor.placement;
    Packet& request = pool_.take(writes ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
                                 cursor.address() + distance, line_bytes_);
    commons_.coalescer.describe(*cursor.line, access.origin, request.access);
    request.cause = &ticket;
    if (sends_details_) [[unlikely]] {
      add_details(request, record_, distance, page.shift());
    }

    if (cursor.translated > cursor.time) [[unlikely]] {
      if (cursor.translated == answer_later) {
        set_aside(request, page, cursor.time);
        continue;
      }
      longest_translation = std::max(longest_translation, cursor.translated - cursor.time);
    }
    const Ticks answer_time = port_.send(request, std::max(cursor.time, cursor.translated));
    if (answer_time == answer_later) {
      ++ticket.unanswered;
      announce_miss(request);
    } else {
      cursor.last_answer = std::max(cursor.last_answer, answer_time);
      missed |= request.access.missed;
      announce_answer(request);
      PacketPool::put_back(request);
    }
  } while (advance(cursor, access.origin));
  ticket.done = std::max(ticket.done, clock_.cycle_at_ticks(cursor.last_answer));
  if (longest_translation != 0) {
    ticket.translation = std::max(ticket.translation, cycles_in(clock_, longest_translation));
  }
  return missed;
}

[[gnu::noinline]] void LoadStoreUnit::keep_record(const Access& access) {
  record_ = lasting_copy(access);
}

[[gnu::noinline]] void LoadStoreUnit::set_aside(Packet& request, Page page, Ticks time) {
  set_aside_[page].push_back({&request, time});
  ++set_aside_count_;
  ++ticket_of(request).unanswered;
}

void LoadStoreUnit::translated(Page page, Ticks time) {
  const bool was_held_up = is_held_up();
  const auto waiting = set_aside_.extract(page);
  for (const auto [payload, earliest] : waiting.mapped()) {
    auto& request = static_cast<Packet&>(*payload);
    Ticket& ticket = ticket_of(request);
    const Ticks sent = std::max(time, earliest);
    ticket.translation = std::max(ticket.translation, cycles_in(clock_, sent - earliest));
    const Charge charge(counters_, request.access.payer);
    const Ticks answer_time = Tickets::is_current(ticket) ? port_.send(request, sent) : sent;
    answer_time == answer_later ? announce_miss(request) : finish(request, answer_time);
  }
  set_aside_count_ -= waiting.mapped().size();
  if (was_held_up && !is_held_up()) resume_(true);
}

[[gnu::flatten]] void LoadStoreUnit::answered(unsigned /*port*/, Payload& payload, Ticks time) {
  finish(static_cast<Packet&>(payload), time);
}

void LoadStoreUnit::finish(Packet& request, Ticks time) {
  Ticket& ticket = ticket_of(request);
  if (Tickets::is_current(ticket)) {
    const Charge charge(counters_, request.access.payer);
    announce_answer(request);
  }
  tickets_.answer(ticket, clock_.cycle_at_ticks(time));
  PacketPool::put_back(request);
}

void LoadStoreUnit::backlog_moved(unsigned /*port*/) {
  if (!is_held_up()) resume_(false);
}

void LoadStoreUnit::announce_miss(Packet& request) {
  if (!request.access.missed || request.access.atomic_turns != 0 || request.noted) return;
  request.noted = true;
  const auto [scheduler, warp] = ticket_of(request).sender;
  SchedulerEvents::miss(*scheduler, warp, line_read_by(request), request.access.origin);
}

void LoadStoreUnit::announce_answer(Packet& request) {
  announce_miss(request);
  const auto& [scheduler, warp] = ticket_of(request).sender;
  if (request.noted) {
    SchedulerEvents::fill(*scheduler, warp, line_read_by(request), request.access.origin);
  } else if (SchedulerEvents::wants_hits(*scheduler) && request.is_read() &&
             !request.access.missed && request.access.atomic_turns == 0) {
    SchedulerEvents::hit(*scheduler, warp, line_read_by(request), request.access.origin);
  }
}

}  // namespace heddle
