#include <filesystem>
#include <sstream>

#include "capture/wire/facts.h"
#include "capture/wire/frame_codec.h"
#include "capture/wire/packing.h"
#include "capture/wire/stream_format.h"
#include "model/database/sqlite.h"
#include "model/kernels/value_text.h"
#include "model/session/open.h"
#include "model/stream/frames.h"
#include "tests/kernels/kernel_test.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

const std::string kKernelPrograms = testProgram("kernel_programs");

/// "name type access" for each argument of the only kernel.
Words argumentsIn(const Json& report) {
  Words arguments;
  for (const Json& each : report.at("kernels").at(0).at("arguments"))
    arguments.push_back(each.value("name", "") + ' ' + each.value("type", "") + ' ' +
                        each.value("access", ""));
  return arguments;
}

const Words kBlendArguments{"from int* read", "weights int* read", "to int* write",
                            "gain float none", "scratch int* none"};

class KernelPrograms : public ProductTest {
 protected:
  void SetUp() override { NEEDS(isAvailable(pocl()), "PoCL"); }

  /// With a cache of bufscope's that no other test has filled.
  Environment withCache(const std::string& name, Environment driver = pocl()) const {
    driver["XDG_CACHE_HOME"] = path(name);
    driver["POCL_CACHE_DIR"] = BUFSCOPE_BUILD_DIR "/tests/pocl-cache";
    return driver;
  }

  Json recorded(const std::string& file, const std::string& scenario,
                const Environment& environment) {
    const Outcome outcome = bufscope(
        {"record", "--no-probe", "-o", file, "--", kKernelPrograms, scenario}, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    output_ = outcome.out;
    return report(path(file));
  }

  Json differences(const std::string& before, const std::string& after) const {
    const Outcome outcome =
        bufscope({"diff", "--fail-on", "note", "--format", "json", before, after});
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    return Json::parse(outcome.out);
  }

  std::string output_;
};

TEST_F(KernelPrograms, ReportsAndLaunchesHaveNamesTypesAndValues) {
  const Json json = recorded("a", "cached", pocl());
  EXPECT_EQ(argumentsIn(json), kBlendArguments);
  const Json& kernel = json.at("kernels").at(0);
  EXPECT_EQ(kernel.at("name"), "blend");
  EXPECT_EQ(kernel.at("launches"), 3);
  EXPECT_GT(kernel.at("median_ns"), 0);
  EXPECT_GT(kernel.at("duration_ns"), kernel.at("median_ns"));
  EXPECT_EQ(kernel.at("location").at("line"),
            lineWith(BUFSCOPE_SOURCE_DIR "/tests/kernels/programs.c", "// the launch"));
  EXPECT_THAT(bufscope({"report", "a"}).out, HasSubstr("blend at"));

  const auto session = openSession(path("a"));
  const KernelInfo info = session->kernels().all().at(0);
  const LaunchInfo launch = session->kernels().launch(info.sites.at(0).call).value_or(LaunchInfo());
  EXPECT_EQ(launch.sizes, (WorkSizes{1, {8, 0, 0}, {16, 1, 1}, {4, 0, 0}}));
  ASSERT_EQ(launch.arguments.size(), 5U);
  EXPECT_EQ(accessText(launch.arguments[0]), "reads");
  EXPECT_EQ(accessText(launch.arguments[2]), "writes");
  EXPECT_EQ(valueText(info.parameters[3].layout, launch.arguments[3].value), "0.25");
  EXPECT_EQ(launch.arguments[4].value, ArgumentValue{64});
}

TEST_F(KernelPrograms, NeitherASessionNorTheCacheHoldsSource) {
  recorded("a", "cached", withCache("cache"));
  std::string everything;
  Database database(path("a"), Database::Mode::Read);
  for (Rows rows = database.query("SELECT frame FROM stream"); rows.next();)
    everything += wire::unpackFrame(rows.take<std::string>()).value_or("");
  for (const auto& file : std::filesystem::directory_iterator(path("cache/bufscope/kernels")))
    everything += readFile(file);
  EXPECT_THAT(everything, HasSubstr("weights"));
  EXPECT_THAT(everything, Not(HasSubstr("secret recipe")));
  EXPECT_THAT(everything, Not(HasSubstr("get_global_id")));

  // Analysed afresh, it needs no compiler.
  const Outcome again = bufscope({"report", "a", "--format", "json", "--sysroot", path("")},
                                 {{"BUFSCOPE_TARGET", path("nowhere/bin/bufscope-target")},
                                  {"XDG_CACHE_HOME", path("empty")}});
  EXPECT_EQ(argumentsIn(Json::parse(again.out)), kBlendArguments);
}

TEST_F(KernelPrograms, AWarmCacheChangesNothing) {
  for (const Environment& driver : {pocl(), rusticl()}) {
    NEEDS(isAvailable(driver), "Rusticl");
    std::filesystem::remove(path("blend.bin"));
    const Json cold = recorded("cold", "cached", withCache("cache", driver));
    const Json warm = recorded("warm", "cached", withCache("cache", driver));
    EXPECT_THAT(faultsIn(cold), ElementsAre("read-before-write"));
    EXPECT_EQ(warm.at("findings").at(0).at("message"), cold.at("findings").at(0).at("message"));
    EXPECT_EQ(argumentsIn(warm), kBlendArguments);
    EXPECT_THAT(warm.at("capture").at("unjudged"), IsEmpty());
    const Json diff = differences("cold", "warm");
    for (const char* list : {"new", "fixed", "unseen", "uncertain"})
      EXPECT_THAT(diff.at(list), IsEmpty());
    EXPECT_EQ(output_, run({kKernelPrograms, "cached"}, withCache("cache", driver), path("")).out);
  }
}

TEST_F(KernelPrograms, AnUnknownBinaryIsSaidAndIsNeitherNewNorFixed) {
  recorded("cold", "cached", withCache("cache"));
  const Json warm = recorded("warm", "cached", withCache("other"));
  EXPECT_THAT(faultsIn(warm), IsEmpty());
  EXPECT_THAT(warm.at("capture").at("unjudged").at(0).value("reason", ""),
              HasSubstr("PYOPENCL_NO_CACHE"));
  EXPECT_EQ(warm.at("kernels").at(0).at("arguments").at(0).at("access"), "unknown");
  EXPECT_THAT(differences("cold", "warm").at("fixed"), IsEmpty());
  const Json back = differences("warm", "cold");
  EXPECT_THAT(back.at("new"), IsEmpty());
  EXPECT_EQ(back.at("uncertain").at(0).at("rule"), "read-before-write");
}

TEST_F(KernelPrograms, ARawCaptureBringsItsIncludesAlong) {
  std::filesystem::create_directories(path("kernels/detail"));
  writeFile(path("kernels/blend.cl"), R"(
    #  include <detail/mix.h>
    kernel void blend(global int* from, global int* weights, global int* to, float gain, local int* scratch) { MIX; })");
  writeFile(path("kernels/detail/mix.h"), "#include \"term.h\"\r\n#define MIX *to = TERM\r\n");
  writeFile(path("kernels/detail/term.h"), "#define TERM *from + *weights");
  ASSERT_EQ(
      run({kTarget, "record", "-o", "raw", "--", kKernelPrograms, "included"}, pocl(), path(""))
          .status,
      0);
  std::filesystem::remove_all(path("kernels"));
  EXPECT_EQ(argumentsIn(report(path("raw"))), kBlendArguments);
}

TEST_F(KernelPrograms, ACaptureFromElsewhereTeachesNothingAboutBinaries) {
  ASSERT_EQ(run({kTarget, "record", "-o", "raw", "--", kKernelPrograms, "cached"}, pocl(), path(""))
                .status,
            0);
  EXPECT_THAT(bufscope({"report", "raw"}, withCache("cache")).out, HasSubstr("read-before-write"));
  EXPECT_TRUE(recorded("warm", "cached", withCache("cache"))
                  .at("kernels")
                  .at(0)
                  .at("unknown_because")
                  .is_string());
}

/// As an ARM board with stale caches gives it: there the agent doubts each change that it finds
/// after a launch whose argument is not const.
std::string withDoubts(const std::string& capture, bool hashesEvict) {
  std::istringstream in(capture);
  FrameReader reader(
      [&in](void* into, std::size_t size) {
        return in.readsome(static_cast<char*>(into), static_cast<std::streamsize>(size));
      },
      "");
  wire::FrameEncoder encoder;
  while (const auto frame = reader.next())
    wire::decodeFrame(*frame, [&](wire::Record record) {
      const bool isDoubted = record.kind == wire::Kind::Fact &&
                             wire::readFact(record).kind == wire::FactKind::AfterUnmap;
      std::vector<std::uint64_t> values(record.values.begin(), record.values.end());
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (record.fields[i] == wire::Field::NeededEviction) values[i] = 1;
        if (record.fields[i] == wire::Field::Flags && isDoubted) values[i] |= wire::kIfCoherent;
        if (record.fields[i] == wire::Field::Flags && record.kind == wire::Kind::Device)
          values[i] =
              hashesEvict ? values[i] | wire::kHashesEvict : values[i] & ~wire::kHashesEvict;
      }
      record.values = values;
      encoder.add(record);
    });
  return capture.substr(0, sizeof(wire::StreamHeader)) +
         std::string(wire::FramePacker().pack(encoder.take()));
}

