#pragma once

#include <cstdint>

#include "sw/cuda/address_space.hpp"

namespace heddle::cuda {

/// Zeroed managed memory, of `kind` managed or variable, which lasts as long as its region's owner.
Allocation allocate_managed(Allocation::Kind kind, std::uint64_t bytes,
                            std::uint64_t alignment = 1);

/// The VRAM that managed memory takes on this card, and would give up for a buffer.
std::uint64_t managed_bytes_on(const runtime::Device& device);

}  // namespace heddle::cuda
