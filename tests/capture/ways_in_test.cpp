#include <elf.h>
#include <sys/stat.h>

#include <sstream>

#include "tests/capture/capture_test.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;

const std::string kVendor = testProgram("libstand_in_vendor.so");
const std::string kOpener = testProgram("opener");
const std::string kOnLoader = testProgram("linked_to_loader");
const std::string kOnVendor = testProgram("linked_to_vendor");

class WaysIn : public CaptureTest {
 protected:
  /// Expects the calls of work.h, `rounds` times each, and no other.
  void expectWork(int rounds, const Words& program, const std::string& way = "auto",
                  const Environment& environment = {}) const {
    SCOPED_TRACE(testing::PrintToString(program) + " by " + way);
    const Outcome outcome = capture(program, pocl() + environment, {"--inject", way});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.err, "");
    Counts expected;
    for (const char* name :
         {"clGetPlatformIDs", "clGetDeviceIDs", "clCreateContext", "clCreateCommandQueue",
          "clCreateBuffer", "clEnqueueWriteBuffer", "clEnqueueReadBuffer", "clFinish",
          "clReleaseMemObject", "clReleaseCommandQueue", "clReleaseContext"})
      expected[name] = rounds;
    EXPECT_EQ(calls(), expected);
    if (program.back() != "fork") cleanReport(raw());
  }

  std::string whyEmpty(const Words& program, const Environment& environment = pocl()) const {
    const Outcome outcome = record(program, environment);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_FALSE(std::filesystem::exists(session()));
    return outcome.err;
  }
};

TEST_F(WaysIn, LinkedToTheLoader) {
  for (const char* way : {"auto", "preload", "layer", "drop-in"}) expectWork(1, {kOnLoader}, way);
}

TEST_F(WaysIn, LinkedToAVendorLibrary) { expectWork(1, {kOnVendor}); }

TEST_F(WaysIn, BothLayerEntryPoints) {
  for (const char* entry : {"clInitLayer", "clInitLayerWithProperties"}) {
    const Outcome outcome = run({kTarget, "record", "-o", raw(), "--inject", "layer", "--", kOpener,
                                 "layer", kVendor, entry});
    EXPECT_EQ(outcome.out, "read 42\n") << outcome.err;
    EXPECT_EQ(cleanReport(raw())["capture"]["calls"], 11);
  }
}

TEST_F(WaysIn, LookingUpTheLoader) {
  for (const char* way : {"auto", "preload", "layer", "drop-in"})
    expectWork(1, {kOpener, "dlsym", "libOpenCL.so.1"}, way);
}

TEST_F(WaysIn, LookingUpAVendorLibrary) { expectWork(1, {kOpener, "dlsym", kVendor}); }

TEST_F(WaysIn, AVendorLibraryUnderTheLoadersName) {
  std::filesystem::copy_file(kVendor, path("libOpenCL.so"));
  expectWork(1, {kOpener, "dlsym", path("libOpenCL.so")});
}

TEST_F(WaysIn, AnIcdWhoseTableBindsToTheAgent) {
  // Oclgrind fills its OpenCL 2.0 slots by their exported names, which the agent defines first.
  NEEDS(isAvailable(oclgrind()), "Oclgrind");
  EXPECT_EQ(capture({kOpener, "newer", "libOpenCL.so.1"}, oclgrind()).status, 0);
  EXPECT_EQ(calls()["clCreateCommandQueueWithProperties"], 1);
}

TEST_F(WaysIn, TheDropInBeforeAVendorLibrary) {
  const Outcome outcome =
      run({kTarget, "record", "-o", raw(), "--inject", "drop-in", "--", kOnLoader},
          {{"BUFSCOPE_OPENCL_LIBRARY", kVendor}});
  ASSERT_EQ(outcome.out, "read 42\n") << outcome.err;
  const Json json = cleanReport(raw());
  EXPECT_EQ(json["capture"]["calls"], 11);
  EXPECT_EQ(json["devices"][0]["name"], "Stand-in device");
}

TEST_F(WaysIn, Plugins) {
  expectWork(1, {kOpener, "local", testProgram("libloader_plugin.so")});
  expectWork(1, {kOpener, "local", testProgram("libloader_plugin.so")}, "preload");
  expectWork(1, {kOpener, "local", testProgram("libvendor_plugin.so")});
  expectWork(1, {kOpener, "deepbind", testProgram("libloader_plugin.so")});
}

