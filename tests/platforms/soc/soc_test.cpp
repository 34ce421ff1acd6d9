#include "platforms/soc/soc.hpp"

#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "tests/harness/command.hpp"
#include "tests/harness/simulation.hpp"

namespace heddle {
namespace {

using testing::HasSubstr;

struct Result {
  Soc::Ending ending;
  std::string results;  ///< the console, without its lines about time
  CounterValues counters;
};

Result run(const std::string& program, Mode mode = Mode::timed,
           const std::map<std::string, std::string>& settings = {}, unsigned cards = 1) {
  test::fresh_simulation();
  std::deque<Context> storage(cards);
  std::vector<Context*> contexts;
  for (Context& context : storage) {
    context.mode = mode;
    for (const auto& [key, value] : settings) context.config.set(key, value);
    add_standard_policies(context.policies);
    contexts.push_back(&context);
  }
  std::stringstream console;
  Soc soc("soc", contexts, ElfImage::from_file(program), {.firmware = DATA "/firmware.elf"},
          console);
  Result outcome{soc.run(), "", storage.front().counters.totals()};
  for (std::string line; std::getline(console, line);) {
    if (!line.starts_with("time:")) outcome.results += line + '\n';
  }
  return outcome;
}

TEST(Soc, HelloGivesTheSameResultsInBothModesAndAtAnyQuantum) {
  for (const Mode mode : {Mode::timed, Mode::fast}) {
    for (const char* quantum : {"0", "1000", "1000000"}) {
      const Result outcome =
          run(DATA "/soc/hello.elf", mode,
              {{"vram.mb", "64"}, {"soc.quantum_ns", quantum}, {"control.quantum_ns", quantum}});
      EXPECT_EQ(outcome.ending.status, 0) << outcome.ending.problem;
      EXPECT_EQ(outcome.results,
                "00:00.0  1234:4842  class 060000\n"
                "00:01.0  1234:4844  class 030200\n"
                "card: 4 SMs, 64 MiB of VRAM\n"
                "the squares below 4096 add up to " +
                    std::to_string(4095ULL * 4096 * 8191 / 6) + "\n");
    }
  }
}

TEST(Soc, AProgramFindsAndUsesTheCardsBehindASwitch) {
  const Result outcome = run(DATA "/soc/cards.elf", Mode::timed, {}, 2);
  EXPECT_EQ(outcome.ending.status, 0) << outcome.ending.problem;
  // The squares below n add up to (n - 1) n (2n - 1) / 6: 85,344 for 64, and 690,880 for 128.
  EXPECT_EQ(outcome.results,
            "00:00.0  1234:4842  class 060000\n"
            "00:01.0  1234:4854  class 060400\n"
            "01:00.0  1234:4855  class 060400\n"
            "02:00.0  1234:4856  class 060400\n"
            "02:01.0  1234:4856  class 060400\n"
            "03:00.0  1234:4844  class 030200\n"
            "04:00.0  1234:4844  class 030200\n"
            "card 0: its squares add up to 85344\n"
            "card 1: its squares add up to 605536\n");
  EXPECT_THAT(run(DATA "/soc/hello.elf", Mode::timed, {}, 2).results, HasSubstr("raise last_bus"));
}

TEST(Soc, TheHostWinsTheSerialJobAndTheCardTheParallelOne) {
  const Result timed = run(DATA "/soc/race.elf");
  EXPECT_EQ(timed.ending.status, 0);
  EXPECT_THAT(timed.results,
              testing::MatchesRegex("serial: .*the host core wins\nparallel: .*the card wins\n"));
  EXPECT_EQ(run(DATA "/soc/race.elf", Mode::fast).results, timed.results);
}

TEST(Soc, UartPlicAndTimerFollowTheirStandards) {
  const Result outcome = run(GUESTS "/devices.elf");
  EXPECT_EQ(outcome.ending.status, 42);
  EXPECT_EQ(outcome.results, "y\n");
}

TEST(Soc, AProgramThatCannotEndIsReported) {
  const Result sleeper = run(GUESTS "/sleeper.elf");
  EXPECT_EQ(sleeper.ending.status, 1);
  EXPECT_THAT(sleeper.ending.problem, HasSubstr("sleeps at 0x40000008"));
  EXPECT_EQ(sleeper.counters.at("soc.instructions"), 2);

  EXPECT_THAT(run(GUESTS "/wild.elf").ending.problem,
              HasSubstr("no handler at 0x40000004 (start+0x4): mcause 7, mtval 0x8"));
  EXPECT_THAT(run(GUESTS "/spinner.elf", Mode::timed, {{"soc.limit_ms", "1"}}).ending.problem,
              HasSubstr("soc.limit_ms has passed"));
}

TEST(Soc, RefusesAProgramForAnotherAddress) {
  EXPECT_THAT([] { run(DATA "/firmware.elf"); },
              testing::ThrowsMessage<ElfError>(HasSubstr("outside the core's memory, 0x40000000")));
}

TEST(SocCommand, RecordsTheProgramsLaunchAndCopies) {
  const test::Outcome outcome = test::heddle_soc({"--gpu", "rtx2060"}, DATA "/soc/hello.elf");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.text("/kernels/0/name"), "square");
  EXPECT_NEAR(outcome.number("/kernels/0/launch_ns"), 4600, 1200);
  EXPECT_EQ(outcome.count("/transfers"), 2);
  EXPECT_EQ(outcome.number("/transfers/1/bytes"), 4 * 4096);
}

TEST(SocCommand, PassesOnTheStatusAndRefusesMalformedFiles) {
  EXPECT_EQ(test::heddle_soc({}, GUESTS "/devices.elf").status, 42);
  const test::Scratch folder;
  const std::string text = folder.write("not firmware.elf", "int main() {}");
  for (const test::Outcome& outcome :
       {test::heddle_soc({}, text),
        test::heddle_soc({"--firmware", text}, GUESTS "/devices.elf")}) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("not firmware.elf: it is not an ELF file"));
  }
}

}  // namespace
}  // namespace heddle
