#pragma once

#include "sw/tools/report/json.hpp"

namespace heddle {

/// Adds "bound", a word for what limits a kernel, and "verdict", the reason in a sentence or two.
/// `entry` has been through add_metrics().
void add_verdict(json::object& entry, const json::object& config, const json::object& peaks);

}  // namespace heddle
