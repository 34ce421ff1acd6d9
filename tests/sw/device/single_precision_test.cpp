// The functions that sw/device has for floats, against the host's doubles. They serve CUDA too, so
// they must keep to its guide's bounds, which are tighter than OpenCL's.
#include <fmt/core.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>

#include "tests/harness/command.hpp"
#include "tests/sw/device/kernels.hpp"

namespace heddle::test {
namespace {

struct Operands {
  std::vector<float> xs, ys;

  void add(double x, double y = 0) {
    xs.push_back(x);
    ys.push_back(y);
  }
};

struct Bound {
  std::string call;
  int ulps;
  double (*exact)(double x, double y);
  double reach = 0;  ///< the sizes of x up to this hold all the changes of method
};

double sine_of_half_turns(double x) {
  const double turn = std::remainder(x, 2);
  return turn == std::rint(turn) ? std::copysign(0, x)
                                 : sinl(turn * std::numbers::pi_v<long double>);
}

double cosine_of_half_turns(double x) {
  return std::sin((0.5 - std::abs(std::remainder(x, 2))) * std::numbers::pi);
}

// clang-format off
#define OF_X(name, ulps, reach) {#name "(x)", ulps, [](double x, double) { return name(x); }, reach}
#define OF_X_Y(name, ulps) Bound{#name "(x, y)", ulps, [](double x, double y) { return name(x, y); }}
const Bound bounds[] = {
    OF_X(exp, 2, 105),  OF_X(exp2, 2, 151), OF_X(exp10, 2, 46), OF_X(expm1, 1, 90),
    OF_X(log, 1, 4),    OF_X(log2, 1, 4),   OF_X(log10, 2, 4),  OF_X(log1p, 1, 4),
    OF_X(sin, 2, 1e5),  OF_X(cos, 2, 1e5),  OF_X(tan, 4, 1e5),  OF_X(cbrt, 1, 8),
    OF_X(asin, 2, 1),   OF_X(acos, 2, 1),   OF_X(atan, 2, 4),
    OF_X(sinh, 3, 90),  OF_X(cosh, 2, 90),  OF_X(tanh, 2, 10),
    OF_X(asinh, 3, 4),  OF_X(acosh, 4, 4),  OF_X(atanh, 3, 1),
    OF_X(erf, 2, 5),    OF_X(erfc, 4, 11),
    {"sinpi(x)", 1, [](double x, double) { return sine_of_half_turns(x); }, 3e7},
    {"cospi(x)", 1, [](double x, double) { return cosine_of_half_turns(x); }, 3e7}};
// clang-format on

/// Zeros, subnormals, infinities, and the places where floats stop having halves and odd numbers.
Operands all_pairs_of_edges() {
  std::vector<float> edges;
  for (const float size :
       {0.0f, FLT_TRUE_MIN, FLT_MIN / 3, FLT_MIN, 0.5f, 1 - 0x1p-24f, 1.0f, 1 + 0x1p-23f, 2.0f,
        3.0f, 0x1p23f - 0.5f, 0x1p24f - 1, 0x1p31f, FLT_MAX, INFINITY, NAN}) {
    edges.insert(edges.end(), {size, -size});
  }
  Operands operands;
  for (const float x : edges) {
    for (const float y : edges) operands.add(x, y);
  }
  return operands;
}

/// As CUDA's guide counts: how many floats lie from the correctly rounded result to this one.
double floats_between(float got, float wanted) {
  if (std::isnan(got) && std::isnan(wanted)) return 0;
  if (std::signbit(got) != std::signbit(wanted)) return INFINITY;
  if (!std::isfinite(got) || !std::isfinite(wanted)) return got == wanted ? 0 : INFINITY;
  return std::abs(std::bit_cast<int>(got) - std::bit_cast<int>(wanted));
}

class SinglePrecision : public testing::Test {
 protected:
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  float any_float() { return std::bit_cast<float>(static_cast<std::uint32_t>(random_())); }

