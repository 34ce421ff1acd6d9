#pragma once

#include <array>
#include <cstddef>

namespace heddle::sampling {

/// Ordinary kriging: the weights of some known values that best predict an unknown one. They add up
/// to 1, and go below 0 where they carry on a trend.
struct Kriging {
  static constexpr std::size_t most_known = 8;
  using Row = std::array<double, most_known>;

  std::size_t count = 0;
  // The variances of differences. Those between known values must be above 0.
  std::array<Row, most_known> between{};  ///< below the diagonal
  Row to_unknown{};

  Row weights() const;
};

}  // namespace heddle::sampling
