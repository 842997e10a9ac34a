#include "tests/simulation/simulation_test.h"

namespace bufscope::test {
namespace {

struct KernelCase {
  const char* name;
  const char* source;
  const char* steps;
  const char* finding = "";  ///< "RULE SEVERITY". Nothing is expected if it is empty.
  const char* words = "";
};

std::ostream& operator<<(std::ostream& out, const KernelCase& each) { return out << each.name; }

constexpr const char* kOverrun = "kernel-out-of-bounds error";
constexpr const char* kUnwritten = "read-before-write warning";
constexpr const char* kRace = "kernel-data-race warning";

// The overruns are short, and end within the alignment of PoCL's allocations.
// clang-format off
const KernelCase kKernelCases[] = {
  {"rounded_up", "", "new 4080; run set 1024 32 b0", kOverrun,
   "16 bytes past the end of .* which has 4,080 bytes. That is work-item 1023, at line 5 .*a\\[I\\] = 1;"},
  {"rounded_up_with_guard", "kernel void k(G int* a, int n) { if (I < n) a[I] = 1; }", "new 4080; run k 1024 32 b0 1020"},
  {"named_like_a_function", "kernel void k(G int* dot, int step) { dot[I * step] = 1; }", "new 120; run k 16 0 b0 2", kOverrun},
  {"past_a_sub_buffer", "", "full 4096; sub 0 0 1024; run set 260 4 b1", kOverrun, "16 bytes past.*sub-buffer ends"},
  {"before_a_sub_buffer", "kernel void k(G const int* a, G int* b) { b[I] = a[(int)I - 1]; }",
   "full 4096; sub 0 1024 1024; new 1024; run k 256 0 b1 b2", kOverrun, "reads up to 4 bytes before the start.*work-item 0"},
  {"later_launch_with_new_size", "", "new 4080; run set 64 4 b0; run set 64 4 b0; run set 64 4 b0; run set 1024 4 b0", kOverrun},
  {"index_from_data", "kernel void k(G const int* a, G int* b) { b[a[I]] = 1; }", "full 4096; new 4088; run k 1024 0 b0 b1", kOverrun, "8 bytes past"},
  {"second_dimension", "kernel void k(G char* a) { a[get_global_id(1) * 30 + I] = I; }", "new 240; run k 32x8 8x4 b0", kOverrun, "work-item \\(31, 7\\)"},
  {"local_size_in_elements", "kernel void k(G int* a, local int* t) { t[get_local_id(0)] = 1; barrier(1); a[I] = t[0]; }",
   "new 64; run k 16 16 b0 l16", kOverrun, "48 bytes past the end of the local memory 't'"},
  {"constant_table", "constant int table[3] = {1, 2, 3}; kernel void k(G int* a) { a[I] = table[I]; }", "new 16; run k 4 4 b0", kOverrun, "the constant 'table'"},
  {"svm", "", "svm 1000; run set 250 0 b0", kOverrun, "4 bytes past"},
  {"svm_within", "", "svm 1000; run set 249 0 b0"},
  {"in_a_helper", "void put(G int* p, int i) {\n p[i] = 1; }\nkernel void k(G int* a) { put(a, I); }", "new 60; run k 16 0 b0", kOverrun, "line 7"},
  {"pixel", "kernel void k(write_only image2d_t a) { write_imageui(a, (int2)(I, 0), 1); }", "image 15 4; run k 16 0 b0", kOverrun, "pixel \\(15, 0\\)"},
  {"image_edge", "kernel void k(write_only image2d_t a) { write_imageui(a, (int2)(I, get_global_id(1)), 1); }"
   "kernel void r(read_only image2d_t a, G uint* b) { b[I] = read_imageui(a, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, (int2)(I - 2, 0)).x; }",
   "image 8 4; new 64; run k 8x4 0 b0; run r 16 0 b0 b1; read 1 0 64"},
  {"null_is_tested", "kernel void k(G int* a, G int* b) { a[I] = b ? b[I] : 0; }", "new 64; run k 16 0 b0 null"},
  {"group_size_left_to_driver", "kernel void k(G int* a) { a[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1; }",
   "new 4080; run k 1024 0 b0", "kernel-out-of-bounds warning", "leaves the work-group size"},

  {"half_written", "", "new 4096; new 4096; write 0 0 2048; run copy 1024 0 b0 b1; read 1 0 4096", kUnwritten, "bytes 2048 to 4095"},
  {"one_byte", "", "new 4096; new 4096; write 0 0 4095; run twice 1024 0 b0 b1; read 1 0 4096", kUnwritten, "byte 4095"},
  {"tail_is_never_fetched", "", "new 4096; new 4096; write 0 0 4000; run twice 1024 0 b0 b1; read 1 0 4000"},
  {"left_out_by_a_kernel", "", "new 4096; new 4096; run set 1000 0 b0; run copy 1024 0 b0 b1; read 1 0 4096", kUnwritten, "'copy' reads.*bytes 4000 to 4095"},
  {"through_a_copy_and_a_kernel", "", "new 4096; new 4096; new 4096; new 4096; write 0 0 2048; run twice 1024 0 b0 b1; copy 1 2 4096;"
   "run copy 1024 0 b2 b3; read 3 4000 4", kUnwritten, "'twice' reads"},
  {"replaced_before_it_is_fetched", "", "new 4096; new 4096; write 0 0 2048; run twice 1024 0 b0 b1; run set 1024 0 b1; read 1 0 4096"},
  {"half_of_each_row", "", "new 4096; new 4096; rect 0 64 128 32; run copy 1024 0 b0 b1; read 1 0 4096", kUnwritten, "64 bytes of every 128"},
  {"row_padding_is_copied", "", "new 4096; new 4096; new 4096; rect 0 120 128 32; run copy 1024 0 b0 b1; copy 1 2 4096; read 2 0 4096"},
  {"copied_padding_is_summed", "kernel void k(G const int* a, G int* s) { atomic_add(s, a[I]); }",
   "new 4096; new 4096; full 4; rect 0 120 128 32; run copy 1024 0 b0 b1; run k 1024 0 b1 b2; read 2 0 4", kUnwritten, "'k' reads"},
  {"struct_padding", "typedef struct { char c; long l; } S; kernel void w(G S* a) { a[I].c = 1; a[I].l = 2; }"
   "kernel void k(G const S* a, G S* b) { S s = a[I]; s.l += s.c; b[I] = s; }",
   "new 1024; new 1024; run w 64 0 b0; run k 64 0 b0 b1; read 1 0 1024"},
  {"spare_lane", "kernel void w(G float4* a) { a[I].xyz = 1; } kernel void k(G const float4* a, G float4* b) { b[I] = a[I] * 2 + dot(a[I].xyz, a[I].xyz); }",
   "new 1024; new 1024; run w 64 0 b0; run k 64 0 b0 b1; read 1 0 1024"},
  {"spare_lane_is_used", "kernel void w(G float4* a) { a[I].xyz = 1; } kernel void k(G const float4* a, G float* b) { b[I] = length(a[I]); }",
   "new 1024; new 256; run w 64 0 b0; run k 64 0 b0 b1; read 1 0 256", kUnwritten, "4 bytes of every 16"},
  {"masked_off", "kernel void k(G const uint* a, G uint* b) { b[I] = (a[I] & 0xffffff) + (a[I] << 8); }",
   "new 256; new 256; rect 0 3 4 64; run k 64 0 b0 b1; read 1 0 256"},
  {"loaded_and_dropped", "kernel void k(G const int* a, G int* b, int n) { int v = a[I]; b[I] = I < n ? v : 0; }",
   "new 4096; new 4096; write 0 0 2048; run k 1024 0 b0 b1 512; read 1 0 4096"},
  {"decides_a_branch", "kernel void k(G const int* a, G int* b) { if (a[I] == 12345) b[I] = 1; }",
   "new 4096; full 4096; write 0 0 2048; run k 1024 0 b0 b1", kUnwritten, "condition"},
  {"through_local_memory", "kernel void k(G const int* a, G int* b) { local int t[64]; t[I] = a[I]; barrier(1);"
   "if (I == 0) { int s = 0; for (int i = 0; i < 64; i++) s += t[i]; *b = s; } }",
   "new 256; new 4; write 0 0 200; run k 64 64 b0 b1; read 1 0 4", kUnwritten, "bytes 200 to 255"},
  {"read_that_the_data_switches_off", "kernel void k(G const int* f, G const int* a, G int* b) { b[I] = f[I] < 0 ? a[I] : 0; }",
   "full 256; new 256; new 256; run k 64 0 b0 b1 b2; read 2 0 256"},

  {"lost_updates", "kernel void k(G const int* a, G int* s) { s[0] += a[I]; }", "full 256; full 4; run k 64 8 b0 b1", kRace, "Nothing orders"},
  {"stencil_in_place", "kernel void k(G int* a) { a[I] = a[I + 1]; }", "full 260; run k 64 1 b0", kRace},
  {"missing_barrier", "kernel void k(G int* a) { local int t[16]; t[I] = a[I]; a[I] = t[15 - I]; }", "full 64; run k 16 16 b0", kRace, "local memory 't'"},
  {"with_barrier", "kernel void k(G int* a) { local int t[16]; int l = get_local_id(0); t[l] = a[I]; barrier(1); a[I] = t[15 - l]; }", "full 256; run k 64 16 b0"},
  {"same_flag", "kernel void k(G int* a) { a[0] = 7; }", "full 4; run k 64 8 b0"},
  {"lanes_of_one_vector", "kernel void k(G int2* a) { if (I & 1) a[I / 2].x = I; else a[I / 2].y = I; }", "full 256; run k 64 8 b0"},
  {"atomics", "kernel void k(G const int* a, G int* s) { atomic_inc(s + a[I] % 4); }", "full 256; full 16; run k 64 8 b0 b1"},
  {"asynchronous_copy", "kernel void k(G const int* a, G int* b) { local int t[16];"
   "event_t e = async_work_group_copy(t, a + 16 * get_group_id(0), 16, 0); wait_group_events(1, &e); b[I] = t[15 - get_local_id(0)]; }",
   "full 256; new 256; run k 64 16 b0 b1; read 1 0 256"},

  {"unread_half", "", "new 1048576; new 1024; write 0 0 1048576; run copy 256 0 b0 b1", "unread-transfer note", "bytes 1024 to 1048575"},
  {"read_whole", "", "new 131072; new 131072; write 0 0 131072; run copy 32768 0 b0 b1"},
  {"a_later_launch_may_read_it", "kernel void k(G const int* a, G int* b, int at) { b[I] = a[at + I]; }",
   "new 1048576; new 1024; write 0 0 1048576; run k 256 0 b0 b1 0; run k 256 0 b0 b1 256; run k 256 0 b0 b1 512"},
};
// clang-format on

class KernelFinding : public SimulationTest, public testing::WithParamInterface<KernelCase> {};

TEST_P(KernelFinding, IsTheOnlyOne) {
  const KernelCase& given = GetParam();
  const Json json = checked(given.source, given.steps);
  Words found;
  for (const Json& finding : json["findings"]) {
    const std::string rule = finding["rule"];
    if (finding["severity"] == "note" && rule != "read-before-write" && rule != "unread-transfer")
      continue;
    found.push_back(rule + " " + finding["severity"].get<std::string>());
    EXPECT_THAT(finding["message"].get<std::string>(),
                testing::ContainsRegex(std::string(given.words) + ".?"));
  }
  EXPECT_EQ(found, *given.finding != '\0' ? Words{given.finding} : Words())
      << json["findings"].dump(1);
  if (found.empty()) {
    EXPECT_THAT(json["capture"]["unjudged"].dump(), Not(HasSubstr("simulated")));
  }
}

INSTANTIATE_TEST_SUITE_P(All, KernelFinding, testing::ValuesIn(kKernelCases),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace bufscope::test
