#include "models/isa/encodings.hpp"

#include <fmt/core.h>

#include <array>
#include <string_view>
#include <vector>

#include "heddle/abi/abi.h"

namespace heddle::isa {
namespace {

using namespace formats;
using Op = Operation;

constexpr std::uint32_t loads = 0x03, misc_mem = 0x0F, op_imm = 0x13, auipc = 0x17;
constexpr std::uint32_t op_imm_32 = 0x1B, stores = 0x23, amo = 0x2F, op = 0x33, lui = 0x37;
constexpr std::uint32_t op_32 = 0x3B, madd = 0x43, msub = 0x47, nmsub = 0x4B, nmadd = 0x4F;
constexpr std::uint32_t op_fp = 0x53, branches = 0x63, jalr = 0x67, jal = 0x6F, system = 0x73;
constexpr std::uint32_t opcode_mask = 0x7F;

constexpr std::uint32_t code(std::uint32_t opcode, std::uint32_t funct3 = 0,
                             std::uint32_t funct7 = 0, std::uint32_t rs2 = 0) {
  return opcode | funct3 << 12 | rs2 << 20 | funct7 << 25;
}
constexpr std::uint32_t custom(std::uint32_t group, std::uint32_t function) {
  return code(HEDDLE_OPCODE_CUSTOM, group, function);
}
constexpr std::uint32_t hint(std::uint32_t operation) {
  return code(op_imm, 2) | operation << HEDDLE_PRIORITY_SHIFT << 20;
}

constexpr Encoding table[] = {
    // HINTs come first, because `slti` matches them too
    {"raise", hint(HEDDLE_RAISE), priority, Kind::raise_priority},
    {"lower", hint(HEDDLE_LOWER), priority, Kind::lower_priority},
    {"set_priority", hint(HEDDLE_SET), priority, Kind::set_priority},
    // RV64I
    {"lui", code(lui), upper, Op::add},
    {"auipc", code(auipc), upper_pc, Op::add},
    {"jal", code(jal), jump, Kind::jump},
    {"jalr", code(jalr), formats::load, Kind::jump_register},
    {"beq", code(branches), branch, Op::beq},
    {"bne", code(branches, 1), branch, Op::bne},
    {"blt", code(branches, 4), branch, Op::blt},
    {"bge", code(branches, 5), branch, Op::bge},
    {"bltu", code(branches, 6), branch, Op::bltu},
    {"bgeu", code(branches, 7), branch, Op::bgeu},
    {"lb", code(loads), formats::load, Kind::load},
    {"lh", code(loads, 1), formats::load, Kind::load},
    {"lw", code(loads, 2), formats::load, Kind::load},
    {"ld", code(loads, 3), formats::load, Kind::load},
    {"lbu", code(loads, 4), formats::load, Kind::load},
    {"lhu", code(loads, 5), formats::load, Kind::load},
    {"lwu", code(loads, 6), formats::load, Kind::load},
    {"sb", code(stores), formats::store, Kind::store},
    {"sh", code(stores, 1), formats::store, Kind::store},
    {"sw", code(stores, 2), formats::store, Kind::store},
    {"sd", code(stores, 3), formats::store, Kind::store},
    {"addi", code(op_imm), immediate, Op::add},
    {"slti", code(op_imm, 2), immediate, Op::slt},
    {"sltiu", code(op_imm, 3), immediate, Op::sltu},
    {"xori", code(op_imm, 4), immediate, Op::bit_xor},
    {"ori", code(op_imm, 6), immediate, Op::bit_or},
    {"andi", code(op_imm, 7), immediate, Op::bit_and},
    {"slli", code(op_imm, 1), shift, Op::sll},
    {"srli", code(op_imm, 5), shift, Op::srl},
    {"srai", code(op_imm, 5, 0x20), shift, Op::sra},
    {"addiw", code(op_imm_32), immediate, Op::addw},
    {"slliw", code(op_imm_32, 1), word_shift, Op::sllw},
    {"srliw", code(op_imm_32, 5), word_shift, Op::srlw},
    {"sraiw", code(op_imm_32, 5, 0x20), word_shift, Op::sraw},
    {"add", code(op), binary, Op::add},
    {"sll", code(op, 1), binary, Op::sll},
    {"slt", code(op, 2), binary, Op::slt},
    {"sltu", code(op, 3), binary, Op::sltu},
    {"xor", code(op, 4), binary, Op::bit_xor},
    {"srl", code(op, 5), binary, Op::srl},
    {"or", code(op, 6), binary, Op::bit_or},
    {"and", code(op, 7), binary, Op::bit_and},
    {"sub", code(op, 0, 0x20), binary, Op::sub},
    {"sra", code(op, 5, 0x20), binary, Op::sra},
    {"addw", code(op_32), binary, Op::addw},
    {"subw", code(op_32, 0, 0x20), binary, Op::subw},
    {"sllw", code(op_32, 1), binary, Op::sllw},
    {"srlw", code(op_32, 5), binary, Op::srlw},
    {"sraw", code(op_32, 5, 0x20), binary, Op::sraw},
    {"fence", code(misc_mem), fence, Kind::fence},
    {"fence.i", code(misc_mem, 1), fence, Kind::fence},
    {"ecall", code(system), bare, Kind::ecall},
    {"ebreak", code(system, 0, 0, 1), bare, Kind::ebreak},
    // Machine mode and Zicsr
    {"mret", code(system, 0, 0x18, 2), bare, Kind::mret},
    {"wfi", code(system, 0, 0x8, 5), bare, Kind::wfi},
    {"csrrw", code(system, 1), csr, Kind::csr},
    {"csrrs", code(system, 2), csr, Kind::csr},
    {"csrrc", code(system, 3), csr, Kind::csr},
    {"csrrwi", code(system, 5), csr_immediate, Kind::csr},
    {"csrrsi", code(system, 6), csr_immediate, Kind::csr},
    {"csrrci", code(system, 7), csr_immediate, Kind::csr},
    // M
    {"mul", code(op, 0, 0x1), binary, Op::mul},
    {"mulh", code(op, 1, 0x1), binary, Op::mulh},
    {"mulhsu", code(op, 2, 0x1), binary, Op::mulhsu},
    {"mulhu", code(op, 3, 0x1), binary, Op::mulhu},
    {"div", code(op, 4, 0x1), binary, Op::div},
    {"divu", code(op, 5, 0x1), binary, Op::divu},
    {"rem", code(op, 6, 0x1), binary, Op::rem},
    {"remu", code(op, 7, 0x1), binary, Op::remu},
    {"mulw", code(op_32, 0, 0x1), binary, Op::mulw},
    {"divw", code(op_32, 4, 0x1), binary, Op::divw},
    {"divuw", code(op_32, 5, 0x1), binary, Op::divuw},
    {"remw", code(op_32, 6, 0x1), binary, Op::remw},
    {"remuw", code(op_32, 7, 0x1), binary, Op::remuw},
    // A and Zacas, in both widths
    {"lr", code(amo, 2, 0x8), reserve, Kind::load_reserved},
    {"sc", code(amo, 2, 0xC), atomic, Kind::store_conditional},
    {"amoadd", code(amo, 2), atomic, AtomicOperation::add},
    {"amoswap", code(amo, 2, 0x4), atomic, AtomicOperation::swap},
    {"amoxor", code(amo, 2, 0x10), atomic, AtomicOperation::bit_xor},
    {"amocas", code(amo, 2, 0x14), atomic, AtomicOperation::compare_and_swap},
    {"amoor", code(amo, 2, 0x20), atomic, AtomicOperation::bit_or},
    {"amoand", code(amo, 2, 0x30), atomic, AtomicOperation::bit_and},
    {"amomin", code(amo, 2, 0x40), atomic, AtomicOperation::min},
    {"amomax", code(amo, 2, 0x50), atomic, AtomicOperation::max},
    {"amominu", code(amo, 2, 0x60), atomic, AtomicOperation::min_unsigned},
    {"amomaxu", code(amo, 2, 0x70), atomic, AtomicOperation::max_unsigned},
    // Zba
    {"sh1add", code(op, 2, 0x10), binary, Op::sh1add},
    {"sh2add", code(op, 4, 0x10), binary, Op::sh2add},
    {"sh3add", code(op, 6, 0x10), binary, Op::sh3add},
    {"add.uw", code(op_32, 0, 0x4), binary, Op::add_uw},
    {"sh1add.uw", code(op_32, 2, 0x10), binary, Op::sh1add_uw},
    {"sh2add.uw", code(op_32, 4, 0x10), binary, Op::sh2add_uw},
    {"sh3add.uw", code(op_32, 6, 0x10), binary, Op::sh3add_uw},
    {"slli.uw", code(op_imm_32, 1, 0x4), shift, Op::sll_uw},
    // Zbb
    {"andn", code(op, 7, 0x20), binary, Op::andn},
    {"orn", code(op, 6, 0x20), binary, Op::orn},
    {"xnor", code(op, 4, 0x20), binary, Op::xnor},
    {"min", code(op, 4, 0x5), binary, Op::min},
    {"minu", code(op, 5, 0x5), binary, Op::minu},
    {"max", code(op, 6, 0x5), binary, Op::max},
    {"maxu", code(op, 7, 0x5), binary, Op::maxu},
    {"rol", code(op, 1, 0x30), binary, Op::rol},
    {"ror", code(op, 5, 0x30), binary, Op::ror},
    {"rolw", code(op_32, 1, 0x30), binary, Op::rolw},
    {"rorw", code(op_32, 5, 0x30), binary, Op::rorw},
    {"rori", code(op_imm, 5, 0x30), shift, Op::ror},
    {"roriw", code(op_imm_32, 5, 0x30), word_shift, Op::rorw},
    {"clz", code(op_imm, 1, 0x30, 0), unary, Op::clz},
    {"ctz", code(op_imm, 1, 0x30, 1), unary, Op::ctz},
    {"cpop", code(op_imm, 1, 0x30, 2), unary, Op::cpop},
    {"sext.b", code(op_imm, 1, 0x30, 4), unary, Op::sext_b},
    {"sext.h", code(op_imm, 1, 0x30, 5), unary, Op::sext_h},
    {"clzw", code(op_imm_32, 1, 0x30, 0), unary, Op::clzw},
    {"ctzw", code(op_imm_32, 1, 0x30, 1), unary, Op::ctzw},
    {"cpopw", code(op_imm_32, 1, 0x30, 2), unary, Op::cpopw},
    {"zext.h", code(op_32, 4, 0x4, 0), unary, Op::zext_h},
    {"orc.b", code(op_imm, 5, 0x14, 7), unary, Op::orc_b},
    {"rev8", code(op_imm, 5, 0x35, 24), unary, Op::rev8},
    // Zicond
    {"czero.eqz", code(op, 5, 0x7), binary, Op::czero_eqz},
    {"czero.nez", code(op, 7, 0x7), binary, Op::czero_nez},
    // Zfinx and Zdinx, in both precisions
    {"fmadd.{}", code(madd), float_fused, Op::fmadd},
    {"fmsub.{}", code(msub), float_fused, Op::fmsub},
    {"fnmsub.{}", code(nmsub), float_fused, Op::fnmsub},
    {"fnmadd.{}", code(nmadd), float_fused, Op::fnmadd},
    {"fadd.{}", code(op_fp), float_rounded, Op::fadd},
    {"fsub.{}", code(op_fp, 0, 0x4), float_rounded, Op::fsub},
    {"fmul.{}", code(op_fp, 0, 0x8), float_rounded, Op::fmul},
    {"fdiv.{}", code(op_fp, 0, 0xC), float_rounded, Op::fdiv},
    {"fsqrt.{}", code(op_fp, 0, 0x2C, 0), float_convert, Op::fsqrt},
    {"fsgnj.{}", code(op_fp, 0, 0x10), float_exact, Op::fsgnj},
    {"fsgnjn.{}", code(op_fp, 1, 0x10), float_exact, Op::fsgnjn},
    {"fsgnjx.{}", code(op_fp, 2, 0x10), float_exact, Op::fsgnjx},
    {"fmin.{}", code(op_fp, 0, 0x14), float_exact, Op::fmin},
    {"fmax.{}", code(op_fp, 1, 0x14), float_exact, Op::fmax},
    {"fle.{}", code(op_fp, 0, 0x50), float_exact, Op::fle},
    {"flt.{}", code(op_fp, 1, 0x50), float_exact, Op::flt},
    {"feq.{}", code(op_fp, 2, 0x50), float_exact, Op::feq},
    {"fclass.{}", code(op_fp, 1, 0x70, 0), float_classify, Op::fclass},
    {"fcvt.w.{}", code(op_fp, 0, 0x60, 0), float_convert, Op::to_w},
    {"fcvt.wu.{}", code(op_fp, 0, 0x60, 1), float_convert, Op::to_wu},
    {"fcvt.l.{}", code(op_fp, 0, 0x60, 2), float_convert, Op::to_l},
    {"fcvt.lu.{}", code(op_fp, 0, 0x60, 3), float_convert, Op::to_lu},
    {"fcvt.{}.w", code(op_fp, 0, 0x68, 0), float_convert, Op::from_w},
    {"fcvt.{}.wu", code(op_fp, 0, 0x68, 1), float_convert, Op::from_wu},
    {"fcvt.{}.l", code(op_fp, 0, 0x68, 2), float_convert, Op::from_l},
    {"fcvt.{}.lu", code(op_fp, 0, 0x68, 3), float_convert, Op::from_lu},
    {"fcvt.s.d", code(op_fp, 0, 0x20, 1), float_resize, Op::from_other_precision},
    {"fcvt.d.s", code(op_fp, 0, 0x21, 0), float_resize, Op::from_other_precision},
    // Heddle's own
    {"exit", custom(HEDDLE_GROUP_CONTROL, HEDDLE_EXIT), bare, Kind::exit},
    {"barrier", custom(HEDDLE_GROUP_CONTROL, HEDDLE_BARRIER), bare, Kind::barrier},
    {"signal", custom(HEDDLE_GROUP_CONTROL, HEDDLE_SIGNAL), bare, Kind::signal},
    {"sync_warp", custom(HEDDLE_GROUP_WARP, HEDDLE_SYNC_WARP), mask_only, Kind::sync_warp},
    {"ballot", custom(HEDDLE_GROUP_WARP, HEDDLE_BALLOT), binary, Kind::ballot},
    {"active_mask", custom(HEDDLE_GROUP_WARP, HEDDLE_ACTIVE_MASK), result_only, Kind::active_mask},
    {"shuffle", code(HEDDLE_OPCODE_SHUFFLE), ternary, Kind::shuffle},
    {"madd", code(HEDDLE_OPCODE_SHUFFLE, 1, 0), ternary, Op::madd},
    {"maddw", code(HEDDLE_OPCODE_SHUFFLE, 1, 1), ternary, Op::maddw},
    {"select", code(HEDDLE_OPCODE_SHUFFLE, 1, 2), ternary, Op::select},
    {"amofadd_w", code(HEDDLE_OPCODE_SHUFFLE, 2), float_atomic, AtomicOperation::add_float},
    {"amofadd_d", code(HEDDLE_OPCODE_SHUFFLE, 3), float_atomic, AtomicOperation::add_float},
    {"rcp", custom(HEDDLE_GROUP_SPECIAL, HEDDLE_RCP), unary, Op::rcp},
    {"rsqrt", custom(HEDDLE_GROUP_SPECIAL, HEDDLE_RSQRT), unary, Op::rsqrt},
    {"exp2", custom(HEDDLE_GROUP_SPECIAL, HEDDLE_EXP2), unary, Op::exp2},
    {"log2", custom(HEDDLE_GROUP_SPECIAL, HEDDLE_LOG2), unary, Op::log2},
    {"sin", custom(HEDDLE_GROUP_SPECIAL, HEDDLE_SIN), unary, Op::sin},
    {"cos", custom(HEDDLE_GROUP_SPECIAL, HEDDLE_COS), unary, Op::cos},
};

}  // namespace

std::span<const Encoding> encodings() { return table; }

std::string stock_assembly(const Encoding& encoding) {
  const std::uint32_t bits = encoding.match;
  if (encoding.format.immediate == Immediate::amount) {
    return fmt::format("slti x0, x0, {} + $0", bits >> 20);
  }
  const std::uint32_t opcode = bits & opcode_mask;
  if (opcode != HEDDLE_OPCODE_CUSTOM && opcode != HEDDLE_OPCODE_SHUFFLE) return "";

  // Each operand but the last is followed by a comma and a space.
  const std::string_view syntax = encoding.format.syntax;
  const auto operand = [&](char symbol) {
    const std::size_t place = syntax.find(symbol);
    return place == std::string_view::npos ? "x0" : fmt::format("${}", place / 3);
  };
  const bool has_three_sources = operand('3') != "x0";
  return fmt::format(".insn {} {}, {}, {}, {}, {}, {}{}", has_three_sources ? "r4" : "r", opcode,
                     bits >> 12 & 7, bits >> 25, operand('d'), operand('1'), operand('2'),
                     has_three_sources ? ", " + operand('3') : "");
}

const Encoding* find_encoding(std::uint32_t bits) {
  static const auto by_opcode = [] {
    std::array<std::vector<const Encoding*>, opcode_mask + 1> lists;
    for (const Encoding& encoding : table) lists[encoding.match & opcode_mask].push_back(&encoding);
    return lists;
  }();
  for (const Encoding* encoding : by_opcode[bits & opcode_mask]) {
    if ((bits & ~encoding->format.fields) == encoding->match) return encoding;
  }
  return nullptr;
}

}  // namespace heddle::isa
