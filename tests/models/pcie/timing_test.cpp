#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>

#include "models/pcie/packet_timing.hpp"

namespace heddle {
namespace {

constexpr Picoseconds ns = 1000;
constexpr std::uint64_t megabyte = 1 << 20;
/// On gen 3 x16 a lane carries 984.6 MB/s, of which 16 in 168 and 4 in 1538 symbols are overhead.
constexpr double byte_ps = 1e6 / (16 * 984.6 * (1 - 16.0 / 168 - 4.0 / 1538));

using Settings = std::map<std::string, unsigned>;

Config configured(const Settings& settings) {
  Config config;
  for (const auto& [key, value] : settings) config.set("pcie." + key, std::to_string(value));
  return config;
}

struct Wires {
  explicit Wires(const Settings& settings = {}) : config(configured(settings)) {}

  std::uint64_t count(const std::string& name) const { return counters.total("pcie." + name); }

  /// GB/s of the card's accesses of `size` bytes, all offered at once.
  double rate(bool write, unsigned size) {
    constexpr unsigned accesses = 20'000;
    PacketTiming::Span whole{~Picoseconds{0}, 0};
    for (std::uint64_t index = 0; index < accesses; ++index) {
      const auto span = write ? timing.write(Toward::host, index * size, size, 0)
                              : timing.read(Toward::host, index * size, size, 0, 0);
      whole = {std::min(whole.first, span.first), span.last};
    }
    return 1e3 * accesses * size / (whole.last - whole.first);
  }

