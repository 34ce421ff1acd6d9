#pragma once

#include <tlm>

#include "heddle/support/counters.hpp"
#include "heddle/support/extension.hpp"

namespace heddle {

/// An ignorable extension of a request that a kernel sends across the link.
struct OnBehalf : Extension<OnBehalf> {
  Payer launch = no_launch;
};

inline Payer payer_of(const tlm::tlm_generic_payload& payload) {
  const auto* const behalf = payload.get_extension<OnBehalf>();
  return behalf != nullptr ? behalf->launch : no_launch;
}

}  // namespace heddle
