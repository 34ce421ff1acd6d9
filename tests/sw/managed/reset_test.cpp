// The driver's managed memory on two cards, one of which is reset behind its back.
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "heddle/driver/managed.h"
#include "platforms/workstation/bus_hooks.hpp"
#include "tests/harness/simulation.hpp"

extern "C" void heddle_pci_reset(heddle_device* device);

namespace heddle::test {
namespace {

constexpr std::uint64_t managed_bytes = 3 * HEDDLE_BLOCK_BYTES;

class InterruptedMigration : public testing::Test {
 protected:
  InterruptedMigration() {
    fresh_simulation();
    // The driver reads the registers of a card that no longer answers.
    sc_core::sc_report_handler::set_actions("heddle/pcie", sc_core::SC_WARNING,
                                            sc_core::SC_DO_NOTHING);
    for (Context& context : contexts_) {
      context.config.set("vram.mb", "16");
      context.config.set("sm.count", "1");
      add_standard_policies(context.policies);
    }
    machine_ = std::make_unique<Machine>("machine", std::vector{&contexts_[0], &contexts_[1]},
                                         CardOptions{});
    hooks_ = std::make_unique<BusHooks>(*machine_);
    heddle_bus bus = plain_bus = hooks_->bus();
    bus.warn = nullptr;
    bus.wait_for_interrupt = wait_or_reset;
    for (unsigned card = 0; card < devices.size(); ++card) {
      devices[card] = heddle_create(&bus);
      EXPECT_EQ(heddle_start(devices[card], card), HEDDLE_OK);
    }
    const heddle_paging paging[] = {{.thrash_limit = 3}, {.thrash_limit = 3}};
    const heddle_managed_host host{
        .context = this,
        .memory = memory->bytes,
        .protect = [](void*, std::uint64_t, std::uint64_t, heddle_access) {},
        .discard = [](void*, std::uint64_t, std::uint64_t) {},
        .recover = [](void*, heddle_device* device) { heddle_reset(device); }};
    space = heddle_managed_create(devices.data(), paging, devices.size(), &host);
    EXPECT_EQ(heddle_managed_grow(space, HEDDLE_CHUNK_BYTES), HEDDLE_OK);
    EXPECT_EQ(heddle_managed_allocate(space, HEDDLE_MANAGED_BASE, managed_bytes), HEDDLE_OK);
  }

  ~InterruptedMigration() override {
    heddle_managed_free(space, HEDDLE_MANAGED_BASE, managed_bytes);
    heddle_managed_destroy(space);
    for (heddle_device* device : devices) heddle_destroy(device);
  }

  /// Lets the command that is being waited for get under way first.
  static bool wait_or_reset(void* context, std::uint64_t timeout_ns) {
    const bool is_due = waits_left == 0;
    if (waits_left >= 0) --waits_left;
    if (!is_due) return plain_bus.wait_for_interrupt(context, timeout_ns);
    plain_bus.wait_for_interrupt(context, 4000);
    heddle_pci_reset(victim);
    return false;
  }

  /// A copy by the card, which has to fault both blocks in. False if the card was reset.
  bool copy_on(heddle_device* device, std::uint64_t to, std::uint64_t from) {
    const heddle_copy copy{.destination = {HEDDLE_MANAGED_BASE + to},
                           .source = {HEDDLE_MANAGED_BASE + from},
                           .bytes = 8};
    heddle_fence fence;
    heddle_queue_copy(device, 0, &copy, &fence);
    if (heddle_wait(device, &fence) == HEDDLE_OK) return true;
    EXPECT_EQ(heddle_reset(device), HEDDLE_OK);
    return false;
  }

  /// Takes new bytes round both cards and back to the host.
  void go_round(std::uint8_t salt) {
    std::vector<std::uint8_t> expected(managed_bytes);
    for (std::size_t index = 0; index < managed_bytes; ++index)
      expected[index] = index % 251 + salt;
    std::memcpy(memory->bytes, expected.data(), managed_bytes);

    EXPECT_EQ(heddle_managed_prefetch(space, HEDDLE_MANAGED_BASE, managed_bytes, 0), HEDDLE_OK);
    // The host's bytes are stale now, and must not be what comes back.
    std::memset(memory->bytes, 0, managed_bytes);
    while (!copy_on(devices[1], HEDDLE_BLOCK_BYTES, 0)) continue;
    std::memcpy(&expected[HEDDLE_BLOCK_BYTES], expected.data(), 8);
    for (std::uint64_t offset = 0; offset < managed_bytes; offset += HEDDLE_BLOCK_BYTES) {
      EXPECT_EQ(heddle_managed_touch(space, HEDDLE_MANAGED_BASE + offset, HEDDLE_ACCESS_WRITE),
                HEDDLE_OK);
    }
    EXPECT_EQ(std::memcmp(memory->bytes, expected.data(), managed_bytes), 0);
  }

  struct alignas(4096) Pages {
    std::uint8_t bytes[HEDDLE_CHUNK_BYTES];
  };

  static inline heddle_bus plain_bus;
  static inline heddle_device* victim = nullptr;
  static inline int waits_left = -1;

  std::unique_ptr<Pages> memory = std::make_unique<Pages>();
  std::array<heddle_device*, 2> devices{};
  heddle_managed* space = nullptr;

 private:
  std::array<Context, 2> contexts_;
  std::unique_ptr<Machine> machine_;
  std::unique_ptr<BusHooks> hooks_;
};

TEST_F(InterruptedMigration, AResetAtAnyStepLosesNothing) {
  for (heddle_device* device : devices) {
    victim = device;
    int step = 0;
    for (;; ++step) {
      SCOPED_TRACE(step);
      waits_left = step;
      go_round(step);
      const int unused = std::exchange(waits_left, -1);
      ASSERT_EQ(heddle_reset(victim), HEDDLE_OK);
      if (unused >= 0) break;
    }
    EXPECT_GE(step, 10);
  }
}

}  // namespace
}  // namespace heddle::test
