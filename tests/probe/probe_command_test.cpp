#include "tests/probe/own_cache.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;

class ProbeCommand : public WithOwnCache<ProductTest> {
 protected:
  Outcome probe(const Environment& environment, const Words& options = {}) const {
    return bufscope(Words{"probe"} + options, withCache(environment));
  }

  Json device(const Environment& environment, const Words& options = {}) const {
    const Outcome outcome = probe(environment, Words{"--format", "json"} + options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out).at("devices").at(0);
  }

  static Environment through(const std::string& library, const Environment& settings) {
    return pocl() + settings + Environment{{"BUFSCOPE_OPENCL_LIBRARY", testProgram(library)}};
  }

  /// A folder of drivers: PoCL, and before it one that acts out `mode`.
  Environment besidePocl(const std::string& mode) const {
    fs::create_directory(path("vendors"));
    fs::copy_file("/etc/OpenCL/vendors/pocl.icd", path("vendors/pocl.icd"));
    writeFile(path("vendors/broken.icd"), testProgram("libstand_in_copying.so") + "\n");
    return {{"OCL_ICD_VENDORS", path("vendors/")}, {"STAND_IN_MAPS", mode}};
  }
};

Json rowOf(const Json& device, const std::string& object, const std::string& allocation) {
  for (const Json& row : device["memory"])
    if (row["object"] == object && row["allocation"] == allocation) return row;
  return {};
}

TEST_F(ProbeCommand, DescribesPoclAndCachesIt) {
  const Json first = device(pocl());
  EXPECT_EQ(first["ending"], "finished");
  EXPECT_EQ(first["cached"], false);
  for (const Json& row : first["memory"]) {
    EXPECT_EQ(row["result"], "aliased") << row;
    EXPECT_EQ(row["map_pointer_stable"], true) << row;
    EXPECT_TRUE(row["map_ns_per_mib"].is_number()) << row;
  }
  EXPECT_EQ(rowOf(first, "buffer", "USE_HOST_PTR")["alignments"], Json({1, 16, 64, 4096}));
  EXPECT_FALSE(rowOf(first, "svm", "fine-grained").is_null());
  EXPECT_TRUE(rowOf(first, "import", "host memory").is_null());
  EXPECT_EQ(first["non_blocking_map_blocks"], false);
  EXPECT_EQ(first["events_hold_buffers"], false);

  const Outcome text = probe(pocl());
  EXPECT_THAT(text.out, HasSubstr("(cached;"));
  EXPECT_EQ(run({kTarget, "probe"}, withCache(pocl())).out, text.out);
  EXPECT_EQ(device(pocl(), {"--refresh"})["cached"], false);
}

TEST_F(ProbeCommand, MergesRowsAndQuotesTheDriver) {
  const Environment hints = through("libstand_in_copying.so", {{"STAND_IN_MAPS", "hints"}});
  const std::string text = probe(hints).out;
  EXPECT_THAT(text, ContainsRegex("aligned to 64/4096, size in steps of 64/4096 +aliased"));
  EXPECT_THAT(text, ContainsRegex("aligned to 64/4096, size in steps of 1/16 +copied"));
  EXPECT_THAT(text, ContainsRegex("aligned to 1/16 +copied"));
  EXPECT_THAT(text, HasSubstr("aligned_alloc(64, size)"));
  EXPECT_THAT(text, HasSubstr("will not require any data copy"));
  EXPECT_EQ(rowOf(device(hints), "buffer", "plain")["driver_says"],
            "clEnqueueMapBuffer call on a buffer will require driver to make a copy");
}

TEST_F(ProbeCommand, TriesImportsAndFindsCallsThatBlock) {
  const Json mali = device(through("libstand_in_mali.so", {{"STAND_IN_BLOCKS", "1"}}));
  EXPECT_EQ(rowOf(mali, "import", "host memory")["result"], "aliased");
  EXPECT_EQ(mali["non_blocking_read_blocks"], true);
  EXPECT_EQ(mali["non_blocking_map_blocks"], true);
  EXPECT_EQ(mali["non_blocking_write_blocks"], false);
}

TEST_F(ProbeCommand, FindsWhatProfilingGivesAndCosts) {
  const auto found = [this](const char* behaviour) {
    return device(through("libstand_in_mali.so", {{"STAND_IN_PROFILING", behaviour}}),
                  {"--refresh"});
  };
  EXPECT_EQ(found("none")["profiling_gives_times"], false);
  const Json waiting = found("waits");
  EXPECT_EQ(waiting["profiling_gives_times"], true);
  EXPECT_EQ(waiting["profiling_serialises"], true);
}

TEST_F(ProbeCommand, FindsThatRusticl22sEventsHoldBuffers) {
  NEEDS(isAvailable(rusticl()), "Rusticl");
  const Json found = device(rusticl());
  if (!found["driver_version"].get<std::string>().starts_with("22."))
    GTEST_SKIP() << "later ones do not";
  EXPECT_EQ(found["events_hold_buffers"], true);
}

TEST_F(ProbeCommand, GoesOnPastADriverThatBringsTheLoaderDown) {
  const Outcome outcome = probe(besidePocl("crash-at-start"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex("broken.icd[ \n]+crashed"));
  EXPECT_THAT(outcome.out, ContainsRegex("USE_HOST_PTR +all +aliased"));
}

TEST_F(ProbeCommand, SaysWhyThereIsNothingToProbe) {
  fs::create_directory(path("empty"));
  const Outcome none = probe({{"OCL_ICD_VENDORS", path("empty/")}, {"OCL_ICD_FILENAMES", ""}});
  EXPECT_EQ(none.status, 2);
  EXPECT_EQ(none.out, "");
  EXPECT_THAT(none.err, HasSubstr("no working driver in " + path("empty/")));

  EXPECT_THAT(probe(through("libmissing.so", {})).err, HasSubstr("libmissing.so, which cannot"));

  const Outcome hung = probe(through("libstand_in_copying.so", {{"STAND_IN_MAPS", "hang-at-start"},
                                                                {"BUFSCOPE_PROBE_SECONDS", "1"}}));
  EXPECT_EQ(hung.status, 2);
  EXPECT_THAT(hung.err, HasSubstr("hung while starting"));
}

TEST_F(ProbeCommand, FailsIfNoDeviceRunsAKernel) {
  const Outcome outcome =
      probe(pocl() + Environment{{"POCL_EXTRA_BUILD_FLAGS", "-Dmark_buffer=0"}});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out, HasSubstr("Nothing could be measured"));
}

}  // namespace
}  // namespace bufscope::test
