#include "sw/opencl/residence.hpp"

#include <cstring>

#include "sw/runtime/device.hpp"
#include "sw/runtime/error.hpp"

namespace heddle::opencl {
namespace {

/// The room may first have to come back from buffers that only queued commands still hold.
std::shared_ptr<runtime::Memory> allocate_vram(runtime::Device& card, size_t bytes) {
  for (;;) {
    try {
      return runtime::Memory::allocate(card, bytes);
    } catch (const runtime::Error& error) {
      if (error.kind() != runtime::Error::Kind::device_memory || !runtime::end_a_command()) throw;
    }
  }
}

}  // namespace

void Residence::Range::forget_ended_arrivals() {
  for (runtime::CommandPtr& command : arrival) {
    if (command && command->ended()) command = nullptr;
  }
}

/// One that has the bytes already, and the host before a card, whose link may have other work.
unsigned Residence::Range::best_source() const {
  unsigned best = 0;
  for (unsigned place = 0; place <= host; ++place) {
    if (is_current[place] && (!is_current[best] || !arrival[place])) best = place;
  }
  return best;
}

void Residence::fill_from(const void* contents) {
  std::memcpy(room_in(host).host(), contents, bytes_);
  ranges_.begin()->second.is_current.set(host);
}

const runtime::Memory& Residence::room_in(unsigned place) {
  std::shared_ptr<runtime::Memory>& room = rooms_[place];
  if (!room) {
    room = place == host ? runtime::Memory::allocate_pinned(bytes_, runtime::Memory::Use::one_copy)
                         : allocate_vram(runtime::Device::at(place), bytes_);
  }
  return *room;
}

runtime::WaitList Residence::claim(const Claim& claim, const runtime::CommandPtr& user,
                                   runtime::Queue& mover) {
  const auto first = split_at(claim.offset);
  const auto last = split_at(claim.offset + claim.bytes);
  for (auto range = first; range != last; ++range) range->second.forget_ended_arrivals();
  join_alike(first, last);

  runtime::WaitList needed;
  for (auto range = first; range != last; ++range) {
    auto& [is_current, arrival] = range->second;
    if (claim.access != Access::overwrite && is_current.any() && !is_current[claim.place]) {
      fetch(range, claim.place, mover);
    }
    const runtime::CommandPtr coming = arrival[claim.place];
    if (coming && coming != user) needed.push_back(coming);
    if (claim.access == Access::read) continue;
    range->second = {};
    is_current.set(claim.place);
    // A kernel often only reads what it may write, so other cards do not wait for it.
    arrival[claim.place] = claim.access == Access::overwrite ? user : coming;
  }
  return needed;
}

void Residence::fetch(Ranges::iterator range, unsigned place, runtime::Queue& mover) {
  auto& [offset, state] = *range;
  const size_t end = std::next(range) == ranges_.end() ? bytes_ : std::next(range)->first;
  const unsigned source = state.best_source();
  runtime::WaitList after;
  if (state.arrival[source]) after.push_back(state.arrival[source]);
  state.arrival[place] = mover.copy(room_in(place).at(offset), rooms_[source]->at(offset),
                                    {end - offset}, std::move(after));
  state.is_current.set(place);
}

Residence::Ranges::iterator Residence::split_at(size_t offset) {
  if (offset == bytes_) return ranges_.end();
  return ranges_.try_emplace(offset, std::prev(ranges_.upper_bound(offset))->second).first;
}

void Residence::join_alike(Ranges::iterator first, Ranges::iterator last) {
  while (first != last && std::next(first) != last) {
    if (std::next(first)->second == first->second) {
      ranges_.erase(std::next(first));
    } else {
      ++first;
    }
  }
}

}  // namespace heddle::opencl
