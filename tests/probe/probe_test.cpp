#include <csignal>
#include <thread>

#include "capture/wire/probe_result.h"
#include "tests/probe/own_cache.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

namespace fs = std::filesystem;
using wire::Kind;
using wire::MapMemory;
using wire::ProbeEnding;
using wire::Sharing;

constexpr wire::MemoryTraits kPlain{0, false, 65536};
constexpr wire::MemoryTraits kPinned{wire::kAllocHostPointer, false, 65536};
constexpr wire::MemoryTraits kCopied{wire::kCopyHostPointer, false, 65536};
constexpr wire::MemoryTraits kAlignedArray{wire::kUseHostPointer, false, 65536, 0x10000};
constexpr wire::MemoryTraits kMallocArray{wire::kUseHostPointer, false, 65536, 0x10010};
constexpr wire::MemoryTraits kRaggedArray{wire::kUseHostPointer, false, 65540, 0x10000};

const Words kOnLoader{testProgram("linked_to_loader")};
const Words kOnStandIn{testProgram("linked_to_copying")};

Environment standIn(const std::string& maps) {
  return pocl() + Environment{{"STAND_IN_MAPS", maps}};
}

struct Probed {
  std::vector<wire::ProbeResult> results;
  bool afterTheEnd = false;  ///< So it was measured, and not taken from the cache.

  const wire::ProbeResult& only() const {
    if (results.size() != 1) throw std::runtime_error(std::to_string(results.size()) + " results");
    return results.front();
  }
};

class Probe : public WithOwnCache<CaptureTest> {
 protected:
  Words recording(const Words& program, const Words& options = {}) const {
    return Words{kTarget, "record", "-o", raw()} + options + Words{"--"} + program;
  }

  Probed probe(const Words& program, const Environment& environment, const Words& options = {}) {
    const Outcome outcome = run(recording(program, options), withCache(environment));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, testing::Not(testing::HasSubstr("noise")));
    return probed();
  }

  Probed probed() const {
    Probed found;
    std::uint64_t end = 0;
    readRaw(raw(), [&](const wire::Record& record) {
      if (record.kind == Kind::RunEnd) end = record.time;
      const auto result = wire::readProbeResult(record);
      if (!result) return;
      found.results.push_back(*result);
      found.afterTheEnd = end != 0;
      EXPECT_EQ(record.process, 0U);
      EXPECT_TRUE(end == 0 || record.time == end);
    });
    EXPECT_NE(end, 0U);
    return found;
  }

  /// The probe's worker, once the stand-in has stopped it.
  pid_t waitForHang() const {
    for (int tries = 0; tries < 10'000 && readFile(path("hung")).empty(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return std::stoi(readFile(path("hung")));
  }
  Environment hanging() const {
    return standIn("hang") + Environment{{"STAND_IN_HUNG", path("hung")}};
  }
};

class ProbeOnDriver : public Probe, public testing::WithParamInterface<Environment> {};

TEST_P(ProbeOnDriver, FindsThatArraysAreAliased) {
  NEEDS(isAvailable(GetParam()), "the driver");
  const wire::ProbeResult result = probe(kOnLoader, GetParam()).only();
  EXPECT_EQ(result.ending, ProbeEnding::Finished);
  EXPECT_FALSE(result.hasStaleCaches());
  EXPECT_EQ(result.mapMemoryOf(kAlignedArray), MapMemory::Aliased);
  // Rusticl maps into the heap from 24.2 on.
  EXPECT_THAT(result.mapMemoryOf(kPlain), testing::AnyOf(MapMemory::Aliased, MapMemory::Transient));
  const Json device = report(raw())["devices"][0];
  EXPECT_EQ(device["name"], result.device);
  EXPECT_EQ(device["platform"], result.platform);
}

INSTANTIATE_TEST_SUITE_P(Real, ProbeOnDriver, testing::Values(rusticl(), oclgrind()));

