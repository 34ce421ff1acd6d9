#pragma once

#include <cstdint>
#include <span>
#include <systemc>
#include <tlm>

namespace heddle::test {

/// Writes Sv48 page tables, by the bits of RISC-V's privileged manual.
class Tables {
 public:
  static constexpr std::uint64_t read = 0b0011;
  static constexpr std::uint64_t read_write = 0b0111;
  static constexpr std::uint64_t execute = 0b1011;
  static constexpr std::uint64_t io = std::uint64_t{2} << 61;

  /// They lie from `root` on, in the memory behind `vram`.
  Tables(tlm::tlm_fw_transport_if<>& vram, std::uint64_t root) : root_(root), next_(root + 4096) {
    tlm::tlm_generic_payload payload;
    tlm::tlm_dmi dmi;
    payload.set_address(0);
    vram.get_direct_mem_ptr(payload, dmi);
    bytes = dmi.get_dmi_ptr();
  }

  /// Level 0 is a small page, and 1 a large one. No `flags` unmap it.
  void map(std::uint64_t address, std::uint64_t target, std::uint64_t flags, unsigned level = 0) {
    entry(address, level) = flags == 0 ? 0 : target >> 12 << 10 | flags;
  }

  std::uint64_t& entry(std::uint64_t address, unsigned level) {
    std::uint64_t table = root_;
    if (level != 3) {
      std::uint64_t& above = entry(address, level + 1);
      if (above == 0) above = std::exchange(next_, next_ + 4096) >> 12 << 10 | 1;
      table = above >> 10 << 12;
    }
    return reinterpret_cast<std::uint64_t*>(bytes + table)[address >> (12 + 9 * level) & 511];
  }

  unsigned char* bytes;

 private:
  std::uint64_t root_;
  std::uint64_t next_;
};

}  // namespace heddle::test
