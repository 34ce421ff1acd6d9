// A program's `__managed__` variables. `code` is the handle of its registered device code.
#pragma once

#include <memory>
#include <string>

#include "sw/runtime/module.hpp"

namespace heddle::cuda {

/// Tells a module that has just been loaded where its variables are. The first card to load the
/// code allocates and initialises them. The result is `module`, and keeps them alive too.
std::shared_ptr<const runtime::Module> place_managed_variables(
    const void* code, runtime::Device& device,
    const std::shared_ptr<const runtime::Module>& module);

/// Null if there is none, or no card has loaded the code yet.
void* find_managed_variable(const void* code, const std::string& symbol);

void forget_managed_variables(const void* code);

}  // namespace heddle::cuda
