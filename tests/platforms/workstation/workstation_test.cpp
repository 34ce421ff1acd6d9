#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <sstream>
#include <thread>

#include "platforms/workstation/host_memory.hpp"
#include "tests/harness/command.hpp"
#include "tests/sockets/atomics.hpp"
#include "tests/sockets/sockets.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

std::string awkward_program() { return built("tests/bin/awkward_program"); }
Outcome play(const std::string& scene) { return Process({awkward_program(), scene}).wait(); }

/// How often the one-bit line whose name ends in `name` rises in a VCD file.
unsigned rises(const std::string& waveform, const std::string& name) {
  std::istringstream lines(waveform);
  std::string rise;
  unsigned count = 0;
  for (std::string line; std::getline(lines, line);) {
    std::string keyword, type, width, code, reference;
    std::istringstream(line) >> keyword >> type >> width >> code >> reference;
    if (keyword == "$var" && reference == name) rise = "1" + code;
    if (!rise.empty() && line == rise) ++count;
  }
  return count;
}

TEST(HostMemory, ShowsTheCardWhatIsPinnedAndNoMore) {
  Config config;
  HostMemory memory("memory", config);
  Initiator card("card");
  card.socket.bind(memory.socket);
  run_script([&] {
    std::array<unsigned char, 8> data{1, 2, 3, 4, 5, 6, 7, 8};
    const std::uint64_t first = memory.map(&data[1], 6);
    const std::uint64_t second = memory.map(data.data(), 8);
    EXPECT_EQ(first, HostMemory::first_address);
    EXPECT_EQ(second, first + 2 * 4096);

    EXPECT_EQ(card.read(first + 2), 0x07060504);
    EXPECT_NEAR(now_ns(), 90, 0.001);
    card.write(first + 4, 0);
    EXPECT_EQ(card.status, tlm::TLM_ADDRESS_ERROR_RESPONSE);
    card.byte_enables = {0, 0xFF, 0, 0};
    card.write(first + 4, 0);
    EXPECT_THAT(data, testing::ElementsAre(1, 2, 3, 4, 5, 6, 0, 8));

    tlm::tlm_dmi dmi;
    ASSERT_TRUE(card.direct(first + 5, dmi));
    EXPECT_EQ(dmi.get_dmi_ptr(), &data[1]);
    EXPECT_EQ(dmi.get_end_address(), first + 5);
    memory.unmap(first);
    EXPECT_EQ(card.invalidated.at(0).first, first);
    EXPECT_FALSE(card.direct(first, dmi));
    EXPECT_GT(memory.map(data.data(), 1), second);
  });
}

TEST(HostMemory, CarriesOutAtomicOpsWhileAThreadOfTheProgramRaces) {
  Config config;
  HostMemory memory("memory", config);
  Initiator card("card");
  card.socket.bind(memory.socket);
  std::atomic<std::uint64_t> sum = 0;
  std::uint64_t by_thread = 0;
  constexpr unsigned by_card = 20'000;
  {
    const std::jthread thread([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++by_thread) ++sum;
    });
    run_script([&] {
      const std::uint64_t address = memory.map(&sum, sizeof sum);
      for (unsigned round = 0; round < by_card; ++round) {
        ASSERT_TRUE(send_atomic(card, address, 8, AtomicOp::Kind::fetch_add, 1));
      }
      EXPECT_FALSE(send_atomic(card, address + 8, 4, AtomicOp::Kind::swap, 1));
      EXPECT_EQ(card.status, tlm::TLM_ADDRESS_ERROR_RESPONSE);
    });
  }
  EXPECT_EQ(sum, by_thread + by_card);
}

TEST(HostMemory, ReusesAddressesOnlyWhenItMust) {
  Config config;
  HostMemory memory("memory", config);
  Initiator card("card");
  card.socket.bind(memory.socket);
  run_script([&] {
    char untouched = 0;
    const std::uint64_t third = (HostMemory::end_address - HostMemory::first_address) / 3;
    const std::uint64_t first = memory.map(&untouched, third);
    EXPECT_GT(memory.map(&untouched, third), first + third);
    EXPECT_EQ(memory.map(&untouched, third), 0);
    memory.unmap(first);
    EXPECT_EQ(memory.map(&untouched, third), first);
  });
}

TEST(Workstation, RunsWithNoCommandAroundItAndKeepsOffStandardOutput) {
  const Outcome run = play("");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, testing::MatchesRegex("main: 42 at [0-9]+ ns\n"));
}

TEST(Workstation, AndTheProgramKeepTheirOwnRoundingModes) {
  const Outcome run = play("round-up");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, play("").err);
}

TEST(Workstation, StillWorksAfterItsExitHandler) {
  const Outcome run = heddle_run({}, {awkward_program(), "late"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("after the exit handlers: 42"));
}

TEST(Workstation, AForkedChildMayExitButNotUseTheDevice) {
  const Outcome run = play("fork");
  EXPECT_THAT(run.err, HasSubstr("child's status: 0\n"
                                 "heddle: a child of fork() cannot use its parent's device\n"
                                 "child's status: 2\n"
                                 "parent: 42"));
}

TEST(Workstation, HandsOverOnceForACommandAndItsWait) {
  EXPECT_LT(std::stol(play("markers").out), 1100);
}

TEST(Workstation, ALargeOpenClCopyRunsAtTheRateOfRealCards) {
  const Outcome run = heddle_run({}, {built("benchmarks/vecadd")});
  ASSERT_GE(run.count("/transfers"), 3);
  for (std::size_t index = 0; index < run.count("/transfers"); ++index) {
    const std::string transfer = "/transfers/" + std::to_string(index);
    EXPECT_NEAR(run.number(transfer + "/bytes") / run.number(transfer + "/ns"), 12.6, 0.6);
  }
}

TEST(Workstation, TheWaveformShowsDoorbellsInterruptsAndBusyLines) {
  const Scratch scratch;
  const Outcome run =
      heddle_run({"--vcd", scratch.path("waves")}, {built("benchmarks/vecadd"), "1000"});
  ASSERT_EQ(run.status, 0) << run.err;
  const std::string waveform = scratch.read("waves");
  EXPECT_EQ(rises(waveform, "dispatch_busy"), 1);
  EXPECT_GE(rises(waveform, "copy_busy"), 3);
  EXPECT_GE(rises(waveform, "doorbell"), 3);
  EXPECT_GE(rises(waveform, "interrupt"), 3);
}

TEST(Workstation, CtrlCLeavesAWholeWaveform) {
  for (const char* scene : {"busy", "asleep"}) {
    const Scratch scratch;
    Process process({built("bin/heddle"), "run", "--vcd", scratch.path("waves"), "--",
                     awkward_program(), scene});
    while (process.err_so_far().empty()) usleep(1000);
    process.signal(SIGINT);
    EXPECT_EQ(process.wait().status, 128 + SIGINT);
    EXPECT_GE(rises(scratch.read("waves"), "interrupt"), 3) << scene;
  }
}

}  // namespace
}  // namespace heddle::test
