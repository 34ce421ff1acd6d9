#include "models/mmu/fault_buffer.hpp"

#include <utility>

#include "heddle/registers/page_tables.h"

namespace heddle {

// No figure of a real card was found for the size or the delay.
FaultBuffer::FaultBuffer(const sc_core::sc_module_name& name, const Setup& setup,
                         std::function<void()> report)
    : sc_module(name),
      report_(std::move(report)),
      capacity_(setup.config.integer("mmu.fault_buffer", 256, {1, HEDDLE_MAX_PAGE_FAULTS}, "pages",
                                     "Page faults in one batch")),
      delay_(setup.config.integer("mmu.fault_delay_ns", 1000, {0, 1000000}, "ns",
                                  "From a batch's first fault to the firmware's interrupt"),
             sc_core::SC_NS),
      raised_(setup.counters, "mmu.faults", "pages",
              "Pages that an access or a copy had to wait for, at each attempt"),
      passed_on_(setup.counters, "mmu.reported_faults", "pages",
                 "Those that the firmware took: each page once in a batch") {
  SC_METHOD(gathered);
  sensitive << gathered_;
  dont_initialize();
}

void FaultBuffer::raise(std::uint64_t address, std::uint64_t flags) {
  ++raised_;
  const std::uint64_t page = HEDDLE_PAGE_FAULT_PAGE(address);
  if (const auto known = place_of_page_.find(page); known != place_of_page_.end()) {
    faults_[known->second] |= flags;
  } else if (faults_.size() < capacity_) {
    if (faults_.empty()) gathered_.notify(delay_);
    place_of_page_.emplace(page, faults_.size());
    faults_.push_back(page | flags);
  }
}

void FaultBuffer::pass() {
  if (passed_ == faults_.size()) return;
  ++passed_;
  passed_on_.add_for(no_launch);
}

void FaultBuffer::clear() {
  faults_.clear();
  place_of_page_.clear();
  passed_ = 0;
  gathered_.cancel();
}

}  // namespace heddle