TEST_F(Probe, FindsThatPoclAliasesEverything) {
  const wire::ProbeResult result = probe(kOnLoader, pocl()).only();
  ASSERT_GT(result.aliasing.size(), 50U);
  for (const wire::AliasExperiment& tried : result.aliasing)
    EXPECT_EQ(tried.memory, MapMemory::Aliased)
        << tried.flags << (tried.isImage ? " image of " : " buffer of ") << tried.bytes;
}

TEST_F(Probe, TellsShadowedArraysByAddressAndSize) {
  const wire::ProbeResult result = probe(kOnStandIn, standIn("pinned")).only();
  EXPECT_EQ(result.platform, "Copying stand-in");
  EXPECT_EQ(result.mapMemoryOf(kAlignedArray), MapMemory::Aliased);
  EXPECT_EQ(result.mapMemoryOf(kMallocArray), MapMemory::Reserved);
  EXPECT_EQ(result.mapMemoryOf(kRaggedArray), MapMemory::Reserved);
  EXPECT_EQ(result.mapMemoryOf(kPinned), MapMemory::Reserved);
  EXPECT_EQ(result.sharingOf(kAlignedArray), Sharing::Aliased);
  EXPECT_EQ(result.sharingOf(kRaggedArray), Sharing::Copied);
  EXPECT_TRUE(result.mapNanosecondsPerMiB(kRaggedArray));
  EXPECT_TRUE(result.unmapNanosecondsPerMiB(kPinned));
  EXPECT_TRUE(result.memcpyNanosecondsPerMiB);
  EXPECT_EQ(result.driverSays(kPinned), "");
}

TEST_F(Probe, TrustsABlockThatIsKeptForEachRange) {
  const wire::ProbeResult result = probe(kOnStandIn, standIn("ranges")).only();
  EXPECT_EQ(result.mapMemoryOf(kPlain), MapMemory::Reserved);
  EXPECT_EQ(result.sharingOf(kPlain), Sharing::Copied);
}

TEST_F(Probe, TakesNoPointerThatGoesBadForACopy) {
  const wire::ProbeResult result = probe(kOnStandIn, standIn("views")).only();
  EXPECT_EQ(result.mapMemoryOf(kPlain), MapMemory::Transient);
  EXPECT_EQ(result.sharingOf(kPlain), Sharing::Aliased);
}

class ProbeOnBorrowedBlocks : public Probe, public testing::WithParamInterface<const char*> {};

TEST_P(ProbeOnBorrowedBlocks, FindsThemTransientAtEverySize) {
  const wire::ProbeResult result = probe(kOnStandIn, standIn(GetParam())).only();
  EXPECT_EQ(result.ending, ProbeEnding::Finished);
  for (const std::uint64_t bytes : {16, 4096, 1 << 20, 64 << 20}) {
    EXPECT_EQ(result.mapMemoryOf({0, false, bytes}), MapMemory::Transient) << bytes;
    EXPECT_EQ(result.sharingOf({0, false, bytes}), Sharing::Copied) << bytes;
  }
}

INSTANTIATE_TEST_SUITE_P(StandIn, ProbeOnBorrowedBlocks, testing::Values("heap", "pool"));

TEST_F(Probe, GoesOnAfterACrash) {
  const wire::ProbeResult result = probe(kOnStandIn, standIn("crash")).only();
  EXPECT_EQ(result.ending, ProbeEnding::Crashed);
  EXPECT_EQ(result.mapMemoryOf(kPlain), MapMemory::Transient);
  EXPECT_EQ(result.mapMemoryOf(kPinned), MapMemory::Unknown);
  EXPECT_EQ(result.mapMemoryOf(kCopied), MapMemory::Transient);
}

TEST_F(Probe, GivesUpOnAHangAndTriesAgainLater) {
  const Environment impatient = hanging() + Environment{{"BUFSCOPE_PROBE_SECONDS", "1"}};
  const wire::ProbeResult result = probe(kOnStandIn, impatient).only();
  EXPECT_EQ(result.ending, ProbeEnding::TimedOut);
  EXPECT_EQ(result.mapMemoryOf(kPinned), MapMemory::Unknown);
  EXPECT_FALSE(probe(kOnStandIn, impatient).afterTheEnd);

  for (const auto& file : fs::directory_iterator(path("cache/bufscope")))
    fs::last_write_time(file, file.last_write_time() - std::chrono::hours(2));
  EXPECT_TRUE(probe(kOnStandIn, impatient).afterTheEnd);
}