TEST_F(WaysIn, PluginsInTurnKeepTheirOwnOpenCl) {
  expectWork(2, {kOpener, "local", testProgram("libloader_plugin.so"),
                 testProgram("libvendor_plugin.so")});
  EXPECT_EQ(report(raw())["devices"].size(), 2);
}

TEST_F(WaysIn, PluginsInTurnKeepTheirOwnLocations) {
  const Words names{"one.so", "two.so", "three.so"};
  Words program{kOpener, "local"};
  for (const std::string& name : names) {
    std::filesystem::copy_file(testProgram("libvendor_plugin.so"), path(name));
    program.push_back(path(name));
  }
  expectWork(3, program);
  const Json buffers = report(raw())["buffers"];
  ASSERT_EQ(buffers.size(), names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    EXPECT_EQ(buffers[i]["created_at"]["module"], names[i]);
    EXPECT_EQ(buffers[i]["created_at"]["line"],
              lineWith(BUFSCOPE_SOURCE_DIR "/tests/capture/programs/work.h", "->clCreateBuffer"));
  }
}

TEST_F(WaysIn, ForkExecAndScripts) {
  expectWork(3, {kOnVendor, "fork"});
  EXPECT_EQ(faultsIn(report(raw())), Words{"use-after-fork"});
  EXPECT_THAT(bufscope({"export", raw(), "--format", "perfetto", "-o", "-"}).out,
              HasSubstr("Forked child"));
  expectWork(2, {kOnLoader, "exec"});
  expectWork(3, {"sh", "-c", "$0 & $1 & $1; wait", kOnLoader, kOnVendor});
  EXPECT_EQ(report(raw())["capture"]["processes"], 3);
}

TEST_F(WaysIn, AChildLeftInTheBackground) {
  expectWork(1, {"sh", "-c", "(sleep 0.2; $0 >/dev/null) &", kOnVendor});
}

TEST_F(WaysIn, TheUsersLayerIsKept) {
  const Environment layer{{"OPENCL_LAYERS", testProgram("libuser_layer.so")}};
  ASSERT_THAT(run({kOnLoader}, pocl() + layer).out, HasSubstr("the user's layer"));
  for (const char* way : {"auto", "layer"}) expectWork(1, {kOnLoader}, way, layer);
  expectWork(2, {kOnLoader, "exec"}, "auto", layer);
}

TEST_F(WaysIn, TheUsersPreloadIsKept) {
  const Environment preload{{"LD_PRELOAD", testProgram("libuser_preload.so")}};
  ASSERT_THAT(run({kOnLoader}, pocl() + preload).out, HasSubstr("the user's library"));
  expectWork(1, {kOnLoader}, "auto", preload);
  EXPECT_EQ(report(raw())["devices"].at(0)["timed_commands"], 2);
  capture({testProgram("observer"), "queues"}, pocl() + preload);
}

TEST_F(WaysIn, TheDynamicLinkerAnswersAsEver) { expectWork(1, {kOpener, "linker", kVendor}); }

TEST_F(WaysIn, AProgramWithAddressSanitizer) {
  Words program{testProgram("linked_with_asan"), "build"};
  // Older runtimes fail at random under the address randomisation of newer kernels.
  if (run({"setarch", "-R", "true"}).status == 0) program = Words{"setarch", "-R"} + program;
  // The driver may leak. With one frame to each allocation, only the agent's own name the agent.
  const Environment shallow{{"ASAN_OPTIONS", "malloc_context_size=2:exitcode=0"}};
  const Outcome outcome =
      capture(program, pocl() + shallow + Environment{{"LSAN_OPTIONS", "symbolize=0"}});
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("libbufscope")));
  EXPECT_EQ(calls()["clBuildProgram"], 1);
}

