#include "tests/sw/driver/rig.hpp"

#include <fstream>
#include <numeric>
#include <sstream>

#include "platforms/workstation/bus_hooks.hpp"
#include "tests/harness/simulation.hpp"

namespace heddle::test {
namespace {

// SystemC's report handler takes no context.
std::string* reports = nullptr;

void record_report(const sc_core::sc_report& report, const sc_core::sc_actions& /*actions*/) {
  if (report.get_severity() >= sc_core::SC_ERROR) ADD_FAILURE() << report.what();
  *reports += std::string(report.get_msg_type()) + ": " + report.get_msg() + '\n';
}

}  // namespace

Rig::Rig(const Setup& setup) {
  fresh_simulation();
  reports = &messages;
  sc_core::sc_report_handler::set_handler(record_report);
  std::vector contexts{&context};
  if (setup.has_peer) contexts.push_back(&peer_context);
  for (Context* const each : contexts) {
    for (const auto& [key, value] : setup.settings) each->config.set(key, value);
    add_standard_policies(each->policies);
    if (setup.add_policies != nullptr) setup.add_policies(each->policies);
    each->mode = setup.mode;
    each->observers.push_back(this);
  }
  const std::string firmware =
      setup.firmware.empty() ? "" : GUESTS "/" + setup.firmware + "/flawed_firmware.elf";
  machine_ = std::make_unique<Machine>("machine", contexts, CardOptions{.firmware = firmware});
  context.config.refuse_unknown_keys();
  hooks_ = std::make_unique<BusHooks>(*machine_);
  bus_ = hooks_->bus();
  bus_.warn = [](void*, const char* message) { *reports += std::string(message) + '\n'; };
  device = heddle_create(&bus_);
  if (setup.has_peer) peer = heddle_create(&bus_);

  std::ostringstream file;
  file << std::ifstream(GUESTS "/kernels.elf").rdbuf();
  kernels = file.str();
}

Rig::~Rig() {
  heddle_destroy(device);
  heddle_destroy(peer);
  machine_.reset();
  sc_core::sc_report_handler::set_handler(sc_core::sc_report_handler::default_handler);
}

void Rig::start() {
  ASSERT_EQ(heddle_start(device, 0), HEDDLE_OK) << heddle_last_error(device);
  ASSERT_EQ(heddle_load_module(device, kernels.data(), kernels.size(), &module), HEDDLE_OK)
      << heddle_last_error(device);
}

Card& Rig::card() { return machine_->backplane.cards.front(); }

std::uint64_t Rig::allocate(std::uint64_t bytes) {
  std::uint64_t address = 0;
  EXPECT_EQ(heddle_allocate(device, bytes, &address), HEDDLE_OK);
  return address;
}

std::uint64_t Rig::upload(const Words& words) {
  const std::uint64_t address = allocate(4 * words.size());
  EXPECT_EQ(heddle_write(device, address, words.data(), 4 * words.size()), HEDDLE_OK);
  return address;
}

Words Rig::download(std::uint64_t address, std::size_t count) {
  Words words(count);
  EXPECT_EQ(heddle_read(device, words.data(), address, 4 * count), HEDDLE_OK);
  return words;
}

std::uint64_t Rig::pin(Words& words) {
  std::uint64_t address = 0;
  EXPECT_EQ(heddle_pin(device, words.data(), 4 * words.size(), &address), HEDDLE_OK);
  return address;
}

std::uint64_t Rig::symbol(const char* name) const {
  return heddle_find_symbol(&module, kernels.data(), kernels.size(), name);
}

heddle_launch Rig::describe(const char* kernel, unsigned groups, unsigned threads) const {
  return {.tag = 1,
          .entry = symbol(kernel),
          .code = module.code,
          .group_count = {groups, 1, 1},
          .group_size = {threads, 1, 1},
          .dimensions = 1,
          .code_bytes = module.code_bytes,
          .argument_bytes = sizeof(arguments),
          .registers = 31,
          .stack_bytes = 64};
}

heddle_fence Rig::run(const heddle_launch& launch, const arguments& in) {
  heddle_fence fence;
  heddle_queue_launch(device, 0, &launch, &in, &fence);
  heddle_wait(device, &fence);
  return fence;
}

heddle_fence Rig::run(const heddle_copy& copy) {
  heddle_fence fence;
  heddle_queue_copy(device, 0, &copy, &fence);
  heddle_wait(device, &fence);
  return fence;
}

void Rig::expect_working() {
  const std::uint64_t buffer = upload(Words(631, 0));
  EXPECT_EQ(run(describe("number", 10, 63), {buffer, 5}).status, HEDDLE_OK);
  Words expected(631, 0);
  std::iota(expected.begin(), expected.end() - 1, 5);
  EXPECT_EQ(download(buffer, 631), expected);
}

bool Rig::falls_idle() {
  machine_->host.run();
  // The host's last time-out may still be pending.
  sc_core::sc_start(3, sc_core::SC_MS);
  return !sc_core::sc_pending_activity();
}

}  // namespace heddle::test
