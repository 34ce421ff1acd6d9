#include "models/sampling/kriging.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

namespace heddle::sampling {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

/// For values along a line, of which each has an error of its own.
std::vector<double> weights_at(double unknown, const std::vector<double>& places, double power,
                               double own_variance = 0) {
  Kriging kriging{.count = places.size()};
  for (std::size_t row = 0; row < places.size(); ++row) {
    kriging.to_unknown[row] = std::pow(std::abs(places[row] - unknown), power) + own_variance;
    for (std::size_t column = 0; column < row; ++column) {
      kriging.between[row][column] =
          std::pow(std::abs(places[row] - places[column]), power) + 2 * own_variance;
    }
  }
  const Kriging::Row weights = kriging.weights();
  return {weights.begin(), weights.begin() + places.size()};
}

TEST(Kriging, OfARandomWalkGoesByItsTwoNeighboursAlone) {
  EXPECT_THAT(weights_at(2, {9, 1, 0, 5}, 1), Pointwise(DoubleNear(1e-12), {0.0, 0.75, 0.0, 0.25}));
  EXPECT_THAT(weights_at(12, {1, 9, 5}, 1), Pointwise(DoubleNear(1e-12), {0.0, 1.0, 0.0}));
}

TEST(Kriging, OfNoiseIsTheMean) {
  EXPECT_THAT(weights_at(0, {0, 0, 0, 0}, 1, 1), testing::Each(DoubleNear(0.25, 1e-12)));
}

TEST(Kriging, OfANoisyLineIsLeastSquares) {
  EXPECT_THAT(weights_at(3, {0, 1, 2}, 2, 1e-7),
              Pointwise(DoubleNear(1e-5), {-2.0 / 3, 1.0 / 3, 4.0 / 3}));
}

}  // namespace
}  // namespace heddle::sampling
