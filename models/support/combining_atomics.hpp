#pragma once

#include <vector>

#include "heddle/support/kernel_code.hpp"

namespace heddle {

/// For each word of `code`, whether an atomic starts there that nvcc would carry out once for a
/// whole warp: an integer one, other than a swap, whose address is not computed from anything that
/// tells lanes apart. A histogram's bins are, so they stay apart even where all lanes choose one.
std::vector<bool> find_combining_atomics(const KernelCode& code);

}  // namespace heddle
