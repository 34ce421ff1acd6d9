#include <gmock/gmock.h>

#include <fstream>
#include <set>

#include "tests/harness/command.hpp"

namespace heddle::test {
namespace {

std::vector<Words> all_examples() {
  std::vector<Words> examples;
  std::ifstream list(built("benchmarks/cuda.txt"));
  for (std::string name, group, size; list >> name >> group >> size;)
    examples.push_back({name, size});
  return examples;
}

class Examples : public testing::TestWithParam<Words> {};

TEST_P(Examples, PassUnderEveryMechanismInBothModes) {
  const std::string& name = GetParam()[0];
  for (const std::string mechanism : {"independent", "priority", "stack", "minpc"}) {
    for (const std::string mode : {"timed", "fast"}) {
      const Outcome run = heddle_run({"--set", "sm.divergence=" + mechanism, "--mode", mode},
                                     {built("benchmarks/" + name), GetParam()[1]});
      EXPECT_EQ(run.out, name + " on Heddle small: passed\n") << mechanism << " " << mode;
      EXPECT_EQ(run.status, 0) << run.err;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cuda, Examples, testing::ValuesIn(all_examples()),
                         [](const auto& example) { return example.param[0]; });

TEST(Stencil, GivesOneAnswerOnAnyNumberOfCardsAndSendsOnlyItsEdges) {
  constexpr int size = 50, steps = 8;
  std::set<std::string> answers;
  for (const auto& [cards, mode] : {std::pair{1, "fast"}, {2, "fast"}, {4, "fast"}, {4, "timed"}}) {
    const Outcome run =
        heddle_run({"--set", "system.cards=" + std::to_string(cards), "--mode", mode},
                   {built("benchmarks/cuda_stencil"), std::to_string(size)});
    ASSERT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_THAT(run.out, testing::StartsWith("cards " + std::to_string(cards)));
    answers.insert(run.out.substr(run.out.find("heat")));
    if (cards == 1) continue;
    EXPECT_EQ(run.number("/counters/switch.peer_bytes_written"),
              steps * 2 * (cards - 1) * size * 4);
  }
  EXPECT_EQ(answers.size(), 1);
}

TEST(Stencil, UsesTheCardsThatAreVisible) {
  const auto run_on = [](const std::string& visible) {
    return heddle_run(
        {"--set", "system.cards=4", "--mode", "fast"},
        {"env", "CUDA_VISIBLE_DEVICES=" + visible, built("benchmarks/cuda_stencil"), "8"});
  };
  const Outcome two = run_on("3,1,7,0");
  ASSERT_EQ(two.status, 0) << two.err;
  std::set<double> cards;
  for (size_t index = 0; index < two.count("/kernels"); ++index) {
    cards.insert(two.number("/kernels/" + std::to_string(index) + "/card"));
  }
  EXPECT_THAT(cards, testing::ElementsAre(1, 3));
  EXPECT_EQ(two.number("/transfers/0/card"), 3) << "device 0 gets its band first";
  EXPECT_THAT(run_on("").err, testing::HasSubstr("no CUDA-capable device"));
}

TEST(RayTracer, WritesAPictureWithTheRedSphereOnTheLeft) {
  const Scratch scratch;
  heddle_run({"--mode", "fast"}, {built("benchmarks/ray_tracer"), "32", scratch.path("p.ppm")});
  const std::string header = "P6\n32 32\n255\n", picture = scratch.read("p.ppm");
  ASSERT_EQ(picture.size(), header.size() + 32 * 32 * 3);
  EXPECT_TRUE(picture.starts_with(header));
  // Its centre lies 1.7 to the left of the eye, 1.05 below it and 6 ahead.
  const int x = 32 * (0.5 - 1.7 / 6), y = 32 * (0.35 + 1.05 / 6);
  const auto* pixel =
      reinterpret_cast<const std::uint8_t*>(&picture[header.size() + 3 * (32 * y + x)]);
  EXPECT_GT(pixel[0], 3 * pixel[1]);
}

}  // namespace
}  // namespace heddle::test