TEST_F(Probe, IsSkippedByCtrlCAndKeepsWhatItHas) {
  Child target(recording(kOnStandIn), withCache(hanging()));
  const pid_t worker = waitForHang();
  EXPECT_THAT(readFile("/proc/" + std::to_string(worker) + "/maps"),
              testing::Not(testing::HasSubstr("libbufscope-")));
  kill(-target.pid(), SIGINT);
  EXPECT_EQ(target.wait().status, 0);
  EXPECT_NE(kill(worker, 0), 0);

  const wire::ProbeResult result = probed().only();
  EXPECT_EQ(result.ending, ProbeEnding::Skipped);
  EXPECT_EQ(result.mapMemoryOf(kAlignedArray), MapMemory::Aliased);
  EXPECT_FALSE(fs::exists(path("cache/bufscope")));
}

TEST_F(Probe, IsSkippedByASignalToBufscopeAlone) {
  Child recorder(Words{kBufscope, "record", "-o", session(), "--"} + kOnStandIn,
                 withCache(hanging()));
  waitForHang();
  kill(recorder.pid(), SIGTERM);
  EXPECT_EQ(recorder.wait(std::chrono::seconds(60)).status, 0);
  EXPECT_EQ(report()["capture"]["complete"], true);
}

TEST_F(Probe, SaysWhenADeviceRunsNoKernel) {
  const wire::ProbeResult result = probe({testProgram("linked_to_vendor")}, pocl()).only();
  EXPECT_EQ(result.ending, ProbeEnding::Unusable);
  EXPECT_EQ(result.mapMemoryOf(kPlain), MapMemory::Unknown);
}

TEST_F(Probe, RunsInTheEnvironmentThatAScriptGaveTheProgram) {
  const Words script = Words{"env", "STAND_IN_MAPS=pinned"} + kOnStandIn;
  EXPECT_EQ(probe(script, standIn("heap")).only().mapMemoryOf(kPlain), MapMemory::Reserved);
}

TEST_F(Probe, WorksBehindTheDropIn) {
  EXPECT_EQ(probe(kOnLoader, pocl(), {"--inject", "drop-in"}).only().mapMemoryOf(kPlain),
            MapMemory::Aliased);
}

TEST_F(Probe, IsCachedByDriverSettingsAndOutlivesDamage) {
  const Probed first = probe(kOnLoader + Words{"exec"}, pocl());
  EXPECT_TRUE(first.afterTheEnd);
  const Probed second = probe(kOnLoader, pocl() + Environment{{"UNRELATED", "1"}});
  EXPECT_FALSE(second.afterTheEnd);
  EXPECT_EQ(second.only(), first.only());

  const fs::path file = *fs::directory_iterator(path("cache/bufscope"));
  std::string bytes = readFile(file);
  bytes[bytes.size() / 2] ^= 1;
  writeFile(file, bytes);
  const Probed third = probe(kOnLoader, pocl());
  EXPECT_TRUE(third.afterTheEnd);
  EXPECT_EQ(third.only().mapMemoryOf(kPlain), MapMemory::Aliased);

  EXPECT_TRUE(probe(kOnLoader, pocl() + Environment{{"POCL_MAX_PTHREAD_COUNT", "1"}}).afterTheEnd);
}

TEST_F(Probe, NeedsNoCache) {
  writeFile(path("cache"), "not a folder");
  EXPECT_EQ(probe(kOnLoader, pocl()).only().mapMemoryOf(kPlain), MapMemory::Aliased);
}

TEST_F(Probe, CanBeTurnedOff) {
  EXPECT_EQ(record(kOnLoader, withCache(pocl()), {"--no-probe"}).status, 0);
  EXPECT_FALSE(fs::exists(path("cache/bufscope")));
  EXPECT_THAT(probe(kOnLoader, pocl(), {"--check", "calls"}).results, testing::SizeIs(1));
}

}  // namespace
}  // namespace bufscope::test
