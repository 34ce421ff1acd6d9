#include "sw/runtime/launch_pool.hpp"

#include <algorithm>

namespace heddle::runtime {
namespace {

constexpr std::uint64_t bookkeeping_bytes = HEDDLE_LAUNCH_LINK_BYTES + sizeof(std::uint32_t);
constexpr std::uint32_t largest_record = sizeof(heddle_nested_launch) + HEDDLE_MAX_ARGUMENT_BYTES;

}  // namespace

/// As in CUDA 11, the pending count is a reservation, and further launches go to a second pool.
std::uint64_t launch_pool_bytes(std::uint32_t pending, std::uint64_t vram_bytes,
                                std::uint64_t free_bytes) {
  constexpr std::uint64_t vram_per_spare_byte = 16;
  constexpr std::uint64_t each = largest_record + bookkeeping_bytes;
  constexpr std::uint64_t least = 2 * HEDDLE_LAUNCH_BATCH * each;
  constexpr std::uint64_t most = 1 << 30;
  return std::clamp(pending * each + vram_bytes / vram_per_spare_byte, least,
                    std::clamp(free_bytes / 2, least, most));
}

heddle_launch_pool launch_pool_in(std::uint64_t address, std::uint64_t bytes,
                                  const compiler::Module& module) {
  const compiler::Kernel& widest =
      *std::ranges::max_element(module.kernels(), {}, &compiler::Kernel::argument_bytes);
  const bool is_format_1 = widest.format == 1;
  const std::uint32_t record_bytes =
      is_format_1 ? largest_record
                  : sizeof(heddle_nested_launch) + (widest.argument_bytes + 7) / 8 * 8;
  const std::uint64_t fitting = bytes / (record_bytes + bookkeeping_bytes);
  const std::uint32_t capacity = fitting - fitting % HEDDLE_LAUNCH_BATCH;
  const std::uint64_t spares = address + std::uint64_t{capacity} * HEDDLE_LAUNCH_LINK_BYTES;
  return {.records = spares + capacity * sizeof(std::uint32_t),
          .capacity = capacity,
          .max_depth = HEDDLE_MAX_LAUNCH_DEPTH,
          .spares = is_format_1 ? 0 : spares,
          .links = address,
          .record_bytes = record_bytes};
}

}  // namespace heddle::runtime
