#include "tests/snapshots/snapshot_test.h"

namespace bufscope::test {
namespace {

class Replaying : public SnapshotTest {
 protected:
  /// Builds it with the line that it gives, and runs it from another folder.
  Outcome reproduce(const std::string& file, const Json& call) const {
    const std::string folder = path("reproducer-" + call.dump());
    const Outcome exported =
        bufscope({"export", file, "--format", "reproducer", "--call", call.dump(), "-o", folder});
    EXPECT_EQ(exported.status, 0) << exported.err;
    const Outcome built =
        run({"cc", "-Wall", "-Werror", "main.c", "-o", "reproducer", "-lOpenCL"}, {}, folder);
    EXPECT_EQ(built.status, 0) << built.err;
    return run({folder + "/reproducer"}, pocl(), path(""));
  }
};

TEST_F(Replaying, FindsTheKernelThatAnotherDriverComputesDifferently) {
  const Json json = compared({"replay", kNvidiaSample}, 1);
  const Json& found = json["divergence"];
  EXPECT_EQ(found["kernel"], "sharpen");
  EXPECT_EQ(found["index"], 5976);
  EXPECT_EQ(found["inputs_equal"], true);
  EXPECT_EQ(std::ranges::count_if(json["contents"]["launches"],
                                  [](const Json& each) { return each["differing"] != 0; }),
            1);
  const Outcome reproduced = reproduce(kNvidiaSample, found["call"]);
  EXPECT_EQ(reproduced.status, 1);
  EXPECT_THAT(reproduced.out, HasSubstr("sharp[5976]: recorded 0, here 230"));
  EXPECT_EQ(reproduce(kNvidiaSample, json["contents"]["launches"][0]["call"]).status, 0);
}

TEST_F(Replaying, ALaunchThatHangsOrDoesNotBuildCostsOnlyItself) {
  NEEDS(isAvailable(oclgrind()), "Oclgrind");
  const Json contents =
      compared({"replay", keep(scenario("hostile_elsewhere")), "--time-limit", "3s"}, 0,
               oclgrind())["contents"];
  EXPECT_THAT(contents["launches"], SizeIs(1));
  EXPECT_THAT(contents["not_compared"].dump(),
              testing::AllOf(HasSubstr("did not end within 3"), HasSubstr("not here")));
}

TEST_F(Replaying, SaysWhatIsWrongWithItsOptions) {
  const auto refusal = [this](const Words& words) {
    const Outcome outcome = bufscope(words);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  const Words exportSample{"export", kNvidiaSample, "-o", path("out"), "--format"};
  const std::string call = report(kNvidiaSample)["snapshots"][1]["call"].dump();
  EXPECT_THAT(refusal({"replay", kNvidiaSample, "--device", "abacus"}),
              HasSubstr("Portable Computing Language"));
  EXPECT_THAT(refusal(exportSample + Words{"npy"}), HasSubstr("needs --call"));
  EXPECT_THAT(refusal(exportSample + Words{"npy", "--call", "1"}), HasSubstr(call));
  EXPECT_THAT(refusal(exportSample + Words{"npy", "--call", call, "--buffer", "99"}),
              HasSubstr("1 and 3"));
  EXPECT_THAT(
      refusal(exportSample + Words{"npy", "--call", call, "--buffer", "1", "--type", "real"}),
      HasSubstr("--type"));
  EXPECT_FALSE(std::filesystem::exists(path("out")));
  writeFile(path("mine"), "text");
  EXPECT_THAT(
      refusal({"export", kNvidiaSample, "-o", path(""), "--format", "reproducer", "--call", call}),
      HasSubstr("not empty"));
  EXPECT_EQ(readFile(path("mine")), "text");
}

TEST_F(Replaying, NumPyReadsEachType) {
  const Words python{"/usr/bin/python3", "-c"};
  NEEDS(run(python + Words{"import numpy"}).status == 0, "NumPy");
  const auto shown = [&](const std::string& file, int argument, const std::string& expression,
                         const Words& options = {}) {
    const Json launch = report(file)["snapshots"][0];
    bufscope(Words{"export", file, "--format", "npy", "--call", launch["call"].dump(), "--buffer",
                   launch["buffers"][argument]["id"].dump(), "-o", path("a.npy")} +
             options);
    return run(python + Words{"import numpy; a = numpy.load('a.npy'); print(" + expression + ")"},
               {}, path(""))
        .out;
  };
  const std::string kinds = keep(scenario("every_kind"));
  EXPECT_EQ(shown(kinds, 0, "a['tag'][3], a['place'][2].tolist(), a['level'][0]"),
            "-3 [2.0, 0.5] 100\n");
  EXPECT_EQ(shown(kinds, 0, "a['level'][0]", {"--before"}), "1\n");
  EXPECT_EQ(shown(kinds, 1, "a.shape, a[3].tolist()"), "(4, 3) [3.0, 2.0, 3.0]\n");
  EXPECT_EQ(shown(kinds, 2, "a.dtype, a.tolist()"), "float16 [0.0, 0.25, 0.5, 0.75]\n");
  EXPECT_EQ(shown(kinds, 4, "a.dtype, a.shape, a[0]", {"--type", "ushort"}), "uint16 (32,) 7\n");
  EXPECT_EQ(shown(keep(scenario("images")), 1, "a.shape, a[1, 0].tolist()"),
            "(4, 6, 4) [36.0, 37.0, 38.0, 39.0]\n");
}

TEST_F(Replaying, KeepsABufferTheParentOfItsSubBuffer) {
  const std::string file = keep(scenario("every_kind"));
  const Json call = compared({"replay", file}, 0)["contents"]["launches"].at(0)["call"];
  EXPECT_EQ(reproduce(file, call).status, 0);
  const std::string launch = readFile(path("reproducer-" + call.dump() + "/launch.h"));
  EXPECT_THAT(launch, testing::ContainsRegex("cl_mem memory3 = whole[0-9];"));
  EXPECT_THAT(launch, HasSubstr("cl_mem memory4 = clCreateSubBuffer("));
}

class EachKindOfLaunch : public Replaying, public testing::WithParamInterface<const char*> {};

TEST_P(EachKindOfLaunch, IsRepeatedExactly) {
  const std::string file = keep(scenario(GetParam()));
  const Json contents = compared({"replay", file, "--tolerance", "0"}, 0)["contents"];
  EXPECT_THAT(contents["not_compared"], IsEmpty());
  const Outcome reproduced = reproduce(file, contents["launches"].at(0)["call"]);
  EXPECT_EQ(reproduced.status, 0) << reproduced.out << reproduced.err;
  EXPECT_THAT(reproduced.out, HasSubstr(": 0 of "));
}

INSTANTIATE_TEST_SUITE_P(, EachKindOfLaunch,
                         testing::Values("every_kind", "images", "shared_memory", "with_includes",
                                         "linked", "hidden_from_the_host"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace bufscope::test
