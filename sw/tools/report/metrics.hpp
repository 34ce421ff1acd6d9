#pragma once

#include "sw/tools/report/json.hpp"

namespace heddle {

/// A card's ceilings, from its configuration: the "peaks" of the statistics file.
json::object peaks_of(const json::object& config, double l2_bytes_per_cycle);

/// Works out the ratios and energy of a launch, or of a kernel's launches together, from its
/// "cycles", "ns" and "occupancy", and appends them and the counters.
void add_metrics(json::object& entry, json::object counters, const json::object& config);

}  // namespace heddle
