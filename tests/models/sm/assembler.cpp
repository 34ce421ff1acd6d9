#include "tests/models/sm/assembler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <map>
#include <span>
#include <stdexcept>

#include "models/support/elf_reader.hpp"
#include "models/support/read_file.hpp"

namespace heddle::test {
namespace {

constexpr const char* macros = R"(
.equ local_id, 0xCC0; .equ global_id, 0xCC4; .equ group_id, 0xCC8; .equ lane_id, 0xCD9
.equ warp_id, 0xCDA; .equ shared, 0x20000000
.macro exit; .insn r 0x0B, 0, 0, x0, x0, x0; .endm
.macro barrier; .insn r 0x0B, 0, 1, x0, x0, x0; .endm
.macro signal; .insn r 0x0B, 0, 2, x0, x0, x0; .endm
.macro sync_warp mask; .insn r 0x0B, 1, 0, x0, x0, \mask; .endm
.macro ballot rd, vote, mask; .insn r 0x0B, 1, 1, \rd, \vote, \mask; .endm
.macro active_mask rd; .insn r 0x0B, 1, 2, \rd, x0, x0; .endm
.macro rcp rd, rs; .insn r 0x0B, 2, 0, \rd, \rs, x0; .endm
.macro shuffle rd, value, lane, mask; .insn r4 0x2B, 0, 0, \rd, \value, \lane, \mask; .endm
.macro madd rd, a, b, c; .insn r4 0x2B, 1, 0, \rd, \a, \b, \c; .endm
.macro select rd, test, a, b; .insn r4 0x2B, 1, 2, \rd, \test, \a, \b; .endm
.macro extend rd=0, rs1=0, rs2=0, rs3=0, hint=0
  .4byte 0x5B + (\rd / 32 << 7) + (\rs1 / 32 << 10) + (\rs2 / 32 << 13) + (\rs3 / 32 << 16) + (\hint << 25)
.endm
.macro literal source, value; .4byte 0x5B + (\source << 19), \value; .endm
.macro argument source, offset; .4byte 0x5B + (\source << 19) + (1 << 21) + (2 << 23), \offset; .endm
.macro vector second, third=0, fourth=0
  .4byte 0x7B + ((\fourth + 255) / 256 << 7) + (\second << 8) + (\third << 16) + (\fourth << 24)
.endm
.macro raise n; slti x0, x0, 0x100 + \n; .endm
.macro lower n; slti x0, x0, 0x200 + \n; .endm
.macro set_priority n; slti x0, x0, 0x300 + \n; .endm
.macro rejoin label
  9: .pushsection .joins; .4byte 9b - .Lstart, \label - .Lstart; .popsection
.endm
.macro setup; ld s0, 0(a0); csrr s1, global_id; sh2add s2, s1, s0; .endm
.macro put value; sw \value, 0(s2); .endm
.text
.Lstart:
)";

/// Runs llvm-mc, and gives a file descriptor of the object.
int object_of(const std::string& text) {
  const int input = memfd_create("source", 0);
  const int output = memfd_create("object", 0);
  if (pwrite(input, text.data(), text.size(), 0) < 0) throw std::runtime_error("cannot write");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  const std::array<const char*, 5> arguments{LLVM_MC, "-triple=riscv64", "-filetype=obj",
                                             "-mattr=+m,+a,+zdinx,+zba,+zbb,+zacas,+zicond",
                                             nullptr};
  pid_t child = 0;
  int status = 1;
  posix_spawn(&child, LLVM_MC, &actions, nullptr, const_cast<char**>(arguments.data()), environ);
  waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&actions);
  close(input);
  if (status != 0) throw std::runtime_error("the kernel does not assemble");
  return output;
}

}  // namespace

const Assembled& assemble(const std::string& source) {
  static std::map<std::string, Assembled> known;
  if (known.contains(source)) return known[source];

  const int object = object_of(macros + source + "\n");
  const ElfReader elf(read_file("/proc/self/fd/" + std::to_string(object)));
  close(object);
  Assembled& result = known[source];
  for (const ElfReader::Section& section : elf.sections()) {
    const std::span bytes = std::as_bytes(std::span(section.contents));
    if (section.name == ".text") result.code.assign(bytes.begin(), bytes.end());
    if (section.name == ".joins") result.joins.assign(bytes.begin(), bytes.end());
  }
  return result;
}

}  // namespace heddle::test
