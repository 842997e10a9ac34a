#include "tests/support/product.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ManagedMemory : public ProductTest {
 protected:
  /// "RULE at LINE" for each error and warning.
  Words faultsOf(const Words& command) const {
    EXPECT_EQ(record(command).status, 0);
    Words faults;
    const Json json = report();
    for (const Json& finding : json["findings"])
      if (finding["severity"] != "note")
        faults.push_back(finding["rule"].get<std::string>() + " at " +
                         finding["location"]["line"].dump());
    return faults;
  }

  static std::string at(const std::string& rule, const std::string& mark) {
    return rule + " at " +
           std::to_string(
               lineWith(BUFSCOPE_SOURCE_DIR "/tests/openmp/managed_program.c", "  // " + mark));
  }
};

class OnLibgomp16 : public ManagedMemory {
 protected:
  void SetUp() override {
    NEEDS(std::filesystem::exists(kCondaLibraries + "/libgomp.so.1"), "libgomp 16");
  }

  Words faultsWith(const std::string& what) const {
    return faultsOf(
        {"env", "LD_LIBRARY_PATH=" + kCondaLibraries, testProgram("managed_on_libgomp"), what});
  }
};

TEST_F(OnLibgomp16, AManagedAllocationWithNoGpuFallsBack) {
  EXPECT_THAT(faultsWith("mapped"), ElementsAre(at("managed-fallback", "managed")));
  EXPECT_THAT(report()["findings"][0]["stack"].dump(), testing::Not(HasSubstr("libbufscope")));
  const Json buffer = report()["buffers"].at(0);
  EXPECT_EQ(buffer["kind"], "managed");
  EXPECT_EQ(buffer["grain"], "fallback");
  EXPECT_EQ(buffer["name"], "samples");
  EXPECT_EQ(buffer["released"], true);
}

TEST_F(OnLibgomp16, AFreedBlockIsNotBlamedOnceMallocHasItAgain) {
  EXPECT_THAT(faultsWith("after-free-reused"), ElementsAre(at("managed-fallback", "short-lived")));
}

TEST_F(OnLibgomp16, SoDoesAnAllocatorOfTheManagedSpaceUnlessItGivesNull) {
  EXPECT_THAT(faultsWith("own-allocator"), ElementsAre(at("managed-fallback", "own")));
  EXPECT_THAT(faultsWith("own-allocator-with-null"), IsEmpty());
}

TEST_F(OnLibgomp16, ALibraryIsRecordedWhetherLinkedOrOpenedInAChild) {
  const Words environment{"env", "LD_LIBRARY_PATH=" + kCondaLibraries};
  const Words opening{testProgram("openmp_seeker"), testProgram("libmanaged_library.so")};
  for (const Words& command : {Words{testProgram("managed_through_library")}, opening,
                               Words{"sh", "-c", "\"$@\"; exit", "sh"} + opening})
    EXPECT_THAT(faultsOf(environment + command + Words{"mapped"}),
                ElementsAre(at("managed-fallback", "managed")));
}

TEST_F(OnLibgomp16, CodeThatBypassesTheWrappersKeepsTheRunFromPassing) {
  const Words command{"sh",
                      "-c",
                      R"(LD_LIBRARY_PATH=$1 LD_PRELOAD="$LD_PRELOAD $2" exec "$3" mapped)",
                      "sh",
                      kCondaLibraries,
                      testProgram("libopenmp_unversioned.so"),
                      testProgram("managed_on_libgomp")};
  record(command);
  const Json summary = report()["capture"];
  EXPECT_THAT(summary["unjudged"].dump(), HasSubstr("linked without -fopenmp"));
  EXPECT_EQ(summary["complete"], false);
}

TEST_F(OnLibgomp16, AnOrdinaryProgramGetsNothing) {
  faultsWith("ordinary");
  EXPECT_THAT(report()["findings"], IsEmpty());
  EXPECT_THAT(report()["buffers"], IsEmpty());
}

TEST_F(ManagedMemory, AnOrdinaryProgramGetsNothingOnTheSystemsLibgomp) {
  EXPECT_THAT(faultsOf({testProgram("managed_on_libgomp"), "ordinary"}), IsEmpty());
  EXPECT_THAT(report()["buffers"], IsEmpty());
}

TEST_F(ManagedMemory, AHostWithNoRuntimeAndItsPlugInRunAsTheyDoPlain) {
  const Words command{testProgram("openmp_plug_in_host"), testProgram("libopenmp_plug_in.so")};
  EXPECT_EQ(run(command).out, "allocated\n2 blocks\n");
  EXPECT_EQ(record(Words{"timeout", "60"} + command).out, "allocated\n2 blocks\n");
}

