// The driver's enumeration, on machines with several cards. Offsets come from Linux's header.
#include "heddle/driver/cards.h"

#include <gmock/gmock.h>
#include <linux/pci_regs.h>

#include <deque>
#include <memory>
#include <vector>

#include "heddle/driver/driver.h"
#include "platforms/workstation/bus_hooks.hpp"
#include "tests/sockets/sockets.hpp"
#include "tests/sockets/taps.hpp"

namespace heddle::test {
namespace {

constexpr std::uint16_t root_port = HEDDLE_PCI_FUNCTION(0, 1, 0);
constexpr std::uint16_t upstream_port = HEDDLE_PCI_FUNCTION(1, 0, 0);
constexpr std::uint64_t mebibyte = 1 << 20;

struct Range {
  std::uint64_t first;
  std::uint64_t end;

  bool operator==(const Range&) const = default;
};

std::vector<Context*> prepared(std::deque<Context>& contexts, const char* vram_mb) {
  std::vector<Context*> pointers;
  for (Context& context : contexts) {
    add_standard_policies(context.policies);
    context.config.set("sm.count", "1");
    context.config.set("vram.mb", vram_mb);
    pointers.push_back(&context);
  }
  return pointers;
}

struct Cards {
  using Device = std::unique_ptr<heddle_device, decltype(&heddle_destroy)>;

  Warnings warnings;
  std::deque<Context> contexts;
  Machine machine;
  Taps taps{"taps"};
  BusHooks hooks{machine};
  heddle_bus bus = hooks.bus();

  explicit Cards(unsigned count, const char* vram_mb = "1024")
      : contexts(count), machine("machine", prepared(contexts, vram_mb), {}) {}
  ~Cards() {
    EXPECT_EQ(taps.violations(), 0);
    EXPECT_EQ(warnings.take(), "");
  }

