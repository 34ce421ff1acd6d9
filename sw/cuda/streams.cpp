#include "sw/cuda/streams.hpp"

#include <algorithm>
#include <iterator>

#include "sw/cuda/context.hpp"
#include "sw/runtime/callbacks.hpp"

namespace heddle::cuda {
namespace {

unsigned pending_host_steps = 0;

/// A fault is its own device's error, and must not cost another device's streams their work.
runtime::Queue queue_for(runtime::Device& device, std::uint32_t stream, int priority) {
  return runtime::Queue(device, {.stream = stream, .priority = -priority, .heeds_failures = false});
}

void add_work(const runtime::Queue& queue, runtime::WaitList& commands) {
  std::ranges::move(queue.unfinished(), std::back_inserter(commands));
}

}  // namespace

runtime::WaitList Turn::work_so_far() const {
  runtime::WaitList commands = after;
  add_work(queue, commands);
  return commands;
}

Streams::Streams(runtime::Device& device) {
  streams_.push_back({queue_for(device, 0, least_priority)});
}

bool Streams::contains(cudaStream_t handle) const {
  return std::ranges::any_of(
      streams_, [=](const CUstream_st& stream) { return &stream == handle && !stream.destroyed; });
}

cudaStream_t Streams::create(bool blocking, int priority) {
  streams_.push_back({queue_for(streams_.front().queue.device(), runtime::Queue::next_stream(),
                                std::clamp(priority, greatest_priority, least_priority)),
                      blocking});
  return &streams_.back();
}

CUstream_st& Streams::find(cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (handle == nullptr && OwnStreamIsDefault::in_force)) {
    cudaStream_t& own = per_thread_[std::this_thread::get_id()];
    if (own == nullptr) own = create(/*blocking=*/true);
    return *own;
  }
  if (handle == nullptr || handle == cudaStreamLegacy) return streams_.front();
  require(contains(handle), cudaErrorInvalidResourceHandle);
  return *handle;
}

void Streams::destroy(cudaStream_t handle) {
  CUstream_st& stream = find(handle);
  require(&stream == handle, cudaErrorInvalidResourceHandle);
  stream.destroyed = true;
}

Turn Streams::next_in(cudaStream_t handle) {
  CUstream_st& stream = find(handle);
  Turn turn{stream.queue, {}};
  for (const CUstream_st& other : streams_) {
    const bool one_is_default = (&stream == &streams_.front()) != (&other == &streams_.front());
    if (one_is_default && stream.blocking && other.blocking) add_work(other.queue, turn.after);
  }
  return turn;
}

runtime::WaitList Streams::unfinished() const {
  runtime::WaitList commands;
  for (const CUstream_st& stream : streams_) add_work(stream.queue, commands);
  return commands;
}

cudaError_t Streams::failure() {
  for (CUstream_st& stream : streams_) {
    const auto failed = stream.queue.take_failure();
    if (failed && failure_ == cudaSuccess) failure_ = error_of(*failed);
  }
  streams_.remove_if(
      [](const auto& stream) { return stream.destroyed && stream.queue.unfinished().empty(); });
  return failure_;
}

bool host_steps_are_pending() { return pending_host_steps != 0; }

namespace {

/// Runs `function` on another thread, in the stream's order: what follows waits for it to return.
void add_host_step(cudaStream_t stream, std::function<void(cudaError_t)> function) {
  const Turn turn = turn_in(stream);
  const auto reached = turn.queue.marker(turn.after);
  const auto gate = runtime::Command::make_gate();
  turn.queue.marker({gate});
  ++pending_host_steps;
  reached->when_ended([&device = turn.queue.device(), gate, function = std::move(function)] {
    const cudaError_t status = attempt([&] { Context::of(device); });
    runtime::Callbacks::instance().add([function, status] { function(status); },
                                       [gate] {
                                         --pending_host_steps;
                                         gate->open(true);
                                       });
  });
  runtime::flush();
}

}  // namespace
}  // namespace heddle::cuda

using namespace heddle;
using namespace heddle::cuda;

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, Streams::least_priority);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call([&] {
    require(stream != nullptr && flags <= cudaStreamNonBlocking);
    *stream = Context::current().streams.create(flags == cudaStreamDefault, priority);
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = Streams::least_priority;
  if (greatest != nullptr) *greatest = Streams::greatest_priority;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call([&] { give(priority, -turn_in(stream).queue.options().priority); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call([&] {
    const bool blocking = Context::of(stream).streams.find(stream).blocking;
    give(flags, blocking ? cudaStreamDefault : cudaStreamNonBlocking);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] { Context::of(stream).streams.destroy(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call([&] { Context::of(stream).query(turn_in(stream).work_so_far()); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] { Context::of(stream).wait(turn_in(stream).work_so_far()); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void* user_data, unsigned flags) {
  return call([&] {
    require(callback != nullptr && flags == 0);
    add_host_step(stream, [=](cudaError_t status) { callback(stream, status, user_data); });
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* user_data) {
  return call([&] {
    require(function != nullptr);
    add_host_step(stream, [=](cudaError_t status) {
      if (status == cudaSuccess) function(user_data);
    });
  });
}
