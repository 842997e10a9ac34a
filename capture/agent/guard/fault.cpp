#include "capture/agent/guard/fault.h"

#include <cstring>

#include "capture/agent/guard/instruction.h"

namespace bufscope::agent::guard {

#if defined(__x86_64__)

Access accessOf(const ucontext_t& context, std::uintptr_t /*address*/) {
  constexpr greg_t kPageFault = 14;
  constexpr greg_t kWrite = 2;
  constexpr greg_t kFetch = 16;
  const greg_t error = context.uc_mcontext.gregs[REG_ERR];
  if (context.uc_mcontext.gregs[REG_TRAPNO] != kPageFault) return Access::Unknown;
  if ((error & kFetch) != 0) return Access::Fetch;
  return (error & kWrite) != 0 ? Access::Store : Access::Load;
}

std::uintptr_t instructionOf(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RIP];
}

Range touchedBy(const ucontext_t& context, std::uintptr_t address) {
  static constexpr std::array kEncoded{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                       REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                       REG_R12, REG_R13, REG_R14, REG_R15};
  std::array<std::uint64_t, kEncoded.size()> registers{};
  for (std::size_t i = 0; i < registers.size(); ++i)
    registers[i] = context.uc_mcontext.gregs[kEncoded[i]];
  return touchedByX86(reinterpret_cast<const std::uint8_t*>(instructionOf(context)), registers,
                      address);
}

#elif defined(__aarch64__)

Access accessOf(const ucontext_t& context, std::uintptr_t address) {
  struct Entry {
    std::uint32_t magic;
    std::uint32_t size;
    std::uint64_t syndrome;
  };
  constexpr std::uint32_t kSyndromeMagic = 0x45535201;
  constexpr std::uint64_t kInstructionAbort = 0x20;
  constexpr std::uint64_t kWrite = 1 << 6;
  constexpr std::uint64_t kCacheMaintenance = 1 << 8;
  const auto& entries = context.uc_mcontext.__reserved;
  Entry entry{};
  for (std::size_t at = 0; at + sizeof entry <= sizeof entries; at += entry.size) {
    std::memcpy(&entry, &entries[at], sizeof entry);
    if (entry.size == 0) break;
    if (entry.magic != kSyndromeMagic) continue;
    if ((entry.syndrome >> 26 & 0x3f) == kInstructionAbort) return Access::Fetch;
    if ((entry.syndrome & kCacheMaintenance) != 0) return Access::Unknown;
    return (entry.syndrome & kWrite) != 0 ? Access::Store : Access::Load;
  }
  // Emulators give no syndrome.
  if (address == context.uc_mcontext.pc) return Access::Fetch;
  return accessByArm64(*reinterpret_cast<const std::uint32_t*>(context.uc_mcontext.pc));
}

std::uintptr_t instructionOf(const ucontext_t& context) { return context.uc_mcontext.pc; }

Range touchedBy(const ucontext_t& context, std::uintptr_t address) {
  const auto instruction = *reinterpret_cast<const std::uint32_t*>(instructionOf(context));
  const unsigned base = instruction >> 5 & 31;
  return touchedByArm64(
      instruction, base == 31 ? context.uc_mcontext.sp : context.uc_mcontext.regs[base], address);
}

#elif defined(__arm__)

Access accessOf(const ucontext_t& context, std::uintptr_t /*address*/) {
  constexpr unsigned long kWrite = 1 << 11;
  if (context.uc_mcontext.fault_address == context.uc_mcontext.arm_pc) return Access::Fetch;
  return (context.uc_mcontext.error_code & kWrite) != 0 ? Access::Store : Access::Load;
}

std::uintptr_t instructionOf(const ucontext_t& context) { return context.uc_mcontext.arm_pc; }

Range touchedBy(const ucontext_t& /*context*/, std::uintptr_t address) {
  return {address, address + 1};
}

#else

Access accessOf(const ucontext_t& /*context*/, std::uintptr_t /*address*/) {
  return Access::Unknown;
}

std::uintptr_t instructionOf(const ucontext_t& /*context*/) { return 0; }

Range touchedBy(const ucontext_t& /*context*/, std::uintptr_t address) {
  return {address, address + 1};
}

#endif

}  // namespace bufscope::agent::guard
