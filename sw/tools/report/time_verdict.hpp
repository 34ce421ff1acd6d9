#pragma once

#include <string>

#include "sw/tools/report/json.hpp"

namespace heddle {

/// Where a run's time went, from Statistics::overview() or a statistics file: a sentence with the
/// shares, and more if work overlapped or a link held it up.
std::string time_verdict(const json::object& statistics);

}  // namespace heddle
