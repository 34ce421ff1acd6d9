// The times of accesses through the switch, against closed forms.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "models/pcie/shared_wire.hpp"
#include "tests/models/pcie/switch_bench.hpp"

namespace heddle::test {
namespace {

/// On gen 3 x16 a lane carries 984.6 MB/s, of which 16 in 168 and 4 in 1538 symbols are overhead.
constexpr double byte_ns = 1e3 / (16 * 984.6 * (1 - 16.0 / 168 - 4.0 / 1538));
constexpr double link_ns = 450;
constexpr double switch_ns = 100;

constexpr unsigned burst_bytes = 4096;
constexpr unsigned bursts = 1024;
constexpr unsigned bursts_at_once = 16;
/// A stream alone, as packets of 256 bytes with 24 more in a write and 20 in a completion.
constexpr double write_ns = bursts * 16 * 280 * byte_ns;
constexpr double read_ns = bursts * 16 * 276 * byte_ns;
constexpr double read_requests_ns = bursts * 8 * 24 * byte_ns;

/// What a copy engine does: 4 MiB in bursts, several at a time.
struct Stream {
  unsigned card;
  tlm::tlm_command command;
  std::uint64_t address;
};
Stream writing(unsigned card, std::uint64_t address = 0) {
  return {card, tlm::TLM_WRITE_COMMAND, address};
}
Stream reading(unsigned card, std::uint64_t address = 0) {
  return {card, tlm::TLM_READ_COMMAND, address};
}

/// Runs the streams side by side, and returns when each ended.
std::vector<double> race(SwitchBench& bench, const std::vector<Stream>& streams) {
  std::vector<double> ends(streams.size());
  const auto carry = [&](unsigned index) {
    std::vector<unsigned char> data(burst_bytes);
    const auto [card, command, address] = streams[index];
    for (unsigned burst = 0; burst < bursts / bursts_at_once; ++burst) {
      bench.cards[card].engine.access(command, address, data.data(), burst_bytes);
    }
    ends[index] = now_ns();
  };
  run_script([&] {
    bench.set_up();
    for (unsigned thread = 0; thread < bursts_at_once * streams.size(); ++thread) {
      sc_core::sc_spawn([&carry, index = thread % streams.size()] { carry(index); });
    }
  });
  return ends;
}

void expect_all_near(const std::vector<double>& ends, double expected, double share = 0.02) {
  for (const double end : ends) EXPECT_NEAR(end / expected, 1, share);
}

TEST(SwitchTiming, AFreeWayAddsOnlyTheLatency) {
  SwitchBench bench(2);
  run_script([&] {
    bench.set_up();
    Initiator& engine = bench.cards[0].engine;
    std::vector<unsigned char> data(burst_bytes);
    const auto time_of = [&](tlm::tlm_command command, std::uint64_t address) {
      sc_core::wait(10, sc_core::SC_US);
      const double start = now_ns();
      engine.access(command, address, data.data(), burst_bytes);
      return std::pair(start, now_ns() - start);
    };
    const double sending = 16 * 280 * byte_ns;
    const double answering = 16 * 276 * byte_ns;
    const double asking = 24 * byte_ns;

    const auto [to_host, posted] = time_of(tlm::TLM_WRITE_COMMAND, 0);
    EXPECT_NEAR(posted, sending, 0.1);
    EXPECT_NEAR(bench.host_memory.last_arrival.to_seconds() * 1e9 - to_host,
                sending + link_ns + switch_ns, 0.1);
    const double to_peer = time_of(tlm::TLM_WRITE_COMMAND, vram_of(1)).first;
    EXPECT_NEAR(bench.cards[1].vram.last_arrival.to_seconds() * 1e9 - to_peer,
                sending + 2 * link_ns + switch_ns, 0.1);

    EXPECT_NEAR(time_of(tlm::TLM_READ_COMMAND, 0).second,
                asking + answering + 2 * (link_ns + switch_ns), 0.1);
    EXPECT_NEAR(time_of(tlm::TLM_READ_COMMAND, vram_of(1)).second,
                2 * asking + answering + 2 * (2 * link_ns + switch_ns), 0.1);
  });
}

TEST(SwitchTiming, DownloadsShareTheUpstreamLink) {
  SwitchBench bench(4);
  expect_all_near(race(bench, {writing(0), writing(1), writing(2), writing(3)}), 4 * write_ns);
  for (unsigned card = 0; card < 4; ++card) {
    EXPECT_EQ(bench.count(card, "switch.bytes_to_host"), bursts * burst_bytes);
    EXPECT_NEAR(bench.count(card, "switch.busy_ns_to_host") / write_ns, 1, 1e-4);
    EXPECT_NEAR(bench.count(card, "pcie.busy_ns_to_host") / write_ns, 1, 1e-4);
    EXPECT_EQ(bench.count(card, "switch.busy_ns_from_host"), 0);
    // Little's law: each of its bursts is on its way for all of the time, and sent in a 64th of it.
    EXPECT_NEAR(bench.count(card, "switch.wait_ns_to_host") / (63 * write_ns), 1, 0.03);
  }
}

TEST(SwitchTiming, UploadsShareTheUpstreamLink) {
  SwitchBench bench(3);
  expect_all_near(race(bench, {reading(0), reading(1), reading(2)}), 3 * read_ns);
  EXPECT_EQ(bench.count(1, "switch.bytes_from_host"), bursts * burst_bytes);
  EXPECT_NEAR(bench.count(1, "switch.busy_ns_from_host") / read_ns, 1, 1e-4);
  EXPECT_NEAR(bench.count(1, "pcie.busy_ns_to_device") / read_ns, 1, 1e-4);
  EXPECT_NEAR(bench.count(1, "switch.busy_ns_to_host") / read_requests_ns, 1, 1e-3);
  // A burst's round is 48 bursts long, less its own time and the way there and back.
  const double waiting = 47 * read_ns - bursts * 2 * (link_ns + switch_ns);
  EXPECT_NEAR(bench.count(1, "switch.wait_ns_from_host") / waiting, 1, 0.03);
}

TEST(SwitchTiming, ANarrowUpstreamLinkHoldsOneCardBack) {
  SwitchBench bench(2, {{"switch.lanes", "8"}});
  // The rate of gen 3 x8 in the pcie-bench project's pcie-model.
  expect_all_near(race(bench, {writing(0)}), bursts * burst_bytes / 6.62, 0.005);
}

TEST(SwitchTiming, AFastUpstreamLinkServesTwoCardsInFull) {
  SwitchBench bench(2, {{"switch.generation", "4"}});
  expect_all_near(race(bench, {writing(0), writing(1)}), write_ns);
}

TEST(SwitchTiming, OneCardsUploadAndDownloadOverlap) {
  SwitchBench bench(2);
  expect_all_near(race(bench, {reading(0), writing(0)}), write_ns, 0.05);
}

TEST(SwitchTiming, AnUploadAndDownloadsOfOthersOverlap) {
  SwitchBench bench(3);
  const std::vector<double> ends = race(bench, {reading(0), writing(1), writing(2)});
  expect_all_near({ends[0]}, read_ns);
  expect_all_near({ends[1], ends[2]}, 2 * write_ns + read_requests_ns);
}

TEST(SwitchTiming, PairsOfPeersLeaveEachOtherAndTheUpstreamLinkAlone) {
  SwitchBench bench(5);
  expect_all_near(race(bench, {writing(0, vram_of(1)), writing(1, vram_of(0)),
                               reading(2, vram_of(3)), writing(4)}),
                  write_ns);
  EXPECT_EQ(bench.count(0, "switch.peer_bytes_written"), bursts * burst_bytes);
  EXPECT_EQ(bench.count(0, "pcie.bytes_to_device"), bursts * burst_bytes);
  EXPECT_EQ(bench.count(2, "switch.peer_bytes_read"), bursts * burst_bytes);
  EXPECT_EQ(bench.count(3, "pcie.bytes_to_host"), bursts * burst_bytes);
  EXPECT_NEAR(bench.count(0, "switch.peer_busy_ns") / write_ns, 1, 1e-4);
  EXPECT_NEAR(bench.count(2, "switch.peer_busy_ns") / read_ns, 1, 1e-4);
  EXPECT_EQ(bench.count(0, "switch.peer_wait_ns"), 0);
  for (unsigned card = 0; card < 4; ++card) {
    EXPECT_EQ(bench.count(card, "switch.busy_ns_to_host"), 0);
  }
}

TEST(SwitchTiming, WritersToOnePeerShareItsLink) {
  SwitchBench bench(3);
  expect_all_near(race(bench, {writing(0, vram_of(2)), writing(1, vram_of(2))}), 2 * write_ns);
  EXPECT_NEAR(bench.count(0, "switch.peer_wait_ns") / (31 * write_ns), 1, 0.03);
}

TEST(SwitchTiming, ReadersOfOnePeerShareItsLink) {
  SwitchBench bench(3);
  expect_all_near(race(bench, {reading(0, vram_of(2)), reading(1, vram_of(2))}), 2 * read_ns);
}

TEST(SwitchTiming, APeersCopyAndAnUploadShareTheLinkIntoACard) {
  SwitchBench bench(2);
  const std::vector<double> ends = race(bench, {writing(0, vram_of(1)), reading(1)});
  expect_all_near({std::max(ends[0], ends[1])}, write_ns + read_ns, 0.04);
}

TEST(SwitchTiming, APeersReadAndADownloadShareTheLinkOutOfACard) {
  SwitchBench bench(2);
  const std::vector<double> ends = race(bench, {reading(0, vram_of(1)), writing(1)});
  expect_all_near({std::max(ends[0], ends[1])}, write_ns + read_ns, 0.04);
}

TEST(SwitchTiming, AnAtomicOpCarriesItsOperandsOutAndTheOldValueBack) {
  SwitchBench bench(2);
  run_script([&] {
    bench.set_up();
    send_atomic(bench.cards[0].engine, 0, 8, AtomicOp::Kind::compare_and_swap, 1, 2);
    EXPECT_NEAR(now_ns(), (24 + 16 + 20 + 8) * byte_ns + 2 * (link_ns + switch_ns), 0.1);
  });
  for (const char* name : {"pcie.bytes_to_host", "switch.bytes_to_host"}) {
    EXPECT_EQ(bench.count(0, name), 16);
  }
  for (const char* name : {"pcie.bytes_to_device", "switch.bytes_from_host"}) {
    EXPECT_EQ(bench.count(0, name), 8);
  }
}

TEST(SharedWire, AgreesWithATableOfEveryPicosecond) {
  std::mt19937 random(1);
  SharedWire wire;
  std::vector<bool> busy(100'000);
  for (Picoseconds now = 0; now < 40'000; now += random() % 24) {
    const Picoseconds ready = now + random() % 300;
    const Picoseconds length = 1 + random() % 20;
    Picoseconds end = ready;
    for (Picoseconds taken = 0; taken < length; ++end) {
      taken += busy.at(end) ? 0 : 1;
      busy[end] = true;
    }
    wire.forget_before(now);
    ASSERT_EQ(wire.book(ready, length), end);
  }
}

}  // namespace
}  // namespace heddle::test