TEST_F(ManagedMemory, AProgramWithoutOpenMpFindsNoneOfIt) {
  const Words command{testProgram("openmp_seeker")};
  EXPECT_EQ(run(command).out, "0 found\n");
  EXPECT_EQ(record(command).out, "0 found\n");
}

class OnTwoGpus : public ManagedMemory {
 protected:
  void SetUp() override {
    NEEDS(std::filesystem::exists(testProgram("managed_on_stand_in")), "hsa_api_trace.h");
  }

  Words faultsWith(const std::string& what, const Words& environment = {}) const {
    return faultsOf(Words{"env"} + environment + Words{testProgram("managed_on_stand_in"), what});
  }
};

TEST_F(OnTwoGpus, TheLaneHasItsGrainItsDevicesAndItsUses) {
  EXPECT_THAT(faultsWith("prefetched"), IsEmpty());
  const Json buffer = report()["buffers"].at(0);
  EXPECT_EQ(buffer["grain"], "coarse-grained");
  EXPECT_EQ(buffer["reached_by"], "device 0");
  ASSERT_EQ(bufscope({"export", session(), "--format", "perfetto", "-o", "trace.json"}).status, 0);
  EXPECT_THAT(readFile(path("trace.json")), HasSubstr("target region on device 0"));
  EXPECT_THAT(readFile(path("trace.json")), HasSubstr("hsa_amd_svm_prefetch_async"));
}

TEST_F(OnTwoGpus, ARegionOnTheSecondFaultsUnlessThatHasAccess) {
  EXPECT_THAT(faultsWith("second-gpu"), ElementsAre(at("wrong-owner", "by pointer")));
  EXPECT_THAT(faultsWith("opened"), IsEmpty());
  EXPECT_THAT(faultsWith("second-gpu", {"HSA_XNACK=1"}), IsEmpty());
  EXPECT_EQ(report()["buffers"][0]["reached_by"], "all devices");
}

TEST_F(OnTwoGpus, ALaterBlockIsOpenOnlyToTheEarlierDevice) {
  EXPECT_THAT(faultsWith("later-block"), ElementsAre(at("wrong-owner", "by pointer")));
}

TEST_F(OnTwoGpus, WithoutTheToolInterfaceNothingIsGuessed) {
  EXPECT_THAT(faultsWith("second-gpu", {"STAND_IN_LOADS_NO_TOOLS=1"}), IsEmpty());
  EXPECT_THAT(bufscope({"report", session()}).out, HasSubstr("HSA did not load"));
}

TEST_F(OnTwoGpus, AFreeOrAReallocationNeedsTheSameDefaultDevice) {
  EXPECT_THAT(faultsWith("freed-elsewhere"), ElementsAre(at("wrong-owner", "freed")));
  EXPECT_THAT(faultsWith("grown-elsewhere"), ElementsAre(at("wrong-owner", "grown")));
  EXPECT_THAT(faultsWith("grown"), IsEmpty());
  EXPECT_EQ(report()["buffers"].size(), 2);
}

TEST_F(OnTwoGpus, ADeviceWithoutManagedMemoryFallsBack) {
  EXPECT_THAT(faultsWith("third-device"), ElementsAre(at("managed-fallback", "managed")));
}

TEST_F(OnTwoGpus, AMapClauseIsNeededOnlyForOrdinaryMemory) {
  EXPECT_THAT(faultsWith("mapped"), ElementsAre(at("managed-memory-mapped", "by map")));
  EXPECT_THAT(faultsWith("ordinary"), IsEmpty());
}

TEST_F(OnTwoGpus, TheSecondMayWorkOnAMappedCopy) {
  EXPECT_THAT(faultsWith("copy-on-second"), IsEmpty());
}

TEST_F(OnTwoGpus, AFreedBlockMayNotBeUsedOrFreedAgain) {
  EXPECT_THAT(faultsWith("after-free-used"), ElementsAre(at("use-after-release", "by pointer")));
  EXPECT_THAT(faultsWith("after-free"), ElementsAre(at("over-release", "again")));
}

TEST_F(OnTwoGpus, BlocksThatPileUpAreALeak) {
  EXPECT_THAT(faultsWith("leak"), ElementsAre(at("buffer-leak", "leak")));
}

}  // namespace
}  // namespace bufscope::test
