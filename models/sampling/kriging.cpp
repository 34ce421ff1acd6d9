#include "models/sampling/kriging.hpp"

namespace heddle::sampling {

/// Taking the first value off all others leaves a plain regression, whose matrix needs no pivoting.
Kriging::Row Kriging::weights() const {
  std::array<Row, most_known> covariance{};
  Row weights{1};
  for (std::size_t row = 1; row < count; ++row) {
    weights[row] = (between[row][0] + to_unknown[0] - to_unknown[row]) / 2;
    for (std::size_t column = 1; column <= row; ++column) {
      covariance[row][column] = covariance[column][row] =
          (between[row][0] + between[column][0] - between[row][column]) / 2;
    }
  }
  for (std::size_t pivot = 1; pivot < count; ++pivot) {
    for (std::size_t row = 1; row < count; ++row) {
      if (row == pivot) continue;
      const double factor = covariance[row][pivot] / covariance[pivot][pivot];
      for (std::size_t column = pivot; column < count; ++column) {
        covariance[row][column] -= factor * covariance[pivot][column];
      }
      weights[row] -= factor * weights[pivot];
    }
  }
  for (std::size_t row = 1; row < count; ++row) weights[0] -= weights[row] /= covariance[row][row];
  return weights;
}

}  // namespace heddle::sampling
