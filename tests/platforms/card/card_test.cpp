// The whole card under its driver, with a protocol checker in every connection.
#include <gmock/gmock.h>

#include <map>
#include <numeric>
#include <optional>

#include "heddle/compiler/module.hpp"
#include "heddle/driver/driver.h"
#include "heddle/scheduler/warp_scheduler.hpp"
#include "platforms/workstation/bus_hooks.hpp"
#include "sw/compiler/client/compile.hpp"
#include "tests/harness/simulation.hpp"
#include "tests/sockets/sockets.hpp"
#include "tests/sockets/taps.hpp"

namespace heddle::test {
namespace {

constexpr unsigned threads = 8192;
constexpr unsigned group_size = 128;
constexpr unsigned bytes = threads * sizeof(unsigned);

// It uses each kind of memory, and counts the threads in `total`.
constexpr const char* source = R"(
  kernel void reverse(global uint* out, global const uint* in, global uint* total) {
    local uint tile[128];
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[127 - get_local_id(0)];
    atomic_add(total, 1);
  })";

using Settings = std::map<std::string, std::string>;

Context context_with(const Settings& settings, Mode mode) {
  Context context;
  add_standard_policies(context.policies);
  for (const auto& [key, value] : settings) context.config.set(key, value);
  context.mode = mode;
  return context;
}

class Rig {
 public:
  enum class Place { vram, host };

  explicit Rig(const Settings& settings = {}, Mode mode = Mode::timed,
               const CardOptions& options = {})
      : context(context_with(settings, mode)), machine("machine", {&context}, options) {
    context.config.refuse_unknown_keys();
    std::iota(input_.begin(), input_.end(), 0);
  }

  ~Rig() {
    heddle_destroy(device);
    EXPECT_EQ(taps->violations(), 0);
    EXPECT_EQ(warnings.take(), "");
  }

  /// Ends elaboration, boots the card and loads the kernel.
  void start() {
    taps.emplace("taps");
    device = heddle_create(&bus);
    check(heddle_start(device, 0));
    const compiler::Result built = compiler::compile({.inputs = {{"reverse.cl", source}}});
    kernel_ = compiler::Module(built.binary).kernels().at(0);
    check(heddle_load_module(device, built.binary.data(), built.binary.size(), &module_));
  }

  void queue_kernel(Place place) {
    const unsigned zero = 0;
    std::ranges::fill(output_, 0);
    arguments_ = {buffer(place, output_.data(), bytes), buffer(place, input_.data(), bytes)};
    check(heddle_allocate(device, sizeof zero, &arguments_.total));
    check(heddle_write(device, arguments_.total, &zero, sizeof zero));
    const heddle_launch launch{.tag = 1,
                               .entry = module_.base + kernel_.entry,
                               .code = module_.code,
                               .joins = module_.joins,
                               .group_count = {threads / group_size, 1, 1},
                               .group_size = {group_size, 1, 1},
                               .dimensions = 1,
                               .code_bytes = module_.code_bytes,
                               .join_count = module_.join_count,
                               .argument_bytes = kernel_.argument_bytes,
                               .registers = kernel_.registers,
                               .stack_bytes = kernel_.stack_bytes,
                               .shared_bytes = kernel_.shared_bytes};
    check(heddle_queue_launch(device, 0, &launch, &arguments_, &fence));
  }

  /// Runs the kernel, checks its results, and returns its nanoseconds.
  std::uint64_t run_kernel(Place place = Place::vram) {
    queue_kernel(place);
    check(heddle_wait(device, &fence));
    if (place == Place::vram) check(heddle_read(device, output_.data(), arguments_.out, bytes));
    unsigned right = 0;
    for (unsigned index = 0; index < threads; ++index) {
      right += output_[index] == (index ^ (group_size - 1)) ? 1 : 0;
    }
    unsigned total = 0;
    check(heddle_read(device, &total, arguments_.total, sizeof total));
    EXPECT_EQ(right, threads);
    EXPECT_EQ(total, threads);
    return fence.ended_ns - fence.started_ns;
  }

  std::uint64_t buffer(Place place, void* data, std::uint64_t length) {
    std::uint64_t address = 0;
    if (place == Place::host) {
      check(heddle_pin(device, data, length, &address));
    } else {
      check(heddle_allocate(device, length, &address));
      check(heddle_write(device, address, data, length));
    }
    return address;
  }

  void check(heddle_status status) const {
    if (status != HEDDLE_OK) throw std::runtime_error(heddle_last_error(device));
  }

  Warnings warnings;
  Context context;
  Machine machine;
  std::optional<Taps> taps;
  BusHooks hooks{machine};
  const heddle_bus bus = hooks.bus();
  heddle_device* device = nullptr;
  heddle_fence fence{};

 private:
  struct Arguments {
    std::uint64_t out, in, total;
  };