TEST_F(WaysIn, ExtensionsAndSharingOnTheStandIn) {
  ASSERT_EQ(capture({testProgram("sharing")}).status, 0);
  Counts counts = calls();
  for (const char* name :
       {"clCreateFromGLBuffer", "clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects",
        "clCreateFromEGLImageKHR", "clEnqueueAcquireEGLObjectsKHR", "clEnqueueReleaseEGLObjectsKHR",
        "clEnqueueAcquireExternalMemObjectsKHR", "clEnqueueReleaseExternalMemObjectsKHR",
        "clImportMemoryARM", "clCreateSummedBufferSTANDIN", "clGetExtensionFunctionAddress"})
    EXPECT_EQ(counts[name], 1) << name;
  EXPECT_EQ(counts["clCreateBuffer"], 0);
  const Json buffers = cleanReport(raw())["buffers"];
  ASSERT_EQ(buffers.size(), 5);
  EXPECT_EQ(buffers[3]["bytes"], 128);
  EXPECT_EQ(buffers[4]["adopted"], true);
}

TEST_F(WaysIn, TheWholeApi) {
  for (const char* way : {"auto", "preload", "layer", "drop-in"}) {
    SCOPED_TRACE(way);
    const Outcome outcome =
        run({kTarget, "record", "-o", raw(), "--inject", way, "--", testProgram("tour")}, pocl());
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    Counts made;
    std::istringstream lines(outcome.out);
    for (std::string name; lines >> name;) ++made[name];
    EXPECT_EQ(calls(), made);
    cleanReport(raw());
  }
}

TEST_F(WaysIn, Annotations) {
  for (const char* program : {"annotated_c89", "annotated_cpp"}) {
    for (const char* way : {"auto", "layer", "drop-in"}) {
      SCOPED_TRACE(std::string(program) + " by " + way);
      EXPECT_EQ(capture({testProgram(program)}, pocl(), {"--inject", way}).out, "errno 77\n");
      EXPECT_EQ(cleanReport(raw())["buffers"][0]["name"], "left camera");
      int frames = 0;
      readRaw(raw(), [&](const auto& record) { frames += record.kind == wire::Kind::FrameMark; });
      EXPECT_EQ(frames, std::string_view(way) == "layer" ? 1 : 2);
    }
  }
}

TEST_F(WaysIn, SaysWhyNothingWasCaptured) {
  EXPECT_THAT(whyEmpty({testProgram("no_opencl")}), HasSubstr("never loaded OpenCL"));
  EXPECT_THAT(whyEmpty({testProgram("no_opencl_static")}), HasSubstr("statically linked"));
  EXPECT_THAT(whyEmpty({kOnLoader, "idle"}), HasSubstr("loaded OpenCL and never called it"));
  std::filesystem::create_directory(path("vendors"));
  EXPECT_THAT(whyEmpty({kOnLoader}, pocl() + Environment{{"OCL_ICD_VENDORS", path("vendors/")}}),
              HasSubstr("no OpenCL platform"));
}

TEST_F(WaysIn, SaysThatThereWasNoRoomForARing) {
  const Outcome outcome =
      run({"sh", "-c", "ulimit -f 2000; $0 record -o $1 -- $2", kTarget, raw(), kOnVendor});
  EXPECT_EQ(outcome.out, "read 42\n");
  EXPECT_THAT(outcome.err, HasSubstr("no shared memory"));
}

TEST_F(WaysIn, SaysThatAProgramIs32Bit) {
  if (sizeof(void*) != 8) GTEST_SKIP() << "this build is 32-bit itself";
  // The kernel passes over the class in the header, so this needs no 32-bit toolchain.
  std::string program = readFile(testProgram("no_opencl"));
  program[EI_CLASS] = ELFCLASS32;
  writeFile(path("narrow"), program);
  chmod(path("narrow").c_str(), 0700);
  EXPECT_THAT(whyEmpty({path("narrow")}), HasSubstr("it is a 32-bit program"));
}

TEST_F(WaysIn, SaysThatAProgramIsSetuid) {
  const std::string program = path("privileged");
  std::filesystem::copy_file(testProgram("no_opencl"), program);
  constexpr uid_t kNobody = 65534;
  if (chown(program.c_str(), kNobody, kNobody) != 0) GTEST_SKIP() << "only root can make one";
  chmod(program.c_str(), 04755);
  EXPECT_THAT(whyEmpty({program}), HasSubstr("it is setuid"));
}

}  // namespace
}  // namespace bufscope::test
