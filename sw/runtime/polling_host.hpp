#pragma once

namespace heddle::runtime {

/// From now on a thread looks out for a program that waits for the card without making calls: for a
/// callback, or for a change to pinned or managed memory. Once it has seen that, it runs the card
/// between the program's calls for good. Other programs never notice it, so their statistics stay
/// repeatable.
void watch_for_polling();

}  // namespace heddle::runtime