  static void expect_within(const Bound& bound, Operands operands) {
    while (operands.xs.size() % 64 != 0) operands.add(1, 1);
    auto& [xs, ys] = operands;
    std::vector<float> results(xs.size());
    Kernels(fmt::format(R"(
      kernel void apply(global float* xs, global float* ys, global float* results) {{
        const size_t i = get_global_id(0);
        const float x = xs[i], y = ys[i];
        results[i] = {};
      }})",
                        bound.call))
        .run("apply", xs.size(), xs, ys, results);
    for (std::size_t i = 0; i < xs.size(); ++i) {
      ASSERT_LE(floats_between(results[i], bound.exact(xs[i], ys[i])), bound.ulps)
          << fmt::format("{} gives {} for x = {}, y = {}", bound.call, results[i], xs[i], ys[i]);
    }
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(SinglePrecision, FunctionsOfOneNumberKeepToTheirBounds) {
  for (const Bound& bound : bounds) {
    Operands operands = all_pairs_of_edges();
    for (int i = 0; i < 1024; ++i) {
      operands.add(any_float());
      operands.add(between(-2, 2));
      operands.add(between(-bound.reach, bound.reach));
    }
    expect_within(bound, operands);
  }
}

TEST_F(SinglePrecision, FunctionsOfTwoKeepToTheirBounds) {
  Operands operands = all_pairs_of_edges();
  for (int i = 0; i < 2048; ++i) {
    const float x = any_float();
    operands.add(x, any_float());
    operands.add(x, x * between(-2, 2));
    operands.add(x, x * std::exp2(between(-26, 0)));
  }
  for (const Bound& bound : {OF_X_Y(atan2, 3), OF_X_Y(hypot, 3), OF_X_Y(fmod, 0)}) {
    expect_within(bound, operands);
  }
}

// A large power of a number near 1 magnifies the error of its logarithm the most.
TEST_F(SinglePrecision, PowersKeepToTheirBoundFromUnderflowToOverflow) {
  Operands operands = all_pairs_of_edges();
  for (int i = 0; i < 2048; ++i) {
    for (const double x : {between(0.6, 1.5), std::exp2(between(-149, 128))}) {
      const double y = between(-151, 129) / std::log2(x);
      operands.add(x, y);
      operands.add(-x, std::rint(y));
    }
  }
  expect_within(OF_X_Y(pow, 4), operands);
}

TEST_F(SinglePrecision, SmallWholePowersAreExact) {
  Operands operands;
  for (int x = 2; x < 500; ++x) {
    for (int y = 1; std::pow(x, y) < 0x1p24; ++y) operands.add(x, y);
  }
  expect_within(OF_X_Y(pow, 0), operands);
}

TEST_F(SinglePrecision, TangentsKeepTheirDigitsNextToZerosAndPoles) {
  Operands operands;
  for (int quarters = 1; quarters < 24000; ++quarters)
    operands.add(quarters * std::numbers::pi / 2);
  expect_within(OF_X(tan, 4, 0), operands);
}

// Too few would make a kernel faster than on a real card, as too many would make it slower.
TEST(CallsOfMathematics, ExecuteAboutAsManyInstructionsAsNvccs) {
  const Outcome run = heddle_run({"--mode", "fast"}, {built("tests/bin/cuda_call_lengths")});
  const auto executed = [&](int kernel) {
    return run.number(fmt::format("/kernels/{}/counters/sm.warp_instructions", kernel));
  };
  const std::pair<const char*, int> nvcc[] = {
      {"expf", 10}, {"logf", 28}, {"sinf", 30}, {"powf", 92}, {"tanhf", 17}};
  for (int kernel = 0; const auto& [name, count] : nvcc) {
    const double length = executed(++kernel) - executed(0);
    EXPECT_LE(length, count * 1.5) << name;
    EXPECT_GE(length, count / 1.5) << name;
  }
}

}  // namespace
}  // namespace heddle::test
