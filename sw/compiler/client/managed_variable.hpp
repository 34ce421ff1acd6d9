#pragma once

#include <cstdint>
#include <string_view>

namespace heddle::compiler {

/// In a module's image, for each `__managed__` variable. Its symbol is the variable's, behind
/// managed_variable_prefix.
struct ManagedVariable {
  std::uint64_t address;  ///< for the runtime to fill in
  std::uint64_t initial;  ///< where the image has its first value; 0 if that is all zeros
  std::uint64_t bytes;
  std::uint64_t alignment;
};

constexpr std::string_view managed_variable_prefix = "__heddle_managed.";

}  // namespace heddle::compiler