  compiler::Kernel kernel_;
  heddle_module module_{};
  Arguments arguments_{};
  std::vector<unsigned> input_ = std::vector<unsigned>(threads);
  std::vector<unsigned> output_ = std::vector<unsigned>(threads);
};

TEST(Card, KeepsTheBaseProtocolOnEverySocket) {
  // Small queues make every hop push back.
  Rig rig({{"pcie.kernel_accesses", "4"}, {"l1.mshrs", "4"}});
  rig.start();
  for (const Mode mode : {Mode::timed, Mode::fast, Mode::timed}) {
    rig.context.mode = mode;
    rig.run_kernel(Rig::Place::vram);
    rig.run_kernel(Rig::Place::host);
  }
  rig.bus.read(rig.bus.context, Machine::window_base + (1ULL << 40));
  EXPECT_THAT(rig.warnings.take(), testing::HasSubstr("lies within no BAR"));

  std::vector<std::string> unused;
  for (const auto& [socket, calls] : rig.taps->calls()) {
    if (calls == 0) unused.push_back(socket);
  }
  EXPECT_THAT(unused,
              testing::ElementsAre("machine.card.endpoint.vram", "machine.card.window.bytes",
                                   "machine.card.window.timing.socket"));
  EXPECT_GT(rig.taps->calls().size(), 40);
  EXPECT_EQ(rig.taps->open_transactions(), 0);
}

TEST(Card, SchedulesNothingWhileIdle) {
  Rig rig;
  rig.start();
  rig.run_kernel();
  sc_core::sc_start(1, sc_core::SC_MS);
  const auto deltas = sc_core::sc_delta_count();
  sc_core::sc_start(100, sc_core::SC_SEC);
  EXPECT_EQ(sc_core::sc_delta_count(), deltas);
  EXPECT_FALSE(sc_core::sc_pending_activity());
  rig.run_kernel();
}

TEST(Card, RunsAtAnyTimeResolution) {
  std::vector<double> times;
  for (const auto unit : {sc_core::SC_PS, sc_core::SC_FS, sc_core::SC_NS}) {
    fresh_simulation();
    sc_core::sc_set_time_resolution(1, unit);
    Rig rig;
    rig.start();
    // One launch is so short that it matters whether a refresh falls inside it.
    times.push_back(0);
    for (int launch = 0; launch < 5; ++launch) times.back() += rig.run_kernel();
  }
  EXPECT_NEAR(times[1] / times[0], 1, 0.01);
  EXPECT_NEAR(times[2] / times[0], 1, 0.1);  // a tick is longer than an SM cycle
}

TEST(Card, AKernelReachesHostMemoryAtTheLinksRate) {
  Rig rig(Settings{{"pcie.lanes", "1"}});
  rig.start();
  const auto before = rig.context.counters.totals();
  const double rate = 1.0 * bytes / rig.run_kernel(Rig::Place::host);
  // A line is 128 B in a packet of 152, and its read request takes 24 more on the same wire.
  const double ceiling = 0.9846 * 128 / (152 + 24);
  EXPECT_LT(rate, ceiling);
  EXPECT_GT(rate, 0.75 * ceiling);
  for (const char* counter : {"pcie.bytes_to_host", "pcie.bytes_to_device"}) {
    EXPECT_NEAR(rig.context.counters.total(counter) - before.at(counter), bytes + 1024, 1024);
  }
}

TEST(Card, ResetInMidKernelKeepsTheProtocolAndTheCardUsable) {
  for (const Rig::Place place : {Rig::Place::vram, Rig::Place::host}) {
    fresh_simulation();
    Rig rig;
    rig.start();
    const std::uint64_t whole = rig.run_kernel(place);
    rig.queue_kernel(place);
    rig.check(heddle_poll(rig.device, whole / 2));
    rig.check(heddle_reset(rig.device));
    EXPECT_EQ(rig.fence.status, HEDDLE_ERROR_RESET);
    rig.warnings.take();  // the DMA that the reset cut off
    rig.run_kernel(place);
    EXPECT_EQ(rig.taps->open_transactions(), 0);
  }
}

TEST(Card, TakesItsDramTimeFromAnotherModel) {
  const auto time_with = [](unsigned latency_ns) {
    fresh_simulation();
    Rig rig({{"vram.mb", "16"}}, Mode::timed, {.external_dram = true});
    Memory dram("dram", 16 << 20);
    dram.latency = sc_core::sc_time(latency_ns, sc_core::SC_NS);
    rig.machine.backplane.cards.front().dram().bind(dram.socket);
    rig.start();
    const std::uint64_t time = rig.run_kernel();
    EXPECT_GT(dram.accesses, bytes / 256);
    return time;
  };
  // Each SM takes two rounds of work-groups, and each round waits for its input.
  EXPECT_GT(time_with(20'000), time_with(10) + 2 * 15'000);
}

struct Youngest : sc_core::sc_module, WarpScheduler {
  unsigned issues = 0;

  explicit Youngest(const sc_core::sc_module_name& name) : sc_module(name) {}
  unsigned pick(const Warps& warps) override { return std::bit_width(warps.ready) - 1; }
  void on_issue(unsigned /*warp*/) override { ++issues; }
};

TEST(Card, UsesASchedulerThatThePlatformBinds) {
  Rig rig({{"sm.count", "1"}, {"sm.schedulers", "1"}});
  Youngest scheduler("scheduler");
  rig.machine.backplane.cards.front().bind_scheduler(0, scheduler);
  rig.start();
  rig.run_kernel();
  EXPECT_EQ(scheduler.issues, rig.context.counters.total("sm.warp_instructions"));
  EXPECT_GT(scheduler.issues, threads / 32);
}

TEST(Card, ALargeCopyRunsAtTheRateOfRealCards) {
  Rig rig;
  rig.start();
  std::vector<char> data(16 << 20);
  const heddle_region host{rig.buffer(Rig::Place::host, data.data(), data.size())};
  heddle_region vram{};
  rig.check(heddle_allocate(rig.device, data.size(), &vram.address));
  for (const heddle_copy& copy :
       {heddle_copy{1, vram, host, data.size()}, heddle_copy{2, host, vram, data.size()}}) {
    rig.check(heddle_queue_copy(rig.device, 0, &copy, &rig.fence));
    rig.check(heddle_wait(rig.device, &rig.fence));
    EXPECT_NEAR(1.0 * data.size() / (rig.fence.ended_ns - rig.fence.submitted_ns), 12.6, 0.6);
  }
}

}  // namespace
}  // namespace heddle::test
