#pragma once

#include <iterator>
#include <map>

#include "models/pcie/packet_format.hpp"

namespace heddle {

/// One direction of a link that several senders share. They book it ahead of simulated time, each
/// by a lead of its own, so a later booking fills the gaps that earlier ones have left.
class SharedWire {
 public:
  /// Takes the first `length` of free time from `ready` on, and returns the end of that.
  Picoseconds book(Picoseconds ready, Picoseconds length) {
    Picoseconds begin = ready;
    Picoseconds end = ready;
    auto next = busy_.upper_bound(ready);
    if (next != busy_.begin() && std::prev(next)->second >= ready) {
      begin = std::prev(next)->first;
      end = std::prev(next)->second;
      busy_.erase(std::prev(next));
    }
    for (; next != busy_.end() && next->first - end < length; next = busy_.erase(next)) {
      length -= next->first - end;
      end = next->second;
    }
    busy_.emplace_hint(next, begin, end + length);
    return end + length;
  }

  /// Nothing will be booked before `now`.
  void forget_before(Picoseconds now) {
    while (!busy_.empty() && busy_.begin()->second < now) busy_.erase(busy_.begin());
  }

 private:
  std::map<Picoseconds, Picoseconds> busy_;  ///< each stretch's end, by its beginning
};

}  // namespace heddle
