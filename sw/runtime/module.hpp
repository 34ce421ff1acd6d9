#pragma once

#include <string_view>

#include "heddle/compiler/module.hpp"
#include "heddle/driver/driver.h"

namespace heddle::runtime {

class Device;

/// An executable in a card's VRAM.
class Module {
 public:
  /// Uploads `elf`, or throws Error.
  Module(Device& device, std::string_view elf);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  Device& device() const { return device_; }
  const compiler::Module& contents() const { return contents_; }
  const heddle_module& placement() const { return placement_; }

 private:
  Device& device_;
  compiler::Module contents_;
  heddle_module placement_{};
};

}  // namespace heddle::runtime
