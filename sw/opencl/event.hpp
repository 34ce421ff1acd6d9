#pragma once

#include <span>

#include "sw/opencl/queue.hpp"

namespace heddle::opencl {

class Event : public InContext<cl_event, CL_INVALID_EVENT> {
 public:
  Event(Queue& queue, cl_command_type type, runtime::CommandPtr command);
  /// A user event.
  explicit Event(Context& context);

  /// Null for a user event.
  Queue* queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }
  const runtime::CommandPtr& command() const { return command_; }

  /// As CL_EVENT_COMMAND_EXECUTION_STATUS gives it.
  cl_int status() const;
  void set_user_status(cl_int status);

 private:
  std::shared_ptr<Queue> queue_;
  cl_command_type type_;
  runtime::CommandPtr command_;
  cl_int user_status_ = CL_SUBMITTED;
};

/// Fails with `if_invalid` for a bad handle, and with CL_INVALID_CONTEXT for a foreign event.
runtime::WaitList commands_of(std::span<const cl_event> events, const Context& context,
                              cl_int if_invalid);

}  // namespace heddle::opencl