  std::uint64_t get(std::uint16_t function, std::uint16_t offset) const {
    return bus.config_read(bus.context, function, offset);
  }
  void set(std::uint16_t function, std::uint16_t offset, std::uint32_t value) const {
    bus.config_write(bus.context, function, offset, value);
  }
  Range window(std::uint16_t bridge, unsigned offset) const {
    const std::uint64_t fields = get(bridge, offset);
    Range range{(fields & 0xFFF0) << 16, (fields & 0xFFF0'0000) + mebibyte};
    if (offset == PCI_PREF_MEMORY_BASE) {
      range.first += get(bridge, PCI_PREF_BASE_UPPER32) << 32;
      range.end += get(bridge, PCI_PREF_LIMIT_UPPER32) << 32;
    }
    return range;
  }
  std::uint64_t vram_bar(std::uint16_t card) const {
    return get(card, PCI_BASE_ADDRESS_3) << 32 | (get(card, PCI_BASE_ADDRESS_2) & ~0xFULL);
  }

  Device start(unsigned index, heddle_status expected = HEDDLE_OK) const {
    Device device(heddle_create(&bus), heddle_destroy);
    EXPECT_EQ(heddle_start(device.get(), index), expected) << heddle_last_error(device.get());
    return device;
  }
};

TEST(Cards, EnumerationNumbersTheBusesAndNestsTheWindows) {
  const Cards cards(8, "65536");
  EXPECT_EQ(heddle_count_cards(&cards.bus), 8);
  EXPECT_EQ(cards.get(root_port, PCI_PRIMARY_BUS), 0x0A'01'00);
  EXPECT_EQ(cards.get(upstream_port, PCI_PRIMARY_BUS), 0x0A'02'01);

  constexpr std::uint64_t low = Machine::window_base;
  constexpr std::uint64_t vram = 65536 * mebibyte;
  for (const std::uint16_t bridge : {root_port, upstream_port}) {
    EXPECT_EQ(cards.window(bridge, PCI_MEMORY_BASE), (Range{low, low + 8 * mebibyte}));
    EXPECT_EQ(cards.window(bridge, PCI_PREF_MEMORY_BASE), (Range{vram, 9 * vram}));
  }
  for (unsigned index = 0; index < 8; ++index) {
    const std::uint16_t port = HEDDLE_PCI_FUNCTION(2, index, 0);
    const std::uint16_t card = HEDDLE_PCI_FUNCTION(3 + index, 0, 0);
    EXPECT_EQ(cards.get(port, PCI_PRIMARY_BUS), (3 + index) * 0x01'01'00 + 2);
    EXPECT_EQ(cards.window(port, PCI_MEMORY_BASE),
              (Range{low + index * mebibyte, low + (index + 1) * mebibyte}));
    EXPECT_EQ(cards.window(port, PCI_PREF_MEMORY_BASE),
              (Range{(1 + index) * vram, (2 + index) * vram}));
    EXPECT_EQ(cards.vram_bar(card), (1 + index) * vram);
    for (const std::uint16_t function : {port, card}) {
      EXPECT_EQ(cards.get(function, 0x60 + PCI_EXP_DEVCTL) & PCI_EXP_DEVCTL_PAYLOAD,
                PCI_EXP_DEVCTL_PAYLOAD_256B);
    }
  }
}

TEST(Cards, StartInAnyOrderAndKeepTheirOwnMemoryOverAnothersReset) {
  const Cards cards(3);
  std::vector<std::pair<Cards::Device, std::uint64_t>> buffers;
  for (const std::uint64_t index : {2, 0, 1}) {
    auto& [device, buffer] = buffers.emplace_back(cards.start(index), 0);
    ASSERT_EQ(heddle_allocate(device.get(), 8, &buffer), HEDDLE_OK);
    ASSERT_EQ(heddle_write(device.get(), buffer, &index, 8), HEDDLE_OK);
  }
  const std::uint64_t bar = cards.vram_bar(HEDDLE_PCI_FUNCTION(5, 0, 0));
  ASSERT_EQ(heddle_reset(buffers[0].first.get()), HEDDLE_OK);
  EXPECT_EQ(cards.vram_bar(HEDDLE_PCI_FUNCTION(5, 0, 0)), bar);
  EXPECT_EQ(cards.bus.read(cards.bus.context, bar + HEDDLE_VRAM_OFFSET(buffers[0].second)), 2);

  std::vector<std::uint64_t> found;
  for (const auto& [device, buffer] : buffers) {
    EXPECT_EQ(heddle_read(device.get(), &found.emplace_back(), buffer, 8), HEDDLE_OK);
  }
  EXPECT_THAT(found, testing::ElementsAre(2, 0, 1));
  EXPECT_EQ(cards.contexts[2].counters.total("pcie.resets"), 1);
  EXPECT_EQ(cards.contexts[0].counters.total("pcie.resets"), 0);
  EXPECT_STREQ(heddle_last_error(cards.start(3, HEDDLE_ERROR_NO_DEVICE).get()),
               "there is no card 3: the bus has 3");
}

TEST(Cards, BridgesThatTheHostHasSetUpStayAsTheyAre) {
  Cards cards(2, "64");
  // Only the second port is in use, on a bus of the host's choice, and with no prefetchable window.
  constexpr std::uint16_t port = HEDDLE_PCI_FUNCTION(2, 1, 0);
  for (const auto& [bridge, buses] :
       {std::pair{root_port, 0x04'01'00}, {upstream_port, 0x04'02'01}, {port, 0x04'04'02}}) {
    cards.set(bridge, PCI_PRIMARY_BUS, buses);
    cards.set(bridge, PCI_MEMORY_BASE, 0xBFF0'9000);
    cards.set(bridge, PCI_PREF_MEMORY_BASE, 0x0000'FFF0);
    cards.set(bridge, PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
  }
  cards.bus.window_base = 0xA000'0000;
  cards.bus.window_bytes = 128 * mebibyte;
  EXPECT_EQ(heddle_count_cards(&cards.bus), 1);
  const Cards::Device device = cards.start(0);
  EXPECT_EQ(cards.get(HEDDLE_PCI_FUNCTION(4, 0, 0), PCI_BASE_ADDRESS_0), 0xA000'0000);
  EXPECT_EQ(cards.vram_bar(HEDDLE_PCI_FUNCTION(4, 0, 0)), 0xA400'0000);
  EXPECT_EQ(cards.get(port, PCI_MEMORY_BASE), 0xBFF0'9000);
  EXPECT_EQ(cards.get(HEDDLE_PCI_FUNCTION(2, 0, 0), PCI_PRIMARY_BUS), 0);
}

TEST(Cards, ACardThatTheWindowHasNoRoomForIsRefusedAndTheOthersWork) {
  Cards cards(2);
  cards.bus.window_bytes = 2048 * mebibyte;
  EXPECT_THAT(heddle_last_error(cards.start(1, HEDDLE_ERROR_NO_DEVICE).get()),
              testing::HasSubstr("BAR 2, of 0x40000000 bytes, does not fit"));
  cards.start(0);
}

TEST(Cards, TheHostsAccessesToVramReachDram) {
  const Cards cards(2);
  const Cards::Device device = cards.start(1);
  const Counters& counters = cards.contexts[1].counters;
  const std::uint64_t before = counters.total("gddr.read_bytes");
  cards.bus.read(cards.bus.context, cards.vram_bar(HEDDLE_PCI_FUNCTION(4, 0, 0)));
  // One burst.
  EXPECT_EQ(counters.total("gddr.read_bytes") - before, 32);
}

}  // namespace
}  // namespace heddle::test
