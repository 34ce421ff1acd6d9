#include "models/pcie/vram_window.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstring>

#include "models/support/local_bus.hpp"
#include "tests/sockets/atomics.hpp"
#include "tests/sockets/taps.hpp"

namespace heddle::test {
namespace {

using Kind = AtomicOp::Kind;

Config at_one_gigahertz() {
  Config config;
  config.set("sm.clock_mhz", "1000");
  return config;
}

/// A window on a DRAM that is said to take 60 ns, and to move 32 bytes in each.
struct WindowBench {
  Config config = at_one_gigahertz();
  Initiator link{"link"};
  Memory bytes{"bytes", 4096}, dram{"dram", 4096};
  VramWindow window{
      "window", config, {.l2_latency = 200, .dram_latency = 260, .dram_bytes_per_cycle = 32}};
  Taps taps{"taps"};

  WindowBench() {
    link.socket.bind(window.bar);
    window.bytes.bind(bytes.socket);
    window.timing().bind(dram.socket);
  }
  ~WindowBench() { EXPECT_EQ(taps.violations(), 0); }

  /// What a read of 320 bytes that arrives after `arrival_ns` is told, without waiting.
  double end_of_read(double arrival_ns) {
    std::array<unsigned char, 320> data{};
    PlainPayload payload(tlm::TLM_READ_COMMAND, 0, data.data(), data.size());
    sc_core::sc_time delay(arrival_ns, sc_core::SC_NS);
    link.socket->b_transport(payload, delay);
    return delay.to_seconds() * 1e9;
  }
};

/// Every AtomicOp in both sizes, at `link`'s address 8, where `memory` lies.
void expect_atomics(Initiator& link, void* memory) {
  const auto word = [&] { return *static_cast<std::uint64_t*>(memory); };
  EXPECT_EQ(send_atomic(link, 8, 8, Kind::swap, 0x5'FFFF'FFFF), 0);
  EXPECT_EQ(send_atomic(link, 8, 4, Kind::fetch_add, 3), 0xFFFF'FFFF);
  EXPECT_EQ(word(), 0x5'0000'0002);
  EXPECT_EQ(send_atomic(link, 8, 8, Kind::fetch_add, -3), 0x5'0000'0002);
  EXPECT_EQ(send_atomic(link, 12, 4, Kind::swap, 9), 4);
  EXPECT_EQ(send_atomic(link, 8, 8, Kind::compare_and_swap, 1, 0xFFFF'FFFF), 0x9'FFFF'FFFF);
  EXPECT_EQ(send_atomic(link, 8, 4, Kind::compare_and_swap, 1, 0xFFFF'FFFF), 0xFFFF'FFFF);
  EXPECT_EQ(send_atomic(link, 8, 8, Kind::compare_and_swap, 7, 0x9'0000'0001), 0x9'0000'0001);

  EXPECT_FALSE(send_atomic(link, 12, 8, Kind::swap, 1));
  EXPECT_FALSE(send_atomic(link, 8, 2, Kind::swap, 1));
  EXPECT_EQ(link.status, tlm::TLM_BURST_ERROR_RESPONSE);
  EXPECT_EQ(word(), 7);
}

TEST(AtomicOp, IsCarriedOutInVram) {
  WindowBench bench;
  run_script([&] { expect_atomics(bench.link, &bench.bytes.bytes[8]); });
  EXPECT_EQ(bench.dram.accesses, 7);
}

TEST(AtomicOp, IsCarriedOutInTheRamOfALocalBus) {
  std::array<std::uint64_t, 4> ram{};
  Initiator link("link");
  LocalBus bus("bus");
  bus.add_memory(0, std::as_writable_bytes(std::span(ram)), LocalBus::Protection::writable);
  link.socket.bind(bus.socket);
  run_script([&] { expect_atomics(link, &ram[1]); });
}

TEST(VramWindow, AccessesTakeTheLatencyAndShareTheBandwidth) {
  WindowBench bench;
  run_script([&] {
    EXPECT_NEAR(bench.end_of_read(500), 500 + 10 + 60, 0.01);
    EXPECT_NEAR(bench.end_of_read(504), 500 + 20 + 60, 0.01);
    EXPECT_EQ(bench.dram.accesses, 0);
  });
  EXPECT_EQ(bench.dram.accesses, 2);
  EXPECT_EQ(bench.dram.last_arrival, sc_core::sc_time(504, sc_core::SC_NS));
}

TEST(VramWindow, ABusyDramDelaysTheAccessesThatFollow) {
  WindowBench bench;
  bench.dram.latency = sc_core::sc_time(370, sc_core::SC_NS);
  run_script([&] {
    bench.end_of_read(0);
    bench.end_of_read(500);
    sc_core::wait(400, sc_core::SC_NS);
    EXPECT_NEAR(bench.end_of_read(500), 500 + 370, 0.01);
    sc_core::wait(10, sc_core::SC_US);
    EXPECT_NEAR(bench.end_of_read(500), 500 + 70, 0.01);
  });
}

}  // namespace
}  // namespace heddle::test
