#pragma once

#include <cstdint>

#include "heddle/compiler/module.hpp"
#include "heddle/device/runtime.h"

namespace heddle::runtime {

/// The VRAM to set aside for the launches that one launch's kernels may have pending.
std::uint64_t launch_pool_bytes(std::uint32_t pending, std::uint64_t vram_bytes,
                                std::uint64_t free_bytes);
/// Lays an empty pool out over such a buffer, with records that suit any kernel of `module`.
heddle_launch_pool launch_pool_in(std::uint64_t address, std::uint64_t bytes,
                                  const compiler::Module& module);

}  // namespace heddle::runtime
