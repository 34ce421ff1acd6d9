#pragma once

#include "heddle/support/access.hpp"
#include "heddle/support/config.hpp"

namespace heddle {

/// The shape of shared memory, which an SM needs too: for shuffles and fast mode.
///
/// Word w lies in bank w % banks. A pass serves one word of each bank, to all lanes that want it;
/// lanes of an atomic take a pass each.
class SharedBanks {
 public:
  explicit SharedBanks(Config& config);

  unsigned latency() const { return latency_; }
  unsigned passes(const Access& access) const;

 private:
  unsigned banks_;
  unsigned latency_;
};

}  // namespace heddle
