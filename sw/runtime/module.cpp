#include "sw/runtime/module.hpp"

#include <span>

#include "sw/runtime/device.hpp"
#include "sw/runtime/error.hpp"
#include "sw/runtime/platform.hpp"

namespace heddle::runtime {
namespace {

compiler::Module parse(std::string_view elf) {
  try {
    return compiler::Module(elf);
  } catch (const std::runtime_error& error) {
    throw Error(Error::Kind::bad_module, error.what());
  }
}

}  // namespace

Module::Module(Device& device, std::string_view elf) : device_(device), contents_(parse(elf)) {
  if (contents_.image_bytes() == 0) return;  // A program need not have a kernel.
  check(heddle_load_module(device_.driver(), elf.data(), elf.size(), &placement_), "load a module");
  process_platform().name_module(placement_.base, std::as_bytes(std::span(elf)));
}

Module::~Module() {
  if (placement_.base != 0) heddle_unload_module(device_.driver(), &placement_);
}

}  // namespace heddle::runtime
