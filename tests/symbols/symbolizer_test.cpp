#include "model/symbols/symbolizer.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "model/symbols/elf_file.h"
#include "model/symbols/function_name.h"
#include "model/symbols/source_file.h"
#include "model/symbols/user_frame.h"
#include "model/symbols/variable_name.h"
#include "tests/symbols/scratch_directory.h"
#include "tests/symbols/variable_of.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;
using Addresses = std::vector<std::uint64_t>;
using Names = std::vector<std::string>;

constexpr const char* kOptimisedBuildId = "0123456789abcdef";

std::string program(const std::string& name) { return PROGRAMS "/" + name; }

/// The return addresses of each OpenCL call that a program makes, the stand-in driver's first.
std::vector<Addresses> run(const std::string& name) {
  std::string output;
  if (FILE* pipe = popen(("'" + program(name) + "'").c_str(), "r")) {
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
    EXPECT_EQ(pclose(pipe), 0);
  }
  std::vector<Addresses> calls;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream numbers(line);
    calls.emplace_back();
    for (std::uint64_t address = 0; numbers >> address;) calls.back().push_back(address);
  }
  return calls;
}

std::vector<Stack> stacksOf(const std::string& name) {
  Symbolizer symbolizer;
  const ModuleImage image{program(name), ElfFile::open(program(name))->buildId()};
  std::vector<Stack> stacks;
  for (const Addresses& call : run(name)) {
    Stack& stack = stacks.emplace_back();
    for (const std::uint64_t address : call) {
      for (Frame& frame : symbolizer.resolve(image, address)) {
        stack.frames.push_back(std::move(frame));
      }
    }
    stack.userFrame = findUserFrame(stack.frames);
  }
  return stacks;
}

Excerpt wholeFile(const Frame& frame) { return {1, readSourceLines(frame.file).value_or(Names())}; }

/// The function, and the comment that ends the frame's source line.
std::string describe(const Frame& frame) {
  if (frame.line == 0) return frame.function;
  const std::string line = wholeFile(frame).lines.at(frame.line - 1);
  return frame.function + " " + line.substr(std::min(line.find("//"), line.size()));
}

Names describe(const std::vector<Frame>& frames) {
  Names descriptions;
  for (const Frame& frame : frames) descriptions.push_back(describe(frame));
  return descriptions;
}

Names variablesOf(std::span<const Stack> stacks) {
  Names names;
  for (const Stack& stack : stacks) names.push_back(variableOf(stack, wholeFile));
  return names;
}

const Names kFirstCall = {"camera::Stream::allocate // allocate", "camera::Stream::open // open"};
const Names kUnknown = {""};

class EveryBuild : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Symbolizer, EveryBuild,
                         testing::Values("optimised", "unoptimised", "dwarf4_no_pie", "split",
                                         "optimised.no_aranges", "optimised.linked",
                                         "no_build_id.linked"),
                         [](const auto& test) {
                           std::string name = test.param;
                           std::ranges::replace(name, '.', '_');
                           return name;
                         });

TEST_P(EveryBuild, GivesAFramePerInlinedCall) {
  const Stack stack = stacksOf(GetParam()).at(0);
  ASSERT_EQ(stack.userFrame, 1U);
  EXPECT_EQ(describe({stack.frames.at(1), stack.frames.at(2)}), kFirstCall);
  EXPECT_EQ(describe(stack.frames.at(3)), "main // main");
  EXPECT_TRUE(stack.frames[1].file.starts_with("/"));
  EXPECT_TRUE(stack.frames[1].file.ends_with("/tests/symbols/programs/calls.cpp"));
  EXPECT_EQ(stack.frames[2].module, program(GetParam()));
  EXPECT_EQ(stack.frames[2].offset, stack.frames[1].offset);
}

TEST_P(EveryBuild, NamesLocalFunctionsAndLambdas) {
  const std::vector<Stack> stacks = stacksOf(GetParam());
  EXPECT_EQ(describe(*stacks.at(3).location()), "camera::reserve // reserve");
  EXPECT_EQ(stacks.at(4).location()->function, "main::{lambda}");
}

TEST_P(EveryBuild, NamesBuffersFromTheCompilersColumns) {
  EXPECT_EQ(variablesOf(stacksOf(GetParam())),
            (Names{"pixels", "frame", "result", "scratch", "table"}));
}

