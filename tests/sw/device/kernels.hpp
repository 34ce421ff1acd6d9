#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "sw/runtime/device.hpp"
#include "sw/runtime/lock.hpp"
#include "sw/runtime/queue.hpp"

/// A program on the simulated card, whose kernels take only buffers.
class Kernels {
 public:
  explicit Kernels(const std::string& source, const std::string& options = "",
                   const std::vector<std::string>& settings = {}) {
    const auto result = heddle::compiler::compile(
        {.inputs = {{"test.cl", source}}, .options = options, .settings = settings});
    if (result.binary.empty()) throw std::runtime_error(result.log);
    module_ = std::make_shared<heddle::runtime::Module>(queue_.device(), result.binary);
  }

  /// Runs `threads` threads in groups of at most 64, and reads every buffer back.
  template <class... Elements>
  void run(const std::string& name, std::size_t threads, std::vector<Elements>&... buffers) {
    using namespace heddle::runtime;
    Invocation invocation(module_, *module_->contents().find_kernel(name));
    std::vector<Region> regions;
    const auto upload = [&](const auto& buffer) {
      const std::size_t bytes = buffer.size() * sizeof buffer[0];
      regions.push_back(Memory::allocate(queue_.device(), bytes)->at());
      queue_.write(regions.back(), buffer.data(), bytes);
      invocation.set_pointer(regions.size() - 1, regions.back());
    };
    (upload(buffers), ...);
    const std::size_t group = std::min<std::size_t>(threads, 64);
    queue_.launch(invocation,
                  {.group_count = {threads / group, 1, 1}, .group_size = {group, 1, 1}});
    auto region = regions.begin();
    (queue_.read(buffers.data(), *region++, buffers.size() * sizeof buffers[0]), ...);
    queue_.finish();
    EXPECT_EQ(queue_.take_failure(), nullptr) << name;
  }

 private:
  heddle::runtime::Lock lock_;
  heddle::runtime::Queue queue_{heddle::runtime::Device::at(0)};
  std::shared_ptr<heddle::runtime::Module> module_;
};
