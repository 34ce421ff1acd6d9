// CUDA's numbers for the cards, which CUDA_VISIBLE_DEVICES chooses and orders.
#pragma once

#include "sw/runtime/device.hpp"

namespace heddle::cuda {

/// Fails if there is none.
int device_count();
/// Boots the card if need be. Fails unless there is such a device.
runtime::Device& card_of(int ordinal);
int ordinal_of(const runtime::Device& device);

/// The calling thread's device.
int current_ordinal();
void set_current_ordinal(int ordinal);
inline runtime::Device& current_card() { return card_of(current_ordinal()); }

}  // namespace heddle::cuda
