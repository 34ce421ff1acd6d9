#include <gmock/gmock.h>

#include <tuple>

#include "tests/models/mmu/rig.hpp"

namespace heddle::test {
namespace {

using testing::FieldsAre;

struct AddressMapTest : testing::Test {
  const std::unique_ptr<MmuRig> rig = MmuRig::make();
  Tables& tables = *rig->tables;
  Mmu& mmu = rig->mmu;

  /// The base, size and target of the region around an address, and whether kernels may write it.
  std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, bool> at(std::uint64_t address) {
    const Region* const region = rig->regions.around(address);
    if (region == nullptr) return {};
    return {region->base, region->size, region->mapping.target, region->writable};
  }
  bool lacks(std::uint64_t address) { return rig->regions.around(address) == nullptr; }
};

TEST_F(AddressMapTest, ARegionIsARunOfPagesThatContinueOneAnother) {
  for (const unsigned page : {0, 1, 2}) {
    tables.map(managed + page * small_page, 0x5000 + page * small_page, Tables::read_write);
  }
  tables.map(managed + 3 * small_page, 0x8000, Tables::read);
  tables.map(managed + 4 * small_page, 0x2000, Tables::read);
  ASSERT_TRUE(mmu.add_buffer(managed, 6 * small_page));
  EXPECT_THAT(at(managed + 0x1234), FieldsAre(managed, 0x3000, 0x5000, true));
  EXPECT_THAT(at(managed + 0x3000), FieldsAre(managed + 0x3000, 0x1000, 0x8000, false));
  EXPECT_THAT(at(managed + 0x4FFF), FieldsAre(managed + 0x4000, 0x1000, 0x2000, false));
  EXPECT_EQ(static_cast<void*>(rig->regions.around(managed)->bytes), tables.bytes + 0x5000);
  EXPECT_TRUE(lacks(managed + 0x5000));
  EXPECT_TRUE(rig->regions.hole().mapping.in_buffer);
}

TEST_F(AddressMapTest, OnlyTheBytesOfABufferCanBeWritten) {
  tables.map(own, 2 * large_page, Tables::read_write, 1);
  ASSERT_TRUE(mmu.add_buffer(own + 100, 50));
  ASSERT_TRUE(mmu.add_buffer(own + 200, 10));
  EXPECT_THAT(at(own + 99), FieldsAre(own, 100, 2 * large_page, false));
  EXPECT_THAT(at(own + 149), FieldsAre(own + 100, 50, 2 * large_page + 100, true));
  EXPECT_THAT(at(own + 150), FieldsAre(own + 150, 50, 2 * large_page + 150, false));
  EXPECT_THAT(at(own + 210), FieldsAre(own + 210, large_page - 210, 2 * large_page + 210, false));
  EXPECT_EQ(rig->regions.around(own)->mapping.page_shift, 21);
}

TEST_F(AddressMapTest, BuffersMayTouchButNotOverlap) {
  ASSERT_TRUE(mmu.add_buffer(100, 50));
  EXPECT_FALSE(mmu.add_buffer(149, 5));
  EXPECT_FALSE(mmu.add_buffer(90, 11));
  EXPECT_FALSE(mmu.add_buffer(500, ~0ULL));
  EXPECT_FALSE(mmu.add_buffer(500, 0));
  EXPECT_TRUE(mmu.add_buffer(90, 10));
  EXPECT_FALSE(mmu.remove_buffer(101));
  EXPECT_TRUE(mmu.remove_buffer(100));
  EXPECT_TRUE(mmu.add_buffer(149, 5));
}

TEST_F(AddressMapTest, APageOnTheBusHasAnAddressButNoBytes) {
  tables.map(managed, 0x7654'3000'0000, Tables::read_write | Tables::io);
  EXPECT_THAT(at(managed + 8), FieldsAre(managed, small_page, 0x7654'3000'0000, false));
  EXPECT_TRUE(rig->regions.around(managed)->mapping.on_bus);
  EXPECT_EQ(rig->regions.around(managed)->bytes, nullptr);
}

TEST_F(AddressMapTest, OnlyTheCardsOwnAddressesReadZerosWithNoPage) {
  mmu.set_card(2);
  const std::uint64_t base = own + HEDDLE_VIEW_BYTES + 2 * HEDDLE_CARD_BYTES;
  tables.bytes[0] = 1;
  const Region* const region = rig->regions.around(base);
  ASSERT_NE(region, nullptr);
  EXPECT_TRUE(region->mapping.is_void);
  EXPECT_FALSE(region->writable);
  EXPECT_EQ(region->bytes[0], std::byte{0});
  EXPECT_FALSE(lacks(base + (33 << 20) - 1));
  EXPECT_TRUE(lacks(base + (33 << 20)));
  EXPECT_TRUE(lacks(base - HEDDLE_CARD_BYTES));
  EXPECT_TRUE(lacks(managed));
}

TEST_F(AddressMapTest, MalformedEntriesMapNothing) {
  tables.map(managed, small_page, Tables::read, 1);                       // misaligned
  tables.map(managed + large_page, 0, 0b0101);                            // only writable
  tables.map(managed + large_page + small_page, 0, 0b0110);               // not valid
  tables.map(managed + large_page + 2 * small_page, MmuRig::root, 0b01);  // a fifth level
  tables.map(managed + 2 * large_page, 1ULL << 40, 0b01, 1);              // a table beyond VRAM
  tables.map(managed + 3 * large_page, 32 << 20, Tables::read, 1);        // half beyond VRAM
  for (const std::uint64_t offset :
       {0UL, large_page, large_page + small_page, large_page + 2 * small_page, 2 * large_page,
        3 * large_page + (1 << 20)}) {
    EXPECT_TRUE(lacks(managed + offset)) << offset;
  }
  EXPECT_THAT(at(managed + 3 * large_page), FieldsAre(testing::_, 1 << 20, 32 << 20, false));
  EXPECT_TRUE(lacks(managed + 3 * large_page + (1ULL << 48)));
}

TEST_F(AddressMapTest, AGrantLastsUntilItsOwnRangeChanges) {
  tables.map(managed, 0x5000, Tables::read_write);
  tables.map(managed + large_page, 0x9000, Tables::read_write);
  at(managed);
  tables.map(managed, 0, 0);
  mmu.invalidate(managed + large_page, small_page);
  mmu.add_buffer(managed + large_page, 8);
  EXPECT_FALSE(lacks(managed));
  EXPECT_EQ(rig->withdrawals, 0);
  mmu.invalidate(managed, small_page);
  EXPECT_TRUE(lacks(managed));
  EXPECT_EQ(rig->withdrawals, 1);
  EXPECT_EQ(rig->count("mmu.invalidations"), 2);

  EXPECT_THAT(at(managed + large_page), FieldsAre(testing::_, 8, 0x9000, true));
  mmu.reset();
  EXPECT_TRUE(lacks(managed + large_page));
  EXPECT_FALSE(mmu.remove_buffer(managed + large_page));
}

}  // namespace
}  // namespace heddle::test
