#pragma once

#include <deque>
#include <memory>
#include <ostream>
#include <systemc>
#include <vector>

#include "sw/tools/probes/waveform.hpp"

namespace heddle {

class Card;
class Session;

/// Standard output is the program's, so this sends the model's reports to standard error. An error
/// becomes an exception.
void report_to_standard_error();

/// The register log and the waveform of a run, if its options ask for them. Both grow in the
/// process's folder, and the command puts them in place at the end.
class Probes {
 public:
  /// Call it before simulation starts.
  Probes(const Session& session, std::deque<Card>& cards);

  /// For the platform to add its lines to; null if there is none.
  sc_core::sc_trace_file* waveform() const { return waveform_.get(); }
  /// Ends the waveform at the present time. Without this it ends at its last change.
  void close_waveform();

 private:
  std::vector<std::unique_ptr<std::ostream>> register_logs_;  ///< by card, into one file
  std::unique_ptr<Waveform> waveform_;
};

}  // namespace heddle
