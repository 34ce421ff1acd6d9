#pragma once

#include <string>

#include "sw/tools/report/json.hpp"

namespace heddle {

/// What `heddle run` prints at the end, from Statistics::overview().
std::string summary_of(const json::object& statistics);

}  // namespace heddle
