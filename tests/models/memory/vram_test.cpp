#include "models/memory/vram.hpp"

#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <array>

#include "heddle/support/context.hpp"

namespace heddle {
namespace {

using Bytes = std::vector<unsigned char>;
using testing::ElementsAre;
constexpr std::uint64_t size = std::uint64_t{1} << 30;

struct User : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<User> socket{"socket"};
  tlm::tlm_generic_payload payload;

  explicit User(const sc_core::sc_module_name& name) : sc_module(name) {}

  void aim(tlm::tlm_command command, std::uint64_t address, Bytes& data) {
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(data.size());
    payload.set_streaming_width(data.size());
    payload.set_byte_enable_ptr(nullptr);
  }
  tlm::tlm_response_status send() {
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    return payload.get_response_status();
  }
  tlm::tlm_response_status write(std::uint64_t address, Bytes data) {
    aim(tlm::TLM_WRITE_COMMAND, address, data);
    return send();
  }
  Bytes read(std::uint64_t address, unsigned length) {
    Bytes data(length, 0xEE);
    aim(tlm::TLM_READ_COMMAND, address, data);
    send();
    return data;
  }
  /// Start, end and whether it may be written.
  std::array<std::uint64_t, 3> direct(std::uint64_t address) {
    tlm::tlm_dmi dmi;
    payload.set_address(address);
    if (!socket->get_direct_mem_ptr(payload, dmi)) return {};
    return {dmi.get_start_address(), dmi.get_end_address(), dmi.is_write_allowed()};
  }
};

struct VramTest : testing::Test {
  Context context;
  Vram vram{"vram", context};
  User other{"other"};
  User engine{"engine"};

  VramTest() {
    other.socket.bind(vram.raw);
    engine.socket.bind(vram.raw);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }
};

TEST_F(VramTest, StartsAsZeroAndEndsAtItsSize) {
  EXPECT_EQ(engine.write(size - 2, {1, 2}), tlm::TLM_OK_RESPONSE);
  EXPECT_THAT(other.read(size - 3, 3), ElementsAre(0, 1, 2));
  EXPECT_EQ(engine.write(size - 1, {1, 2}), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  EXPECT_EQ(engine.write(~0ULL, {1, 2}), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  EXPECT_THAT(engine.direct(5), ElementsAre(0, size - 1, true));
  EXPECT_THAT(engine.direct(size), ElementsAre(0, 0, false));
}

TEST_F(VramTest, HonoursByteEnablesAndStreamingWidth) {
  Bytes data{1, 2, 3, 4};
  Bytes enables{TLM_BYTE_ENABLED, TLM_BYTE_DISABLED};
  engine.aim(tlm::TLM_WRITE_COMMAND, 0, data);
  engine.payload.set_byte_enable_ptr(enables.data());
  engine.payload.set_byte_enable_length(enables.size());
  engine.send();
  engine.aim(tlm::TLM_WRITE_COMMAND, 4, data);
  engine.payload.set_streaming_width(2);
  engine.send();
  EXPECT_THAT(engine.read(0, 7), ElementsAre(1, 0, 3, 0, 3, 4, 0));
}

TEST_F(VramTest, DebugAccessStopsAtTheEnd) {
  Bytes data{7, 8, 9};
  other.aim(tlm::TLM_WRITE_COMMAND, size - 2, data);
  EXPECT_EQ(other.socket->transport_dbg(other.payload), 2U);
  EXPECT_THAT(engine.read(size - 2, 2), ElementsAre(7, 8));
}

}  // namespace
}  // namespace heddle
