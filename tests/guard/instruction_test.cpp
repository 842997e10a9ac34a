#include "capture/agent/guard/instruction.h"

#include "tests/guard/guard_test.h"

namespace bufscope::test {
namespace {

using Instruction = GuardTest;

#if defined(__x86_64__)

/// Runs `text` with %0 a register that holds `address`, and %1 one that holds 2.
#define WIDTH(text, address)                                                            \
  (guardAll(), [&] {                                                                    \
    asm volatile(text : : "r"(address), "r"(2L) : "rax", "r9", "xmm0", "cc", "memory"); \
    const std::vector<Touch> all = touches();                                           \
    return all.size() == 1 ? all[0].range.size() : 0;                                   \
  }())

TEST_F(Instruction, CommonOnesGiveTheirWidth) {
  char* const at = page(1);
  EXPECT_EQ(WIDTH("movb $1, (%0)", at), 1U);
  EXPECT_EQ(WIDTH("movw $1, 6(%0)", at), 2U);
  EXPECT_EQ(WIDTH("movl (%0,%1,4), %%eax", at), 4U);
  EXPECT_EQ(WIDTH("mov %0, %%r9; movq %%rax, 1000(%%r9)", at), 8U);
  EXPECT_EQ(WIDTH("mov %1, %%r9; movzwl -4(%0,%%r9,2), %%eax", at), 2U);
  EXPECT_EQ(WIDTH("movzbl (%0), %%eax", at), 1U);
  EXPECT_EQ(WIDTH("movslq (%0), %%rax", at), 4U);
  EXPECT_EQ(WIDTH("lock addl $1, (%0)", at), 4U);
  EXPECT_EQ(WIDTH("movss %%xmm0, (%0)", at), 4U);
  EXPECT_EQ(WIDTH("addsd (%0), %%xmm0", at), 8U);
  EXPECT_EQ(WIDTH("ucomiss (%0), %%xmm0", at), 4U);
  EXPECT_EQ(WIDTH("movq (%0), %%xmm0", at), 8U);
  EXPECT_EQ(WIDTH("movups %%xmm0, 3(%0)", at), 16U);
  EXPECT_EQ(WIDTH("pinsrw $0, (%0), %%xmm0", at), 1U);
  if (!__builtin_cpu_supports("avx")) return;
  EXPECT_EQ(WIDTH("vmulss (%0), %%xmm0, %%xmm0", at), 4U);
  EXPECT_EQ(WIDTH("mov %0, %%r9; vmovdqu %%ymm0, (%%r9); vzeroupper", at), 16U);
}

TEST_F(Instruction, OneThatBeginsOnThePageBeforeGivesOnlyTheRest) {
  guard(1, pages(1, 1));
  asm volatile("movq $1, -5(%0)" : : "r"(page(1)) : "memory");
  const std::vector<Touch> all = touches();
  ASSERT_THAT(all, SizeIs(1));
  EXPECT_EQ(all[0].range, Range::of(page(1), 3));
}

TEST_F(Instruction, AStaticArrayIsReachedFromTheInstructionPointer) {
  static std::array<int, 1 << 12> array;
  guard(1, Range::of(array.data(), sizeof array));
  asm volatile("movl $1, %0" : "=m"(array[1 << 11]));
  agent::dropGuards(1);
  const std::vector<Touch> all = touches();
  ASSERT_THAT(all, SizeIs(1));
  EXPECT_EQ(all[0].range, Range::of(&array[1 << 11], 4));
}

#endif

TEST_F(Instruction, AlignedOnesOfArm64GiveTheirWidth) {
  const auto width = [](std::uint32_t instruction, std::uint64_t base = 0x1000) {
    return agent::guard::touchedByArm64(instruction, base, 0x1000).size();
  };
  EXPECT_EQ(width(0x39000001), 1U);         // strb w1, [x0]
  EXPECT_EQ(width(0x79400001), 2U);         // ldrh w1, [x0]
  EXPECT_EQ(width(0xbd000000), 4U);         // str s0, [x0]
  EXPECT_EQ(width(0xf8627801), 8U);         // ldr x1, [x0, x2, lsl #3]
  EXPECT_EQ(width(0x3dc00000), 16U);        // ldr q0, [x0]
  EXPECT_EQ(width(0xa9000801), 8U);         // stp x1, x2, [x0]
  EXPECT_EQ(width(0xf9400001, 0xffd), 1U);  // ldr x1, [x0], from the page before
  EXPECT_EQ(width(0xf8626801), 1U);         // ldr x1, [x0, x2]
}

TEST_F(Instruction, ThoseOfArm64TellLoadsFromStores) {
  using agent::guard::Access;
  using agent::guard::accessByArm64;
  // ldr w, ldrsw, ldp q, ldr q, ld1, ldar
  for (const std::uint32_t each :
       {0xb9400020U, 0xb8a26820U, 0xad400420U, 0x3dc00020U, 0x4c407020U, 0x88dffc20U})
    EXPECT_EQ(accessByArm64(each), Access::Load) << std::hex << each;
  // str w, stp x, str q, st1, stlr
  for (const std::uint32_t each : {0xb9000020U, 0xa9000440U, 0x3d800020U, 0x4c007020U, 0x889ffc20U})
    EXPECT_EQ(accessByArm64(each), Access::Store) << std::hex << each;
  // ldaddal, casal, dc zva
  for (const std::uint32_t each : {0xb8e00020U, 0x88e0fc22U, 0xd50b7420U})
    EXPECT_EQ(accessByArm64(each), Access::Unknown) << std::hex << each;
}

}  // namespace
}  // namespace bufscope::test
