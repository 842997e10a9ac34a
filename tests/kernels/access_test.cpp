#include <random>

#include "model/kernels/value_text.h"
#include "tests/kernels/kernel_test.h"

namespace bufscope::test {
namespace {

using enum Likelihood;

/// The body of a kernel with the parameters below.
KernelFacts kernelWith(const std::string& body, const std::string& before = "") {
  const ProgramFacts program =
      compiled(inputOf(before +
                       "\nkernel void k(global int* a, global int* b, int n, float x) {"
                       "  size_t i = get_global_id(0); " +
                       body + " }"));
  if (program.kernels.empty()) throw std::runtime_error("it does not compile: " + body);
  return program.kernels.back();
}

template <typename T>
ArgumentValue valueOf(T value) {
  return {sizeof value, {reinterpret_cast<const char*>(&value), sizeof value}};
}

constexpr WorkSizes kSizes{.dimensions = 1, .global = {64, 1, 1}, .group = {16, 1, 1}};

ArgumentAccess accessOfA(const KernelFacts& kernel, int n, float x = 1,
                         const WorkSizes& sizes = kSizes) {
  const std::vector values{valueOf(1L), valueOf(1L), valueOf(n), valueOf(x)};
  const auto access = accessesOf(kernel, sizes, values).front();
  if (!access) throw std::runtime_error("it is undecided");
  return *access;
}

TEST(KernelAccess, FollowsPointersThroughHelpersCastsAndBuiltins) {
  const auto of = [](const std::string& body, const std::string& before = "") {
    return accessesIn({.kernels = {kernelWith(body, before)}});
  };
  EXPECT_THAT(of("b[i] = a[i];"), ElementsAre("read", "write"));
  EXPECT_THAT(of("a[i] += 1;"), ElementsAre("read-write", "none"));
  EXPECT_THAT(of("put(b + 1, get(a));",
                 "inline int get(global int* p) { return *p; }"
                 "__attribute__((noinline)) void put(global int* p, int v) { *p = v; }"),
              ElementsAre("read", "write"));
  EXPECT_THAT(of("other(b, a);", "kernel void other(global int* p, global int* q) { *p = *q; }"),
              ElementsAre("read", "write"));
  EXPECT_THAT(of("vstore4(vload4(i, (global float*)a), i, (global float*)b);"),
              ElementsAre("read", "write"));
  EXPECT_THAT(of("atomic_inc(a); prefetch(b, 4);"), ElementsAre("read-write", "none"));
  EXPECT_THAT(of("local int t[8]; event_t e = async_work_group_copy(t, a, 8, 0);"
                 "e = async_work_group_copy(b, t, 8, e); wait_group_events(1, &e);"),
              ElementsAre("read", "write"));
  EXPECT_THAT(of("x = frexp(x, a);"), ElementsAre("write", "none"));
  EXPECT_THAT(of("*(global S*)b = *(global S*)a;", "typedef struct { int v[9]; } S;"),
              ElementsAre("read", "write"));
  EXPECT_THAT(of("*(global int*)((size_t)a + 4) = ((size_t)b & 15) == 0;"),
              ElementsAre("write", "none"));
  EXPECT_THAT(of("for (; n > 0; --n) { b[i] = a[i]; global int* t = a; a = b; b = t; }"),
              ElementsAre("read-write", "read-write"));
}

TEST(KernelAccess, WhatGetsAwayStaysUnknown) {
  const auto of = [](const std::string& body, const std::string& before = "") {
    return accessesIn({.kernels = {kernelWith(body, before)}});
  };
  EXPECT_THAT(of("b[0] = elsewhere(a);", "int elsewhere(global int*);"),
              ElementsAre("unknown", "write"));
  EXPECT_THAT(of("((global ulong*)b)[0] = (ulong)a;"), ElementsAre("unknown", "write"));
  EXPECT_THAT(of("global int* all[3] = {a, b, a}; all[n][i] = 1;"),
              ElementsAre("unknown", "unknown"));
}

TEST(KernelAccess, AConstPointerThatIsCastIsWritten) {
  EXPECT_THAT(
      accessesIn(compiled(inputOf("kernel void k(global const int* a) { *(global int*)a = 1; }"))),
      ElementsAre("write"));
}

TEST(KernelAccess, ImagesCountByTheirCalls) {
  const ProgramFacts program = compiled(inputOf(R"(
    kernel void k(read_only image2d_t a, read_only image2d_t b, write_only image2d_t c) {
      write_imagef(c, (int2)0, convert_float4(read_imageui(a, (int2)0)) * get_image_width(b));
    })"));
  ASSERT_THAT(accessesIn(program), ElementsAre("read", "none", "write"));
  EXPECT_THAT(program.kernels[0].parameters[0].imageCalls, ElementsAre(kTrue, kFalse, kFalse));
  EXPECT_THAT(program.kernels[0].parameters[2].imageCalls, ElementsAre(kFalse, kFalse, kTrue));
}

TEST(KernelAccess, ScalarsSwitchReadsOnAndOff) {
  for (const char* body : {
           "b[i] = n ? a[i] : 5;",
           "if (n > 0 && i < 1000) b[i] = a[i];",
           "if ((int)i >= n) return; b[i] = a[i];",
           "int s = 0; for (int j = 0; j < n; ++j) { barrier(1); s += a[j]; } b[i] = s;",
           "for (int j = i; j < n; j += get_global_size(0)) b[j] = a[j];",
           "switch (n) { case 0: case 9: b[i] = 1; break; default: b[i] = a[i]; }",
           "b[i] = *((n & 2) != 0 ? a : b + 1);",
           "if (min(n, 7) * 2 - 1 > 0) b[i] = a[i];",
           "int k = 0; if (n == 3) k = 1; if (b[0] > 0) b[1] = 0; if (k) b[i] = a[i];",
       }) {
    const KernelFacts kernel = kernelWith(body);
    EXPECT_EQ(accessOfA(kernel, 0).loads, Never) << body;
    EXPECT_EQ(accessOfA(kernel, 3).usesOld, Certain) << body;
  }
}

TEST(KernelAccess, AValueThatIsLoadedAndDroppedIsNotRead) {
  const KernelFacts blend = kernelWith("int old = a[i]; a[i] = x != 0.0 ? x * old + n : n;");
  EXPECT_EQ(accessOfA(blend, 1, 0).loads, Certain);
  EXPECT_EQ(accessOfA(blend, 1, 0).usesLoaded, Never);
  EXPECT_EQ(accessOfA(blend, 1, 0.5F).usesOld, Certain);
  for (const char* body : {"((global int4*)a)[i].y = n;", "((global int4*)a)[i].lo = (int2)n;",
                           "global S* p = (global S*)a; S s = p[i]; s.v = n; p[i] = s;"})
    EXPECT_EQ(accessOfA(kernelWith(body, "typedef struct { int u, v; } S;"), 1).usesLoaded, Never)
        << body;
}

TEST(KernelAccess, WhatDependsOnDataIsOnlyPossible) {
  for (const char* body : {
           "if (b[i] != 0) b[i] = a[i];",
           "for (int j = 0; j < b[0]; ++j) b[j + 1] = a[j];",
           "for (int j = 0; j < n; ++j) if (j == 1000) b[j] = a[j];",
           "int j = 0; while (b[j] != 0) ++j; if (j == 0) b[i] = a[i];",
           "for (int j = 0;; ++j) { if (j == 2) { if (j < n - 1) *b = *a; if (b[j]) break; } }",
           "if (i == 17) b[i] = a[i];",
           "if (b[0]) goto in; for (; n > 0; --n) { b[n] = a[n]; in: b[1] += n; }",
       })
    EXPECT_EQ(accessOfA(kernelWith(body), 3).usesLoaded, Possible) << body;
}

TEST(KernelAccess, ScratchIsNotReadFirst) {
  for (const char* body : {"a[i] = n; barrier(CLK_GLOBAL_MEM_FENCE); b[i] = a[i ^ 1];",
                           "if (i == 0) *a = 0; barrier(CLK_GLOBAL_MEM_FENCE); atomic_inc(a);",
                           "atomic_xchg(a, n);"}) {
    const ArgumentAccess access = accessOfA(kernelWith(body), 3);
    EXPECT_EQ(access.stores, Certain) << body;
    EXPECT_EQ(access.usesOld, Never) << body;
  }
  EXPECT_EQ(accessOfA(kernelWith("for (int j = 0; j < n; ++j) a[i] += j;"), 3).usesOld, Certain);
}

TEST(KernelAccess, SizesAndOffsetsCount) {
  const KernelFacts kernel = kernelWith("if (i >= 64) a[i + n] = 1;");
  EXPECT_EQ(accessOfA(kernel, 2).stores, Never);
  WorkSizes shifted = kSizes;
  shifted.offset[0] = 100;
  EXPECT_EQ(accessOfA(kernel, 2, 1, shifted).storesAt, 102 * sizeof(int));
  EXPECT_EQ(accessOfA(kernel, 2, 1, {}).stores, Possible);
}

TEST(KernelAccess, StructsVectorsAndNullPointersSwitchToo) {
  const ProgramFacts program = compiled(inputOf(R"(
    typedef struct { float gain; struct { uchar on; short taps[2]; } filter; } Settings;
    kernel void k(global int* a, global int* b, global int* c, Settings s, int2 size) {
      if (s.filter.on) *a = 1;
      if (size.y > 4) *b = 1;
      if (c != 0) a[1] = 2;
    })"));
  ASSERT_EQ(program.kernels.size(), 1U);
  struct Settings {
    float gain;
    std::uint8_t on;
    std::uint8_t unused;
    std::array<std::int16_t, 3> taps;
  };
  const auto stores = [&](std::uint8_t on, int height, long pointer) {
    const std::vector values{valueOf(1L), valueOf(1L), valueOf(pointer),
                             valueOf(Settings{1.5F, on, 0, {-1, 2}}),
                             valueOf(std::array{9, height})};
    EXPECT_EQ(valueText(program.kernels[0].parameters[3].layout, values[3]),
              "{gain = 1.5, filter.on = " + std::to_string(on) + ", filter.taps = (-1, 2)}");
    std::vector<Likelihood> found;
    for (const auto& access : accessesOf(program.kernels[0], kSizes, values))
      if (access) found.push_back(access->stores);
    return found;
  };
  EXPECT_THAT(stores(0, 4, 0), ElementsAre(Never, Never, Never));
  EXPECT_THAT(stores(1, 5, 0), ElementsAre(Certain, Certain, Never));
  EXPECT_THAT(stores(0, -7, 1), ElementsAre(Certain, Never, Never));
}

/// Each condition is compiled for the kernel and for this test, which tries every work-item.
TEST(KernelAccess, NeverAndCertainAgreeWithRunningEveryWorkItem) {
  using uint = unsigned;
  // clang-format off
#define CONDITIONS(X)                                                                     \
  X(g - n < 3) X(uint(g - n) < 3U) X(g * n > 40) X(g % 7 == n) X(g / 5 >= n)              \
  X((g << 2) + n < 0) X((g >> 2) == n) X((n >> 1) + g < -2) X((g & n) > 20) X((g | n) < 2) \
  X((g ^ n) == 0) X(short(g * 1000 + n) < 0) X(uint(n) / 3U > uint(g)) X(n / 3 < -g)      \
  X(n % 4 == -1 || g > 70)
  // clang-format on
#define TEXT_AND_TEST(condition) \
  {#condition, []([[maybe_unused]] int g, int n) { return condition; }},
  const std::vector<std::pair<std::string, bool (*)(int, int)>> conditions{
      CONDITIONS(TEXT_AND_TEST)};
#undef TEXT_AND_TEST
#undef CONDITIONS
  std::string source = "#define uint(v) (uint)(v)\n#define short(v) (short)(v)\n";
  for (std::size_t i = 0; i < conditions.size(); ++i)
    source += "kernel void k" + std::to_string(i) +
              "(global int* a, global int* b, int n, float x) {"
              "int g = get_global_id(0); if (" +
              conditions[i].first + ") *a = 1; }";
  const ProgramFacts program = compiled(inputOf(source));
  ASSERT_EQ(program.kernels.size(), conditions.size());

  std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp, bugprone-random-generator-seed)
  std::map<Likelihood, int> verdicts;
  for (int round = 0; round < 6000; ++round) {
    const std::size_t which = random() % conditions.size();
    const int n = static_cast<int>(random() % 161) - 80;
    const WorkSizes sizes{1, {random() % 40, 0, 0}, {1 + random() % 50, 1, 1}};
    bool happens = false;
    for (std::uint64_t item = 0; item < sizes.global[0]; ++item)
      happens |= conditions[which].second(static_cast<int>(sizes.offset[0] + item), n);
    const Likelihood verdict = accessOfA(program.kernels[which], n, 1, sizes).stores;
    ASSERT_NE(verdict, happens ? Never : Certain) << conditions[which].first << " with n = " << n;
    ++verdicts[verdict];
  }
  EXPECT_LT(verdicts[Possible], 1500);
}

TEST(KernelFacts, SurviveTheirEncodingAndRefuseDamage) {
  const std::string bytes = encode(kernelWith("if (n > 2 && x < 1) b[i] = a[i * n];"));
  EXPECT_EQ(encode(decodeKernelFacts(bytes).value_or(KernelFacts())), bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_FALSE(decodeKernelFacts(bytes.substr(0, i)));
    for (const char byte : {'\0', '\x3f', '\xff'}) {
      std::string changed = bytes;
      changed[i] = byte;
      if (const auto facts = decodeKernelFacts(changed)) {
        EXPECT_EQ(accessesOf(*facts, kSizes, {}).size(), facts->parameters.size());
      }
    }
  }
}

TEST(KernelValues, AreShownByTheirType) {
  EXPECT_EQ(valueText(layoutNamed("int"), valueOf(-3)), "-3");
  EXPECT_EQ(valueText(layoutNamed("ulong"), valueOf(~0UL)), "18446744073709551615");
  EXPECT_EQ(valueText(layoutNamed("float3"), valueOf(std::array{0.1F, 2.F, -3.F, 9.F})),
            "(0.1, 2, -3)");
  EXPECT_EQ(valueText(layoutNamed("half"), valueOf(std::uint16_t{0xc100})), "-2.5");
  EXPECT_EQ(valueText(layoutNamed("double"), valueOf(0x0102)), "4 bytes: 02 01 00 00");
}

}  // namespace
}  // namespace bufscope::test
