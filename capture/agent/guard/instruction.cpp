#include "capture/agent/guard/instruction.h"

#include <cstring>

namespace bufscope::agent::guard {
namespace {

/// In the order of VEX's field for them.
enum class Prefix { None, Op66, OpF3, OpF2 };

struct Opcode {
  Prefix prefix = Prefix::None;
  bool isTwoByte = false;
  bool wide = false;
  unsigned indexHigh = 0;
  unsigned baseHigh = 0;
  std::uint8_t value = 0;

  unsigned integerSize() const { return wide ? 8 : prefix == Prefix::Op66 ? 2 : 4; }
};

struct Operand {
  unsigned width = 0;      ///< 0 if unknown.
  unsigned immediate = 0;  ///< The bytes that follow the address.
};

// clang-format off
Opcode readOpcode(const std::uint8_t*& code) {
  Opcode opcode;
  for (;; ++code) {
    if (*code == 0x66) opcode.prefix = std::max(opcode.prefix, Prefix::Op66);
    else if (*code == 0xf3) opcode.prefix = Prefix::OpF3;
    else if (*code == 0xf2) opcode.prefix = Prefix::OpF2;
    else if (*code != 0xf0) break;  // Lock.
  }
  unsigned rex = 0;
  if (*code == 0xc5 || (*code == 0xc4 && (code[1] & 0x1f) == 1)) {  // VEX, for the opcodes of 0F.
    if (*code++ == 0xc4) {
      rex = (~code[0] >> 5 & 3) | (code[1] >> 4 & 8);
      ++code;
    }
    opcode.prefix = static_cast<Prefix>(*code++ & 3);
    opcode.isTwoByte = true;
  } else {
    if ((*code & 0xf0) == 0x40) rex = *code++;
    opcode.isTwoByte = *code == 0x0f;
    if (opcode.isTwoByte) ++code;
  }
  opcode.wide = (rex & 8) != 0;
  opcode.indexHigh = (rex & 2) << 2;
  opcode.baseHigh = (rex & 1) << 3;
  opcode.value = *code++;
  return opcode;
}

Operand oneByteOperand(const Opcode& opcode, const std::uint8_t* modRm) {
  const unsigned full = opcode.integerSize();
  const unsigned width = (opcode.value & 1) != 0 ? full : 1;
  const unsigned immediate = std::min(width, 4U);
  if (opcode.value < 0x40 && (opcode.value & 7) < 4) return {width};  // add to cmp
  switch (opcode.value) {
    case 0x63: return {std::min(full, 4U)};                           // movsxd
    case 0x69: case 0x81: case 0xc7: return {width, immediate};       // imul, add to cmp, mov
    case 0x6b: case 0x83: case 0xc1: return {width, 1};               // imul, add to cmp, shifts
    case 0x85: case 0x87: case 0x89: case 0x8b: return {width};       // test, xchg, mov
    case 0xf7: return {width, (*modRm & 0x38) == 0 ? immediate : 0};  // test, not to idiv
    case 0xff: return {(*modRm & 0x30) == 0 ? width : 0};             // inc, dec
    default: return {};
  }
}

/// A vector of 32 bytes counts as 16.
unsigned twoByteWidth(const Opcode& opcode) {
  const bool is66 = opcode.prefix == Prefix::Op66;
  const bool isF3 = opcode.prefix == Prefix::OpF3;
  const unsigned scalar = isF3 ? 4 : opcode.prefix == Prefix::OpF2 ? 8 : 0;
  const unsigned integer = opcode.wide ? 8 : 4;
  switch (opcode.value) {
    case 0x10: case 0x11: case 0x28: case 0x29: case 0x2b:                      // Moves.
    case 0x51: case 0x58: case 0x59: case 0x5c: case 0x5d: case 0x5e: case 0x5f:  // sqrt to max
      return scalar != 0 ? scalar : 16;
    case 0x12: case 0x13: case 0x16: case 0x17: return 8;   // Half moves.
    case 0x2a: return scalar != 0 ? integer : 0;            // From an integer.
    case 0x2c: case 0x2d: case 0x5a: return scalar;         // Other conversions.
    case 0x2e: case 0x2f: return is66 ? 8 : 4;              // Comparisons.
    case 0x6e: case 0x7e: return isF3 ? 8 : integer;        // movd, movq
    case 0x6f: case 0x7f: case 0xe7: return is66 || isF3 ? 16 : 8;
    case 0xd6: return is66 ? 8 : 0;                         // movq
    case 0xaf: case 0xb1: case 0xc1: return opcode.integerSize();  // imul, cmpxchg, xadd
    case 0xb7: case 0xbf: return 2;                         // movzx, movsx
    default: return 0;
  }
}
// clang-format on

std::uint64_t effectiveAddress(const std::uint8_t* code, const Opcode& opcode, unsigned immediate,
                               const std::array<std::uint64_t, 16>& registers) {
  const unsigned mode = *code >> 6;
  unsigned base = *code++ & 7;
  const bool hasIndex = base == 4;
  std::uint64_t address = 0;
  if (hasIndex) {
    const unsigned index = (*code >> 3 & 7) | opcode.indexHigh;
    if (index != 4) address = registers[index] << (*code >> 6);
    base = *code++ & 7;
  }
  const bool hasBase = mode != 0 || base != 5;
  if (hasBase) address += registers[base | opcode.baseHigh];
  if (mode == 1) return address + static_cast<std::int8_t>(*code);
  if (mode == 0 && hasBase) return address;
  std::int32_t displacement = 0;
  std::memcpy(&displacement, code, sizeof displacement);
  if (!hasBase && !hasIndex)
    address = reinterpret_cast<std::uintptr_t>(code) + sizeof displacement + immediate;
  return address + displacement;
}

}  // namespace

Range touchedByX86(const std::uint8_t* code, const std::array<std::uint64_t, 16>& registers,
                   std::uintptr_t address) {
  const Opcode opcode = readOpcode(code);
  const Operand operand =
      opcode.isTwoByte ? Operand{twoByteWidth(opcode)} : oneByteOperand(opcode, code);
  if (operand.width > 1) {
    const std::uint64_t before =
        address - effectiveAddress(code, opcode, operand.immediate, registers);
    if (before < operand.width)
      return {address, address + static_cast<std::uintptr_t>(operand.width - before)};
  }
  return {address, address + 1};
}

Access accessByArm64(std::uint32_t instruction) {
  const auto bit = [instruction](int index) { return (instruction >> index & 1) != 0; };
  if ((instruction & 0x3a000000) == 0x38000000) {
    const bool isAtomic = !bit(24) && bit(21) && !bit(11) && !bit(10);
    const bool extendsSign = bit(23) && !bit(26);
    return isAtomic ? Access::Unknown : bit(22) || extendsSign ? Access::Load : Access::Store;
  }
  const bool isPair = (instruction & 0x3a000000) == 0x28000000;
  const bool isStructure = (instruction & 0xbe000000) == 0x0c000000;
  const bool isOrdered = (instruction & 0x3f200000) == 0x08000000;
  if (!isPair && !isStructure && !isOrdered) return Access::Unknown;
  return bit(22) ? Access::Load : Access::Store;
}

Range touchedByArm64(std::uint32_t instruction, std::uint64_t base, std::uintptr_t address) {
  const auto bit = [instruction](int index) { return (instruction >> index & 1) != 0; };
  const unsigned size = instruction >> 30;
  const bool isVector = bit(26);
  unsigned width = 1;
  bool hasScaledOffset = true;
  if ((instruction & 0x3a000000) == 0x38000000) {
    width = isVector && bit(23) ? 16 : 1U << size;
    const bool byRegister = bit(21) && bit(11) && !bit(10);
    const bool byImmediate = !bit(21);
    const unsigned offset = instruction >> 12 & 0x1ff;
    hasScaledOffset = bit(24) || (byRegister && bit(12)) || (byImmediate && offset % width == 0);
  } else if ((instruction & 0x3a000000) == 0x28000000) {
    // Either half of a pair may be the one that faults.
    width = 4U << (isVector ? size : size >> 1);
  }
  // The address may be any within an unaligned access.
  const bool isAligned = hasScaledOffset && base % width == 0 && address % width == 0;
  return {address, address + (isAligned ? width : 1)};
}

}  // namespace bufscope::agent::guard
