#include "sw/opencl/event.hpp"

#include "sw/opencl/entry.hpp"

namespace heddle::opencl {
namespace {

using runtime::Command;

cl_event create_user_event(Context& context) { return create<Event>(context).handle(); }

void set_user_status(Event& event, cl_int status) { event.set_user_status(status); }

void wait_for_events(cl_uint count, const cl_event* events) {
  require(count != 0 && events != nullptr, CL_INVALID_VALUE);
  std::vector<std::shared_ptr<Event>> awaited;
  for (const cl_event handle : std::span(events, count)) {
    awaited.push_back(share(lookup<Event>(handle)));
    awaited.back()->require_context(awaited.front()->context());
  }
  for (const auto& event : awaited) event->command()->wait();
  runtime::flush();  // OpenCL implies one in every call that blocks.

  std::erase_if(awaited, [](const auto& event) { return event->status() == CL_COMPLETE; });
  // The program learns of a failure here, so a later call that succeeds must not repeat it.
  for (const auto& event : awaited) {
    if (event->queue() != nullptr) event->queue()->take_failure();
  }
  require(awaited.empty(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

Answer event_info(Event& event, cl_event_info name) {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return event.queue() != nullptr ? event.queue()->handle() : nullptr;
    case CL_EVENT_CONTEXT:
      return event.context().handle();
    case CL_EVENT_COMMAND_TYPE:
      return event.type();
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      event.command()->poll();
      return event.status();
    case CL_EVENT_REFERENCE_COUNT:
      return event.references();
    default:
      throw Failure{CL_INVALID_VALUE};
  }
}

Answer profiling_info(Event& event, cl_profiling_info name) {
  require(event.queue() != nullptr &&
              (event.queue()->properties() & CL_QUEUE_PROFILING_ENABLE) != 0 &&
              event.command()->poll() && event.status() == CL_COMPLETE,
          CL_PROFILING_INFO_NOT_AVAILABLE);
  const Command::Times times = event.command()->times();
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
      return times.queued;
    case CL_PROFILING_COMMAND_SUBMIT:
      return times.submitted;
    case CL_PROFILING_COMMAND_START:
      return times.started;
    case CL_PROFILING_COMMAND_END:
      return times.ended;
    default:
      throw Failure{CL_INVALID_VALUE};
  }
}

void set_callback(Event& event, cl_int trigger, void (*callback)(cl_event, cl_int, void*),
                  void* user_data) {
  require(callback != nullptr && trigger >= CL_COMPLETE && trigger <= CL_SUBMITTED,
          CL_INVALID_VALUE);
  // The callback runs outside the lock, but only once the status that it reads has settled.
  auto call = [alive = share(event), trigger, callback, user_data](bool may_have_failed) {
    const cl_int status = may_have_failed && alive->status() < 0 ? alive->status() : trigger;
    callback(alive->handle(), status, user_data);
  };
  if (!event.command()->ended() && event.status() <= trigger) {
    runtime::call_back([call] { call(false); });
  } else {
    event.command()->when_ended([call] { runtime::call_back([call] { call(true); }); });
  }
}

}  // namespace

Event::Event(Queue& queue, cl_command_type type, runtime::CommandPtr command)
    : InContext(queue.context()), queue_(share(queue)), type_(type), command_(std::move(command)) {}

Event::Event(Context& context)
    : InContext(context), type_(CL_COMMAND_USER), command_(Command::make_gate()) {
  ++context.pending_user_events;
}

cl_int Event::status() const {
  if (type_ == CL_COMMAND_USER) return user_status_;
  if (!command_->ended()) {
    return command_->state() == Command::State::held ? CL_QUEUED : CL_SUBMITTED;
  }
  switch (command_->outcome()) {
    case Command::Outcome::done:
      return CL_COMPLETE;
    case Command::Outcome::abandoned:
      return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    default:
      return CL_OUT_OF_RESOURCES;
  }
}

void Event::set_user_status(cl_int status) {
  require(type_ == CL_COMMAND_USER, CL_INVALID_EVENT);
  require(status <= CL_COMPLETE, CL_INVALID_VALUE);
  require(!command_->ended(), CL_INVALID_OPERATION);
  user_status_ = status;
  --context().pending_user_events;
  command_->open(status == CL_COMPLETE);
  runtime::flush();
}

runtime::WaitList commands_of(std::span<const cl_event> events, const Context& context,
                              cl_int if_invalid) {
  runtime::WaitList commands;
  for (const cl_event handle : events) {
    const Event& event = lookup<Event>(handle, if_invalid);
    event.require_context(context);
    commands.push_back(event.command());
  }
  return commands;
}

void add_event_calls(cl_icd_dispatch& table) {
  table.clCreateUserEvent = entry<create_user_event>;
  table.clSetUserEventStatus = entry<set_user_status>;
  table.clWaitForEvents = entry<wait_for_events>;
  table.clGetEventInfo = entry<event_info>;
  table.clGetEventProfilingInfo = entry<profiling_info>;
  table.clSetEventCallback = entry<set_callback>;
  table.clRetainEvent = entry<retain<Event>>;
  table.clReleaseEvent = entry<release<Event>>;
}

}  // namespace heddle::opencl