TEST(Symbolizer, SeesThroughTheBindingsAndTheStandardLibrary) {
  const std::vector<Stack> stacks = stacksOf("bindings");
  ASSERT_GE(stacks.size(), 8U);
  EXPECT_EQ(variablesOf(std::span(stacks).first(6)),
            (Names{"input", "output", "left", "right", "shared", "pool[]"}));
  EXPECT_EQ(describe(*stacks[6].location()), "main // clear");
  EXPECT_EQ(describe(*stacks[7].location()), "main // reset");
}

class ModuleFiles : public testing::Test {
 protected:
  /// Copies a built file to `name` in the scratch directory.
  std::string place(const std::string& built, const fs::path& name) const {
    const fs::path path = scratch_ / name;
    fs::create_directories(path.parent_path());
    fs::copy_file(program(built), path);
    return path;
  }

  Names firstCall(const ModuleImage& module, const std::string& build = "optimised") const {
    Symbolizer symbolizer({.sysroots = {scratch_ / "root"}});
    return describe(symbolizer.resolve(module, run(build).at(0).at(1)));
  }

  ScratchDirectory scratch_;
};

TEST_F(ModuleFiles, StrippedOrMissingGivesModuleAndOffset) {
  const std::uint64_t address = run("optimised").at(0).at(1);
  for (const std::string& path : {program("optimised.stripped"), program("missing")}) {
    const std::vector<Frame> expected = {{.module = path, .offset = address}};
    EXPECT_EQ(Symbolizer().resolve({path, kOptimisedBuildId}, address), expected);
  }
}

TEST_F(ModuleFiles, SymbolTableNamesOnlyWhatItCovers) {
  EXPECT_EQ(firstCall({program("optimised.symbols"), kOptimisedBuildId}),
            Names{"camera::Stream::open"});
  const std::uint64_t pastTheCode = fs::file_size(program("optimised.symbols")) + 0x100000;
  EXPECT_EQ(describe(Symbolizer().resolve({program("optimised.symbols"), kOptimisedBuildId},
                                          pastTheCode)),
            kUnknown);
}

TEST_F(ModuleFiles, RebuiltProgramIsNotUsed) {
  EXPECT_EQ(firstCall({program("optimised"), kOptimisedBuildId}), kFirstCall);
  EXPECT_EQ(firstCall({program("optimised"), "0123456789abcdee"}), kUnknown);
  EXPECT_EQ(firstCall({program("no_build_id"), kOptimisedBuildId}), kUnknown);
}

TEST_F(ModuleFiles, BuildIdFindsDebugFileEvenWithoutTheProgram) {
  place("optimised.debug", "root/.build-id/01/23456789abcdef.debug");
  EXPECT_EQ(firstCall({program("optimised.stripped"), kOptimisedBuildId}), kFirstCall);
  EXPECT_EQ(firstCall({program("missing"), kOptimisedBuildId}), kFirstCall);
  EXPECT_EQ(firstCall({program("unoptimised"), kOptimisedBuildId}), kFirstCall);
}

TEST_F(ModuleFiles, DebugLinkIsSoughtInEachUsualPlace) {
  const ModuleImage module{place("optimised.linked", "bin/app"), kOptimisedBuildId};
  EXPECT_EQ(firstCall(module), kUnknown);
  for (const fs::path& directory :
       {fs::path("bin"), fs::path("bin/.debug"), "root" / (scratch_ / "bin").relative_path()}) {
    const std::string debugFile = place("optimised.debug", directory / "optimised.debug");
    EXPECT_EQ(firstCall(module), kFirstCall) << directory;
    fs::remove(debugFile);
  }
}

TEST_F(ModuleFiles, DebugLinkToAnotherBuildIsNotUsed) {
  place("no_build_id.debug", "optimised.debug");
  EXPECT_EQ(firstCall({place("optimised.linked", "by_id"), kOptimisedBuildId}), kUnknown);

  std::ofstream(place("no_build_id.debug", "no_build_id.debug"), std::ios::app) << "changed";
  EXPECT_EQ(firstCall({place("no_build_id.linked", "by_checksum"), ""}, "no_build_id"), kUnknown);
}

TEST_F(ModuleFiles, WhatIsNotAnElfFileGivesNothing) {
  ASSERT_EQ(mkfifo((scratch_ / "fifo").c_str(), 0600), 0);
  std::ofstream(scratch_ / "text") << "#!/bin/sh\n";
  fs::resize_file(place("optimised", "cut"), 200);
  for (const char* name : {"fifo", "text", "cut", "."}) {
    EXPECT_EQ(firstCall({scratch_ / name, ""}), kUnknown) << name;
  }
}