TEST_F(KernelPrograms, StaleCachesExcuseOnlyWhatAKernelWrites) {
  const auto onBoard = [this](const char* scenario, bool hashesEvict = false) {
    run({kTarget, "record", "-o", "raw", "--", kKernelPrograms, scenario}, pocl(), path(""));
    EXPECT_THAT(faultsIn(report(path("raw"))), ElementsAre("stale-map-pointer"));
    writeFile(path("board"), withDoubts(readFile(path("raw")), hashesEvict));
    return report(path("board"));
  };
  EXPECT_THAT(faultsIn(onBoard("stale_pointer_to_an_input")), ElementsAre("stale-map-pointer"));
  const Json written = onBoard("stale_pointer_to_an_output");
  EXPECT_THAT(faultsIn(written), IsEmpty());
  EXPECT_THAT(written.at("capture").at("unjudged"), Not(IsEmpty()));
  EXPECT_THAT(faultsIn(onBoard("stale_pointer_to_an_output", true)),
              ElementsAre("stale-map-pointer"));
}

TEST_F(KernelPrograms, LinkedUnitsAreReadTogether) {
  EXPECT_EQ(argumentsIn(recorded("a", "linked", pocl())), kBlendArguments);
}

TEST_F(KernelPrograms, TheLastBuildCounts) {
  const Json json = recorded("a", "rebuilt", pocl());
  EXPECT_EQ(argumentsIn(json).at(0), "from int* none");
  for (const Json& finding : json.at("findings"))
    EXPECT_NE(finding.at("rule"), "read-before-write");
  EXPECT_THAT(faultsIn(json), IsEmpty());
}

}  // namespace
}  // namespace bufscope::test
