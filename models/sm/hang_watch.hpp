#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/sm/warp.hpp"

namespace heddle {

/// Looks for proof that an SM's warps will never end. While memory stands still, a warp that comes
/// back to an earlier state must go round for ever; Brent's method finds that with one saved state.
class HangWatch {
 public:
  explicit HangWatch(unsigned warp_slots) : warp_slots_(warp_slots) {}

  void start(std::span<const WorkGroup> groups);
  /// Something happened that a repeating program could not do.
  void saw_progress() { watching_ = false; }
  bool watching() const { return watching_; }

  /// The lanes in `ran` have just branched or jumped.
  void saw_jump(const Warp& warp, isa::LaneMask ran);

  /// All warps must repeat themselves, but only those of `launch` are described.
  std::optional<Fault> evidence(std::span<const WorkGroup> groups, const Launch& launch) const;

 private:
  struct Record {
    std::vector<std::uint64_t> registers;
    std::vector<Path> paths;
    std::size_t telltale = 0;  ///< the register value that differed last time
    std::uint64_t jumps = 0;
    isa::LaneMask ran = 0;
    unsigned barriers_passed = 0;
    bool repeated = false;
  };

  static bool is_back(const Warp& warp, Record& record);

  unsigned warp_slots_;
  bool watching_ = false;
  std::vector<Record> records_;  ///< by warp slot
};

/// Adds where each path of `warp` stands to a report of a hang, unless that is long enough already.
/// `spinning` are the lanes that still run.
void describe_paths(const Warp& warp, isa::LaneMask spinning, Fault& fault);

}  // namespace heddle
