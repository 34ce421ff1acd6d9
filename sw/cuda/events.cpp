#include "sw/cuda/context.hpp"

namespace heddle::cuda {
namespace {

/// Empty if it stands for no work.
runtime::WaitList work_of(cudaEvent_t event) {
  Context::of(event);
  return event->recorded ? runtime::WaitList{event->recorded} : runtime::WaitList{};
}

double time_ns_of(const CUevent_st& event) {
  require(event.timed && event.recorded, cudaErrorInvalidResourceHandle);
  const runtime::CommandPtr recorded = event.recorded;
  require(recorded->poll(), cudaErrorNotReady);
  return static_cast<double>(recorded->times().ended);
}

}  // namespace
}  // namespace heddle::cuda

using namespace heddle;
using namespace heddle::cuda;

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&] {
    require(event != nullptr && flags <= (cudaEventBlockingSync | cudaEventDisableTiming));
    Context& context = Context::current();
    auto created = std::make_unique<CUevent_st>((flags & cudaEventDisableTiming) == 0);
    *event = created.get();
    context.events.emplace(*event, std::move(created));
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { Context::of(event).events.erase(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    require(&Context::of(event) == &Context::of(stream), cudaErrorInvalidResourceHandle);
    const Turn turn = turn_in(stream);
    const runtime::WaitList work = turn.work_so_far();
    if (event->timed || work.size() > 1) {
      event->recorded = turn.queue.marker(turn.after);
    } else {
      // It needs no time stamp, and so no command of its own.
      event->recorded = work.empty() ? nullptr : work.front();
    }
    runtime::flush();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call([&] {
    require(flags == 0);
    turn_in(stream).queue.follow(work_of(event));
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&] { Context::of(event).query(work_of(event)); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] { Context::of(event).wait(work_of(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] {
    require(&Context::of(start) == &Context::of(end), cudaErrorInvalidResourceHandle);
    const double started = time_ns_of(*start);
    give(milliseconds, (time_ns_of(*end) - started) / 1e6);
  });
}