  Config config;
  Counters counters;
  PacketTiming timing{config, counters};
};

TEST(PacketTiming, MatchesEveryCellOfThePcieBenchModel) {
  struct Cell {
    unsigned generation, lanes, size;
    double write, read;
  };
  const Cell table[] = {
      {3, 8, 64, 5.26, 5.51},     {3, 8, 128, 6.09, 6.26},     {3, 8, 256, 6.62, 6.71},
      {3, 8, 4096, 6.62, 6.71},   {3, 16, 64, 10.34, 10.83},   {3, 16, 128, 11.97, 12.29},
      {3, 16, 256, 12.99, 13.18}, {3, 16, 4096, 12.99, 13.18}, {4, 16, 64, 20.67, 21.66},
      {4, 16, 128, 23.94, 24.58}, {4, 16, 256, 25.99, 26.37},  {4, 16, 4096, 25.99, 26.37}};
  for (const Cell& cell : table) {
    SCOPED_TRACE(testing::Message() << cell.generation << " x" << cell.lanes << ", " << cell.size);
    // The table is for a full pipeline, which small reads on gen 4 reach only with 10-bit tags.
    const Settings link{{"generation", cell.generation}, {"lanes", cell.lanes}, {"tags", 768}};
    EXPECT_NEAR(Wires(link).rate(true, cell.size) / cell.write, 1, 0.005);
    EXPECT_NEAR(Wires(link).rate(false, cell.size) / cell.read, 1, 0.005);
  }
}

TEST(PacketTiming, EveryGenerationAndWidthStaysJustBelowItsRawRate) {
  const double lane_rates[] = {0.25, 0.5, 0.9846, 1.9692, 3.9385};
  for (unsigned generation = 1; generation <= 5; ++generation) {
    for (const unsigned lanes : {1, 2, 4, 8, 16}) {
      const double ceiling = lane_rates[generation - 1] * lanes * 256 / 280;
      const double rate = Wires({{"generation", generation}, {"lanes", lanes}}).rate(true, 256);
      EXPECT_LT(rate, ceiling);
      EXPECT_GT(rate, 0.77 * ceiling) << generation << " x" << lanes;
    }
  }
}

TEST(PacketTiming, CutsAtThePayloadAndReadRequestSizes) {
  Wires wires;
  // From 250: 6 bytes in two words, three full packets, and 226 bytes in 57 words.
  wires.timing.write(Toward::host, 250, 1000, 0);
  EXPECT_EQ(wires.count("packets_to_host"), 5);
  EXPECT_EQ(wires.count("bytes_to_host"), 8 + 768 + 228);

  wires.timing.read(Toward::host, 0, 4096, 0, 0);
  EXPECT_EQ(wires.count("packets_to_host"), 5 + 8);
  EXPECT_EQ(wires.count("packets_to_device"), 16);
  EXPECT_EQ(wires.count("bytes_to_device"), 4096);

  wires.timing.set_limits({.payload = 128, .read_request = 1024});
  wires.timing.read(Toward::host, 0, 4096, 0, 0);
  EXPECT_EQ(wires.count("packets_to_host"), 5 + 8 + 4);
  EXPECT_EQ(wires.count("packets_to_device"), 16 + 32);
}

TEST(PacketTiming, AReadTakesARequestAServiceAndACompletion) {
  const auto span = Wires().timing.read(Toward::device, 0, 8, 100 * ns, 30 * ns);
  EXPECT_NEAR(span.last, (100 + 450 + 30) * ns + (24 + 28) * byte_ps, 2);
}

TEST(PacketTiming, TheDirectionsRunAtOnce) {
  Wires wires;
  const auto up = wires.timing.write(Toward::host, 0, megabyte, 0);
  const auto down = wires.timing.write(Toward::device, 0, megabyte, 0);
  EXPECT_NEAR(up.last, 4096 * 280 * byte_ps, 4096);
  EXPECT_EQ(down.last, up.last);
}

TEST(PacketTiming, ReadsAndWritesOfOneSideShareOnlyTheRequests) {
  Wires wires;
  Picoseconds written = 0;
  Picoseconds read = 0;
  for (std::uint64_t burst = 0; burst < 1024; ++burst) {
    read = wires.timing.read(Toward::host, burst * 4096, 4096, written, 0).last;
    written = wires.timing.write(Toward::host, burst * 4096, 4096, written).last;
  }
  EXPECT_NEAR(written / (1024 * (16 * 280 + 8 * 24) * byte_ps), 1, 0.001);
  EXPECT_LT(read, written + 1000 * ns);
}

TEST(PacketTiming, NothingPassesAPostedWrite) {
  Wires wires;
  const Picoseconds data = wires.timing.write(Toward::host, 0, megabyte, 0).last;
  EXPECT_GT(wires.timing.request_arrival(Toward::host, 0), data + 450 * ns);
  EXPECT_EQ(wires.timing.read(Toward::device, 0, 4, 0, 0).first, data);
  EXPECT_EQ(wires.timing.write(Toward::host, 0, 4, 0).first, data);
}

TEST(PacketTiming, AnotherMastersReadGoesBetweenWritesWhichMakeUpTheTime) {
  Wires wires;
  const Picoseconds data = wires.timing.write(Toward::host, 0, megabyte, 0).last;
  const auto read = wires.timing.read(Toward::host, 0, 4, 0, 0, PacketTiming::Turn::ahead);
  EXPECT_NEAR(read.last, 450 * ns + (24 + 24) * byte_ps, 2);
  EXPECT_NEAR(wires.timing.write(Toward::host, 0, 4, 0).first, data + 24 * byte_ps, 1);
  EXPECT_NEAR(wires.count("busy_ns_to_host"), (4096 * 280 + 24 + 28) * byte_ps / ns, 5);
  EXPECT_EQ(wires.count("busy_ns_to_device"), 1);
}

TEST(PacketTiming, AWritePassesStalledReadsAndQueuedCompletions) {
  Wires wires({{"tags", 1}});
  const Picoseconds read = wires.timing.read(Toward::host, 0, 16 * 512, 0, 0).last;
  EXPECT_GT(read, 15 * 900 * ns);
  EXPECT_LT(wires.timing.write(Toward::host, 0, 4, 0).last, 50 * ns);
  EXPECT_LT(wires.timing.write(Toward::device, 0, 4, 0).last, 50 * ns);
}

TEST(PacketTiming, CompletionsMakeUpTheTimeThatWritesTook) {
  Wires wires;
  const Picoseconds first = wires.timing.read(Toward::host, 0, 65536, 0, 0).last;
  wires.timing.write(Toward::device, 0, 256, 1000 * ns);
  EXPECT_NEAR(wires.timing.read(Toward::host, 0, 4, 0, 0).first, first + 280 * byte_ps, 1);
}

TEST(PacketTiming, TagsBoundReadsByTheRoundTrip) {
  Wires wires({{"tags", 4}});
  const double round_trip = 900 * ns + (24 + 2 * 276) * byte_ps;
  EXPECT_NEAR(wires.rate(false, 512) / (1e3 * 4 * 512 / round_trip), 1, 0.001);
  EXPECT_EQ(wires.count("tag_stalls"), 20'000 - 4);
  EXPECT_EQ(wires.count("credit_stalls"), 0);
}

TEST(PacketTiming, WithoutExtendedTagsThereAre32) {
  Wires wires;
  wires.timing.set_limits({.payload = 256, .read_request = 512, .extended_tags = false});
  EXPECT_NEAR(wires.rate(false, 64) / (1e3 * 32 * 64 / (900 * ns + 108 * byte_ps)), 1, 0.003);
}

TEST(PacketTiming, CreditsBoundWritesByTheirReturn) {
  const double one_packet_a_loop = 1e3 * 256 / (160 * ns + 280 * byte_ps);
  for (const Settings& scarce : {Settings{{"header_credits", 1}}, Settings{{"data_credits", 31}}}) {
    Wires wires(scarce);
    EXPECT_NEAR(wires.rate(true, 256) / one_packet_a_loop, 1, 0.001);
    EXPECT_EQ(wires.count("credit_stalls"), 20'000 - 1);
  }
  Wires reads({{"header_credits", 1}});
  EXPECT_NEAR(reads.rate(false, 256) / (1e3 * 256 / (160 * ns + 24 * byte_ps)), 1, 0.001);
}

TEST(PacketTiming, RefusesCreditsThatCannotCoverAPacket) {
  EXPECT_THROW(Wires({{"data_credits", 15}}), ConfigError);
}

}  // namespace
}  // namespace heddle
