#include "sw/runtime/queue.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "heddle/driver/peers.h"
#include "sw/runtime/device.hpp"
#include "sw/runtime/dispatcher.hpp"
#include "sw/runtime/error.hpp"

namespace heddle::runtime {
namespace {

std::uint64_t next_tag() {
  static std::uint64_t tag = 0;
  return ++tag;
}

heddle_region seen_from(const Device& worker, const Region& region) {
  const Device* holder = Device::holding(region.address);
  const bool is_remote = holder != nullptr && holder != &worker;
  return {is_remote ? heddle_peer_address(holder->driver(), region.address) : region.address,
          region.row_pitch, region.slice_pitch};
}

/// A card that holds neither side would take the bytes across its link twice. The source's card is
/// the better of the others, since writes are posted.
Device& worker_for(Device& own, const Region& destination, const Region& source) {
  Device* const to = Device::holding(destination.address);
  Device* const from = Device::holding(source.address);
  if (to == &own) return own;
  if (from != nullptr) return *from;
  return to != nullptr ? *to : own;
}

}  // namespace

Queue::Queue(Device& device, QueueOptions options)
    : device_(&device), backlog_(std::make_shared<Backlog>(options)) {}

Queue& Queue::immediate(Device& device) {
  static std::array<Queue*, HEDDLE_MAX_CARDS> queues{};
  Queue*& queue = queues[device.index()];
  if (queue == nullptr) queue = new Queue(device, {.immediate = true});
  return *queue;
}

std::uint32_t Queue::next_stream() {
  static std::uint32_t stream = 0;
  return ++stream;
}

CommandPtr Queue::add(Device& device, Command::Work work, WaitList after) {
  auto command = std::make_shared<Command>();
  command->device_ = &device;
  command->work_ = std::move(work);
  command->after_ = std::move(after);
  std::ranges::move(std::exchange(followed_, {}), std::back_inserter(command->after_));
  Dispatcher::instance().add(backlog_, command);
  return command;
}

CommandPtr Queue::copy(Region destination, Region source, Extent extent, WaitList after) {
  if (extent.row_bytes == 0 || extent.rows == 0 || extent.slices == 0) {
    return marker(std::move(after));
  }
  Device& worker = worker_for(device(), destination, source);
  Command::Work work{.host_destination = destination.host};
  work.submit = [&worker, destination = std::move(destination), source = std::move(source), extent,
                 stream = options().stream](unsigned ring, heddle_fence& fence) {
    const heddle_copy copy{.tag = next_tag(),
                           .destination = seen_from(worker, destination),
                           .source = seen_from(worker, source),
                           .bytes = extent.row_bytes,
                           .rows = extent.rows,
                           .slices = extent.slices,
                           .stream = stream};
    check(heddle_queue_copy(worker.driver(), ring, &copy, &fence), "queue a copy");
  };
  return add(worker, std::move(work), std::move(after));
}

CommandPtr Queue::write(Region destination, const void* source, std::uint64_t bytes,
                        WaitList after) {
  if (bytes == 0) return marker(std::move(after));
  return copy(std::move(destination), Memory::pin(source, bytes)->at(), {bytes}, std::move(after));
}

CommandPtr Queue::read(void* destination, Region source, std::uint64_t bytes, WaitList after) {
  if (bytes == 0) return marker(std::move(after));
  return copy(Memory::pin(destination, bytes)->at(), std::move(source), {bytes}, std::move(after));
}

CommandPtr Queue::fill(Region destination, std::uint64_t bytes, std::span<const std::byte> pattern,
                       WaitList after) {
  if (bytes == 0) return marker(std::move(after));
  Device& worker = worker_for(device(), destination, {});
  Command::Work work{.host_destination = destination.host};
  work.submit = [&worker, destination = std::move(destination), bytes,
                 pattern = std::vector(pattern.begin(), pattern.end())](unsigned ring,
                                                                        heddle_fence& fence) {
    const heddle_fill fill{destination.address, bytes, pattern.data(),
                           static_cast<std::uint32_t>(pattern.size())};
    check(heddle_queue_fill(worker.driver(), ring, &fill, &fence), "queue a fill");
  };
  return add(worker, std::move(work), std::move(after));
}

CommandPtr Queue::launch(const Invocation& invocation, const Grid& grid, WaitList after) {
  struct Job {
    Invocation invocation;
    heddle_launch launch;
    std::unique_ptr<RuntimeBlock::State> state;
  };
  const auto job = std::make_shared<Job>(Job{invocation, invocation.describe(grid)});
  job->launch.stream = options().stream;
  job->launch.priority = options().priority;

  Device& worker = invocation.device();
  Command::Work work{.launches = true};
  work.submit = [&worker, job](unsigned ring, heddle_fence& fence) {
    job->launch.tag = next_tag();
    if (job->state) job->launch.runtime = job->state->block->address();
    check(heddle_queue_launch(worker.driver(), ring, &job->launch, job->invocation.pack().data(),
                              &fence),
          "queue a launch");
  };
  if (const compiler::Kernel& kernel = invocation.kernel(); RuntimeBlock::needed_by(kernel)) {
    RuntimeBlock& block = worker.runtime_block();
    work.prepare = [&block, &kernel, job](unsigned ring) {
      job->state = block.prepare(job->invocation.module().contents(), kernel, ring);
      return job->state != nullptr;
    };
    work.collect = [&block, &kernel, job](bool succeeded) {
      if (job->state) block.collect(std::move(job->state), kernel, succeeded);
    };
  }
  return add(worker, std::move(work), std::move(after));
}

CommandPtr Queue::marker(WaitList after) {
  const auto submit = [driver = device().driver()](unsigned ring, heddle_fence& fence) {
    check(heddle_queue_marker(driver, ring, nullptr, &fence), "queue a marker");
  };
  return add(device(), {.submit = submit}, std::move(after));
}

CommandPtr Queue::driver_work(std::function<void(heddle_fence&)> work, WaitList after) {
  return add(device(), {.on_host = std::move(work)}, std::move(after));
}

void Queue::follow(const WaitList& commands) {
  followed_.insert(followed_.end(), commands.begin(), commands.end());
  std::erase_if(followed_, std::mem_fn(&Command::ended));
}

CommandPtr Queue::last() const {
  return backlog_->commands().empty() ? nullptr : backlog_->commands().back();
}

WaitList Queue::unfinished() const {
  WaitList commands = followed_;
  std::erase_if(commands, std::mem_fn(&Command::ended));
  if (CommandPtr command = last()) commands.push_back(std::move(command));
  return commands;
}

bool Queue::held_up() const { return backlog_->holds_commands(); }

void Queue::finish() const {
  for (const CommandPtr& command : unfinished()) command->wait();
}

CommandPtr Queue::take_failure() { return backlog_->take_failure(); }

}  // namespace heddle::runtime