TEST(FunctionName, KeepsOnlyTheQualifiedName) {
  const std::pair<const char*, const char*> cases[] = {
      {"f", "f"},
      {"process.isra.0", "process"},
      {"memcpy@GLIBC_2.2.5", "memcpy"},
      {"_ZN3app5Stage3runEi.cold", "app::Stage::run"},
      {"_ZNK3app5Stage4nameB5cxx11Ev", "app::Stage::name"},
      {"_ZN3app12_GLOBAL__N_14loadEPFviE", "app::load"},
      {"_ZN3app4makeIjEESt6vectorIT_SaIS2_EEv", "app::make<unsigned int>"},
      {"_ZN3app5StageclEv", "app::Stage::operator()"},
      {"_ZN3app5StageltERKS0_", "app::Stage::operator<"},
      {"_ZNK3app5StagecvbEv", "app::Stage::operator bool"},
      {"_ZZNK3app5Stage3runEiENKUlmE0_clEm", "app::Stage::run::{lambda}"},
      {"_ZZ4mainENK3$_0clEm", "main::{lambda}"},
      {"_Znot_a_symbol", "_Znot_a_symbol"},
  };
  for (const auto& [symbol, name] : cases) EXPECT_EQ(functionNameOfSymbol(symbol), name);
}

const Frame kAgent{.module = "/opt/bufscope/lib/libbufscope-agent.so"};
const Frame kUser{.function = "run", .file = "/src/app.cpp", .line = 7, .module = "/src/app"};
const Frame kOpenCv{.function = "cv::ocl::Kernel::run", .module = "/usr/lib/libopencv_core.so"};

std::size_t userFrameOf(const std::vector<Frame>& frames) { return findUserFrame(frames); }

TEST(UserFrame, SkipsWrappersByModuleFileOrFunction) {
  const Frame wrappers[] = {
      {.module = "/vendor/lib64/libOpenCL.so"},
      {.module = "/vendor/lib64/libmali.so.0"},
      {.module = "/venv/pyopencl/_cl.cpython-311-x86_64-linux-gnu.so"},
      {.file = "/src/third_party/CL/cl2.hpp", .line = 1},
      {.file = "/src/clblast/src/clpp11.hpp", .line = 1},
      {.file = "/src/bufscope.h", .line = 1},
      {.file = "/usr/include/c++/12/bits/stl_vector.h", .line = 1},
      {.function = "cl::Buffer::Buffer", .module = "/src/app"},
      {.function = "boost::compute::buffer::buffer", .module = "/src/app"},
      {.function = "std::vector<cl::Buffer>::~vector", .module = "/src/app"},
      {.function = "clEnqueueMapBuffer", .file = "/src/acl/OpenCL.cpp", .line = 1},
      {.function = "OPENCL_FN_clFinish_switch_fn", .module = "/src/app"},
  };
  for (const Frame& wrapper : wrappers) {
    EXPECT_EQ(userFrameOf({kAgent, wrapper, kUser}), 2U)
        << wrapper.function << wrapper.file << wrapper.module;
  }
}

TEST(UserFrame, KeepsUserCodeThatOnlyResemblesAWrapper) {
  const Frame lookalikes[] = {
      {.function = "clSetup", .module = "/src/app"},
      {.function = "acl::run", .module = "/src/app"},
      {.function = "Pool<cl::Buffer>::grow", .module = "/src/app"},
      {.file = "/src/my_opencl.hpp", .line = 1},
      {.module = "/src/libcamera.so"},
  };
  for (const Frame& frame : lookalikes) {
    EXPECT_EQ(userFrameOf({kAgent, frame, kUser}), 1U)
        << frame.function << frame.file << frame.module;
  }
}

TEST(UserFrame, LeavesAnInstalledLibraryOnlyForSourceLines) {
  const Frame libc{.file = "libc-start.c", .line = 1, .module = "/lib/libc.so.6"};
  EXPECT_EQ(userFrameOf({kAgent, kOpenCv, kOpenCv, kUser, libc}), 3U);
  EXPECT_EQ(userFrameOf({kAgent, kOpenCv, {.module = "/src/app"}, libc}), 1U);
  EXPECT_EQ(userFrameOf({kAgent, libc}), 0U);
  EXPECT_EQ(userFrameOf({}), 0U);
}

}  // namespace
}  // namespace bufscope
