#pragma once

#include <functional>
#include <optional>
#include <span>
#include <systemc>

#include "models/control/dispatch.hpp"
#include "models/support/compute_unit.hpp"

namespace heddle {

/// Decides when the SMs gather evidence of a hang, and weighs it. One launch may release another,
/// so none is hung unless all are.
class HangSearch {
 public:
  /// Whether the rest of the card has been idle since a time. Otherwise a command may be on its
  /// way that changes memory.
  using QuietSince = std::function<bool(const sc_core::sc_time&)>;

  HangSearch(sc_core::sc_port<ComputeUnit, 0>& units, QuietSince quiet_since)
      : units_(units), quiet_since_(std::move(quiet_since)) {}

  /// A launch has started or ended.
  void restart(Cycle now);
  void saw_progress() { undisturbed_ = spinning_ = false; }
  Cycle next_look() const { return next_look_; }
  /// Gives the oldest launch that hangs its fault, if they have spun for `patience` cycles.
  void look(Cycle now, Cycle patience, std::span<Dispatch* const> launches);
  bool spinning() const { return spinning_; }

 private:
  std::optional<Fault> evidence_against(const Launch& launch) const;

  sc_core::sc_port<ComputeUnit, 0>& units_;
  const QuietSince quiet_since_;
  Cycle began_ = 0;
  Cycle next_look_ = never;
  std::optional<sc_core::sc_time> watched_since_;  ///< set while the SMs gather evidence
  bool undisturbed_ = false;                       ///< since then
  bool spinning_ = false;
};

}  // namespace heddle
