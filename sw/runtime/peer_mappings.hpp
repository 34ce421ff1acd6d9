#pragma once

#include <bitset>

#include "sw/runtime/memory.hpp"

namespace heddle::runtime {

/// A bit for each card, by index.
using Cards = std::bitset<HEDDLE_MAX_CARDS>;

/// The other cards whose kernels may use a buffer or module in VRAM. It keeps that alive.
class PeerMappings {
 public:
  explicit PeerMappings(Region buffer) : buffer_(std::move(buffer)) {}
  ~PeerMappings() { open_to({}); }
  PeerMappings(const PeerMappings&) = delete;
  PeerMappings& operator=(const PeerMappings&) = delete;

  /// Those that lose it must have no kernel that uses it. Only a gain may throw Error.
  void open_to(Cards guests);

 private:
  Region buffer_;
  Cards guests_;
};

}  // namespace heddle::runtime
