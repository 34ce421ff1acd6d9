#pragma once

#include <deque>
#include <string>

#include "models/register_file/register_file.hpp"
#include "models/scheduler/scheduler_module.hpp"
#include "models/shared_memory/shared_memory.hpp"
#include "models/sm/commons.hpp"
#include "models/sm/sm.hpp"
#include "models/support/resettable.hpp"

namespace heddle {

/// An SM with Heddle's own schedulers, register file and shared memory. Each of those is bound
/// last, and only if no other model has taken its place.
class SmSlot : public sc_core::sc_module, public Resettable {
 public:
  Sm sm;

  SmSlot(const sc_core::sc_module_name& name, const Setup& setup, unsigned index,
         Listeners listeners, SmCommons& commons)
      : sc_module(name),
        sm("sm", setup, index, listeners, commons),
        register_file_("register_file", setup),
        shared_memory_("shared_memory", setup) {
    const unsigned count = commons.shape.schedulers;
    while (schedulers_.size() < count) {
      schedulers_.emplace_back(("scheduler" + std::to_string(schedulers_.size())).c_str(), setup);
    }
  }

  void bind_scheduler(WarpScheduler& scheduler) {
    sm.schedulers.bind(scheduler);
    ++schedulers_replaced_;
  }
  void bind_register_file(tlm::tlm_base_target_socket_b<>& target) {
    sm.registers.bind(target);
    has_register_file_ = true;
  }
  void bind_shared_memory(tlm::tlm_base_target_socket_b<>& target) {
    sm.shared.bind(target);
    has_shared_memory_ = true;
  }

  void power_on() override {
    for (unsigned number = schedulers_replaced_; number < schedulers_.size(); ++number) {
      sm.replace_scheduler(number, schedulers_[number].renew());
    }
  }

 private:
  void before_end_of_elaboration() override {
    for (unsigned number = schedulers_replaced_; number < schedulers_.size(); ++number) {
      sm.schedulers.bind(schedulers_[number].scheduler);
    }
    if (!has_register_file_) bind_register_file(register_file_.socket);
    if (!has_shared_memory_) bind_shared_memory(shared_memory_.socket);
  }

  std::deque<SchedulerModule> schedulers_;
  RegisterFile register_file_;
  SharedMemory shared_memory_;
  unsigned schedulers_replaced_ = 0;
  bool has_register_file_ = false;
  bool has_shared_memory_ = false;
};

}  // namespace heddle
