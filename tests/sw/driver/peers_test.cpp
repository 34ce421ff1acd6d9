#include "heddle/driver/peers.h"

#include <numeric>

#include "tests/sw/driver/paged_rig.hpp"

namespace heddle::test {
namespace {

/// Card 1 has a buffer of 100 zeros, and a neighbour to it.
struct Peers : testing::TestWithParam<Mode> {
  PagedRig rig{{.mode = GetParam(), .has_peer = true}};
  std::uint64_t remote = 0;
  std::uint64_t neighbour = 0;

  Peers() {
    EXPECT_EQ(heddle_start(rig.peer, 1), HEDDLE_OK);
    EXPECT_EQ(heddle_allocate(rig.peer, 400, &remote), HEDDLE_OK);
    EXPECT_EQ(heddle_allocate(rig.peer, 400, &neighbour), HEDDLE_OK);
  }

  Words on_peer() const {
    Words words(100);
    EXPECT_EQ(heddle_read(rig.peer, words.data(), remote, 400), HEDDLE_OK);
    return words;
  }
  std::uint32_t fault_of(const char* kernel, std::uint64_t address) {
    return rig.run(rig.describe(kernel), {address}).fault.kind;
  }
};

INSTANTIATE_TEST_SUITE_P(BothModes, Peers, testing::Values(Mode::timed, Mode::fast));

TEST_P(Peers, AKernelReachesJustTheBuffersThatAreMapped) {
  EXPECT_EQ(HEDDLE_CARD_OF(remote), 1);
  EXPECT_EQ(fault_of("load_word", remote), HEDDLE_FAULT_LOAD);
  ASSERT_EQ(heddle_map_peer(rig.device, rig.peer, remote + 399), HEDDLE_OK);
  ASSERT_EQ(heddle_reset(rig.device), HEDDLE_OK);
  rig.run(rig.describe("number", 2, 50), {remote, 1});
  rig.run(rig.describe("increase", 2, 50), {remote, 10, 1});
  Words expected(100);
  std::iota(expected.begin(), expected.end(), 11);
  EXPECT_EQ(on_peer(), expected);
  EXPECT_EQ(rig.download(remote, 100), expected);

  EXPECT_EQ(fault_of("store_byte", remote + 399), HEDDLE_FAULT_NONE);
  EXPECT_EQ(fault_of("store_byte", remote + 400), HEDDLE_FAULT_STORE);
  EXPECT_EQ(fault_of("load_word", neighbour), HEDDLE_FAULT_LOAD);
}

TEST_P(Peers, MappingsAreCounted) {
  EXPECT_EQ(heddle_map_peer(rig.device, rig.peer, remote + 400), HEDDLE_ERROR_INVALID);
  EXPECT_EQ(heddle_map_peer(rig.peer, rig.peer, remote), HEDDLE_ERROR_INVALID);
  heddle_map_peer(rig.device, rig.peer, remote);
  heddle_map_peer(rig.device, rig.peer, remote);
  for (const heddle_fault_kind fault : {HEDDLE_FAULT_NONE, HEDDLE_FAULT_LOAD}) {
    EXPECT_EQ(heddle_unmap_peer(rig.device, rig.peer, remote), HEDDLE_OK);
    EXPECT_EQ(fault_of("load_word", remote), fault);
  }
  EXPECT_EQ(heddle_unmap_peer(rig.device, rig.peer, remote), HEDDLE_ERROR_INVALID);
}

TEST_P(Peers, BothCardsAtomicsMeetInOneBuffer) {
  heddle_module module{};
  ASSERT_EQ(heddle_load_module(rig.peer, rig.kernels.data(), rig.kernels.size(), &module),
            HEDDLE_OK);
  heddle_launch own = rig.describe("contend", 2, 64);
  own.entry += module.base - rig.module.base;
  own.code = module.code;
  const arguments in{remote, 40};
  heddle_map_peer(rig.device, rig.peer, remote);
  heddle_queue_launch(rig.peer, 0, &own, &in, nullptr);
  heddle_flush(rig.peer);
  EXPECT_EQ(rig.run(rig.describe("contend", 2, 64), in).status, HEDDLE_OK);
  heddle_finish(rig.peer);
  // Each value is xor-ed in twice.
  Words expected(100);
  expected[0] = 2 * 128 * 40;
  expected[2] = 127 + 39;
  EXPECT_EQ(on_peer(), expected);
}

TEST_P(Peers, CopiesNeedNoMapping) {
  const std::uint64_t local = rig.upload(Words(100, 5));
  const std::uint64_t window = heddle_peer_address(rig.peer, remote);
  rig.run({.tag = 1, .destination = {window}, .source = {local}, .bytes = 200});
  rig.run({.tag = 2, .destination = {local}, .source = {window}, .bytes = 400});
  Words expected(50, 5);
  expected.resize(100);
  EXPECT_EQ(rig.download(local, 100), expected);
  EXPECT_EQ(rig.transfers.at(0).direction, Transfer::Direction::to_peer);
  EXPECT_EQ(rig.transfers.at(1).direction, Transfer::Direction::from_peer);
  EXPECT_EQ(fault_of("load_word", window), HEDDLE_FAULT_LOAD);
}

}  // namespace
}  // namespace heddle::test
