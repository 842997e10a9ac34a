#include <filesystem>

#include "tests/kernels/kernel_test.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

const std::string kWritesIfDefined = R"(
  kernel void k(global int* a, global int* b) {
  #if CONDITION
    *a = 1;
  #endif
  })";

std::string writingIf(const std::string& condition) {
  std::string source = kWritesIfDefined;
  return source.replace(source.find("CONDITION"), 9, condition);
}

class KernelCompiler : public ProductTest {};

TEST_F(KernelCompiler, TakesTheProgramsMacrosAndTheDevices) {
  const auto of = [](const std::string& condition, const char* options = "") {
    return accessesIn(compiled(inputOf(writingIf(condition), options))).at(0);
  };
  EXPECT_EQ(of("N == 3", "-D N=3 -cl-mad-enable -w"), "write");
  EXPECT_EQ(of("N == 3", "-DN=\"1 + 1\""), "none");
  EXPECT_EQ(of("defined(N)", "-DN -UN"), "none");
  EXPECT_EQ(of("defined(cl_khr_fp64) && __OPENCL_VERSION__ == 300"), "write");
  EXPECT_EQ(of("defined(cl_khr_fp16) || defined(__IMAGE_SUPPORT__) || defined(__APPLE__)"), "none");
  EXPECT_EQ(of("defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ < 120"), "none");
  EXPECT_EQ(of("__OPENCL_C_VERSION__ >= 200", "-cl-std=CL2.0"), "write");
}

TEST_F(KernelCompiler, DoesNotGuessADriversMacros) {
  for (const char* condition : {"defined(__NV_CL_C_VERSION)", "__clang_major__ > 3",
                                "\\\n defined FP_FAST_FMAF", "__OPENCL_C_VERSION__ >= 200"})
    EXPECT_EQ(compiled(inputOf(writingIf(condition))).failure, UnknownCode::DriverMacro)
        << condition;
  std::string twoDevices = inputOf(writingIf("defined(cl_khr_fp64)"));
  appendPart(twoDevices, ProgramPart::Device, "cl_khr_fp16");
  EXPECT_EQ(compiled(twoDevices).failure, UnknownCode::DriverMacro);
  EXPECT_THAT(accessesIn(compiled(inputOf("#if 0\n#ifdef __AMDGCN__\n#endif\n#endif\n"
                                          "#ifndef __GUARD_H\n#define __GUARD_H\n#endif\n" +
                                          writingIf("1")))),
              ElementsAre("write", "none"));
}

TEST_F(KernelCompiler, SeesTheCapturesFilesAndNoneOfThisMachine) {
  writeFile(path("local.h"), "#define ON 1\n");
  for (const std::string& line :
       {"#include \"" + path("local.h") + "\"\n", std::string("#include <local.h>\n"),
        "#include \"../../../../../.." + path("local.h") + "\"\n"})
    EXPECT_EQ(compiled(inputOf(line + writingIf("ON"), "-I " + path(""))).failure,
              UnknownCode::DoesNotCompile)
        << line;
  EXPECT_THAT(
      accessesIn(compiled(inputOf(writingIf("__has_include(\"" + path("local.h") + "\")")))),
      IsEmpty());

  std::string input = inputOf("#include <sub/first.h>\n" + writingIf("ON == 2"), "-I kernels");
  appendPart(input, ProgramPart::Directory, "/board/app");
  appendPart(input, ProgramPart::FilePath, "/board/app/kernels/sub/first.h");
  appendPart(input, ProgramPart::Contents, "\xef\xbb\xbf#include \"../second.h\"\r\n");
  appendPart(input, ProgramPart::FilePath, "/board/app/kernels/sub/../second.h");
  appendPart(input, ProgramPart::Contents, "#define ON 2\r\n");
  EXPECT_THAT(accessesIn(compiled(input)), ElementsAre("write", "none"));
}

TEST_F(KernelCompiler, TakesNoOptionThatLoadsOrWrites) {
  writeFile(path("options"), "-DON");
  for (const std::string& options :
       {"-o " + path("written"), "-dependency-file " + path("written"),
        "-include " + path("options"), "@" + path("options"), "-load " + path("plugin.so"),
        "-fplugin=" + path("plugin.so"), "-Wp,-MD," + path("written"), std::string("-x c"),
        std::string("-cl-std=c99")})
    EXPECT_EQ(compiled(inputOf(writingIf("1"), options)).failure, UnknownCode::Option) << options;
  EXPECT_FALSE(std::filesystem::exists(path("written")));
}

TEST_F(KernelCompiler, ACostlySourceCostsOnlyItself) {
  std::string source =
      "#define T0 1,1,1,1,1,1,1,1\n#define KEEP(x) x\n#define ALL(...) KEEP((__VA_ARGS__))\n";
  for (int i = 1; i < 14; ++i) {
    const std::string inner = "T" + std::to_string(i - 1) + ",";
    source += "#define T" + std::to_string(i) + " ";
    for (int each = 0; each < 8; ++each) source += inner;
    source += "1\n";
  }
  EXPECT_EQ(compiled(inputOf(source + "constant int all = ALL(T13);")).failure,
            UnknownCode::TooCostly);
  EXPECT_EQ(compiled(inputOf("#pragma clang __debug crash\n")).failure,
            UnknownCode::DoesNotCompile);
  EXPECT_FALSE(runCompiler(BUFSCOPE_BUILD_DIR "/lib/bufscope/bufscope-kernels", inputOf(source),
                           [] { return true; }));
  EXPECT_EQ(runCompiler(path("missing"), "", [] { return false; }).value_or(ProgramFacts()).failure,
            UnknownCode::NoCompiler);
}

TEST_F(KernelCompiler, SpirVCarriesTheSameFacts) {
  const std::string translator = "/usr/bin/llvm-spirv-" BUFSCOPE_LLVM;
  NEEDS(std::filesystem::exists(translator), "llvm-spirv");
  writeFile(path("k.cl"), R"(
    kernel void k(global float4* from, global float* to, global int* count, read_only image2d_t size, int on) {
      if (on) vstore4(from[get_global_id(0)], get_image_width(size), to);
      atomic_inc(count);
    })");
  const std::string clang = "clang-" BUFSCOPE_LLVM;
  ASSERT_EQ(run({clang, "-c", "-target", "spir64", "-emit-llvm", "-O0", "-cl-std=CL1.2",
                 "-fno-discard-value-names", path("k.cl"), "-o", path("k.bc")})
                .status,
            0);
  ASSERT_EQ(run({translator, path("k.bc"), "-o", path("k.spv")}).status, 0);
  std::string input;
  appendPart(input, ProgramPart::Il, readFile(path("k.spv")));
  const ProgramFacts program = compiled(input);
  ASSERT_THAT(accessesIn(program), ElementsAre("read", "write", "read-write", "none"));
  const KernelFacts& kernel = program.kernels.front();
  EXPECT_EQ(kernel.name, "k");
  EXPECT_EQ(kernel.parameters[0].name, "from");
  EXPECT_EQ(kernel.parameters[0].type, "float4*");
  const std::vector<ArgumentValue> off(5, {4, std::string(4, '\0')});
  EXPECT_EQ(accessesOf(kernel, {}, off)[0].value_or(ArgumentAccess{Likelihood::Possible}).loads,
            Likelihood::Never);
}

}  // namespace
}  // namespace bufscope::test
