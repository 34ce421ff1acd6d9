#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <systemc>
#include <unordered_map>
#include <vector>

#include "heddle/support/setup.hpp"

namespace heddle {

/// The page faults since the last replay, each page once. Those that find no room, or come after
/// the firmware has looked, are raised again by the next replay.
class FaultBuffer : public sc_core::sc_module {
 public:
  /// `report` is called once for each batch, when it has had its time to gather.
  FaultBuffer(const sc_core::sc_module_name& name, const Setup& setup,
              std::function<void()> report);

  void raise(std::uint64_t address, std::uint64_t flags);
  bool empty() const { return faults_.empty(); }
  /// The oldest that has not been passed; 0 if there is none.
  std::uint64_t next() const { return passed_ < faults_.size() ? faults_[passed_] : 0; }
  void pass();
  void clear();

 private:
  using SC_CURRENT_USER_MODULE = FaultBuffer;

  void gathered() { report_(); }

  const std::function<void()> report_;
  const unsigned capacity_;
  const sc_core::sc_time delay_;
  std::vector<std::uint64_t> faults_;
  std::unordered_map<std::uint64_t, std::size_t> place_of_page_;
  std::size_t passed_ = 0;
  sc_core::sc_event gathered_;
  Counter raised_;
  Counter passed_on_;
};

}  // namespace heddle
