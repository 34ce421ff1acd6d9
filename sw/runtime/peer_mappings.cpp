#include "sw/runtime/peer_mappings.hpp"

#include "heddle/driver/peers.h"
#include "sw/runtime/device.hpp"
#include "sw/runtime/error.hpp"

namespace heddle::runtime {

void PeerMappings::open_to(Cards guests) {
  for (unsigned card = 0; card < guests.size(); ++card) {
    if (guests[card] == guests_[card]) continue;
    heddle_device* guest = Device::at(card).driver();
    heddle_device* holder = Device::holding(buffer_.address)->driver();
    if (guests[card]) {
      check(heddle_map_peer(guest, holder, buffer_.address), "map another card's buffer");
    } else {
      heddle_unmap_peer(guest, holder, buffer_.address);
    }
    guests_.flip(card);
  }
}

}  // namespace heddle::runtime
