#include "capture/wire/probe_result.h"

#include <gmock/gmock.h>

#include <functional>

#include "capture/probe/advice.h"
#include "capture/probe/plan.h"
#include "capture/probe/survey.h"

namespace bufscope::wire {
namespace {

/// The real plan, as a driver that follows `behaviour` would answer it.
ProbeResult answered(const std::function<MapMemory(const probe::MemoryConfig&)>& behaviour) {
  ProbeResult result{"device", "platform", "1.0"};
  for (const probe::MemoryConfig& config : probe::plannedConfigs()) {
    const MapMemory memory = behaviour(config);
    AliasExperiment& tried = result.aliasing.emplace_back(
        AliasExperiment{config.flags, config.isImage(), config.bytes, config.alignment, memory});
    tried.allocator = config.allocator;
    if (memory == MapMemory::Unknown) continue;
    tried.sharing = memory == MapMemory::Aliased ? Sharing::Aliased : Sharing::Copied;
    if (config.isTimed) tried.mapCost = memory == MapMemory::Aliased ? 0 : 90'000;
  }
  return result;
}

MapMemory aliasedIf(bool condition) { return condition ? MapMemory::Aliased : MapMemory::Reserved; }

MemoryTraits array(std::uint64_t address, std::uint64_t bytes) {
  return {kUseHostPointer, false, bytes, address};
}

TEST(ProbeResult, AnswersByTheNearestAlignmentsAndSizes) {
  const ProbeResult result = answered([](const probe::MemoryConfig& config) {
    return aliasedIf((config.alignment | config.bytes) % 64 == 0);
  });
  EXPECT_EQ(result.mapMemoryOf(array(0x10000, 64)), MapMemory::Aliased);
  EXPECT_EQ(result.mapMemoryOf(array(0x10100, 640 * 480)), MapMemory::Aliased);
  EXPECT_EQ(result.mapMemoryOf(array(0x10040, 1 << 30)), MapMemory::Aliased);
  EXPECT_EQ(result.mapMemoryOf(array(0x10010, 4096)), MapMemory::Reserved);
  EXPECT_EQ(result.mapMemoryOf(array(0x10000, 4100)), MapMemory::Reserved);
  // The driver's limit may be 32 or 64.
  EXPECT_EQ(result.mapMemoryOf(array(0x10020, 4096)), MapMemory::Unknown);
}

TEST(ProbeResult, KnowsNothingBetweenSizesThatDisagree) {
  const ProbeResult result =
      answered([](const probe::MemoryConfig& config) { return aliasedIf(config.bytes < 100'000); });
  EXPECT_EQ(result.mapMemoryOf({0, false, 4}), MapMemory::Aliased);
  EXPECT_EQ(result.mapMemoryOf({0, false, 65536}), MapMemory::Unknown);
  EXPECT_EQ(result.mapMemoryOf({0, false, 64 << 20}), MapMemory::Reserved);
}

TEST(ProbeResult, KeepsKindsApartAndKnowsNoVendorFlag) {
  const ProbeResult result = answered([](const probe::MemoryConfig& config) {
    return aliasedIf(config.flags == kAllocHostPointer && !config.isImage());
  });
  constexpr std::uint64_t kReadOnly = 0x4;
  EXPECT_EQ(result.mapMemoryOf({kAllocHostPointer | kReadOnly, false, 4096}), MapMemory::Aliased);
  EXPECT_EQ(result.mapMemoryOf({kAllocHostPointer, true, 4096}), MapMemory::Reserved);
  EXPECT_EQ(result.mapMemoryOf({0, false, 4096}), MapMemory::Reserved);
  EXPECT_EQ(result.mapMemoryOf({kUseHostPointer | 1 << 29, false, 4096}), MapMemory::Unknown);
  EXPECT_EQ(ProbeResult().mapMemoryOf({}), MapMemory::Unknown);
}

TEST(ProbeResult, TakesACostOnlyFromMemoryThatBehavesAlike) {
  const ProbeResult result = answered([](const probe::MemoryConfig& config) {
    return aliasedIf((config.alignment | config.bytes) % 64 == 0);
  });
  EXPECT_EQ(result.mapNanosecondsPerMiB(array(0x10000, 4096)), 0);
  EXPECT_EQ(result.mapNanosecondsPerMiB(array(0x10000, 4100)), 90'000);
  EXPECT_EQ(result.mapNanosecondsPerMiB(array(0x10020, 4096)), std::nullopt);
  EXPECT_EQ(result.unmapNanosecondsPerMiB(array(0x10000, 4100)), std::nullopt);
}

TEST(ProbeResult, KeepsSvmAndImportsApartFromPlainBuffers) {
  const ProbeResult result = answered([](const probe::MemoryConfig& config) {
    return aliasedIf(config.allocator == Allocator::FineSvm || config.alignment >= 64);
  });
  EXPECT_EQ(result.sharingOf({0, false, 4096}), Sharing::Copied);
  EXPECT_EQ(result.sharingOf({0, false, 4096, 0, Allocator::FineSvm}), Sharing::Aliased);
  EXPECT_EQ(result.sharingOf({0, false, 4096, 0x1040, Allocator::ArmImport}), Sharing::Aliased);
  EXPECT_EQ(result.sharingOf({0, false, 4096, 0x1004, Allocator::ArmImport}), Sharing::Unknown);
}

TEST(ProbeAdvice, FollowsWhatWasMeasured) {
  using testing::ElementsAre;
  using testing::HasSubstr;
  EXPECT_THAT(
      probe::adviceFor(answered([](const probe::MemoryConfig& config) {
        return aliasedIf(config.flags == kAllocHostPointer);
      })),
      ElementsAre(HasSubstr("with CL_MEM_ALLOC_HOST_PTR"), HasSubstr("Avoid CL_MEM_USE_HOST_PTR")));
  EXPECT_THAT(
      probe::adviceFor(answered([](const probe::MemoryConfig&) { return aliasedIf(false); })),
      ElementsAre(HasSubstr("No kind of buffer is zero-copy")));
  EXPECT_THAT(
      probe::adviceFor(answered([](const probe::MemoryConfig&) { return MapMemory::Unknown; })),
      ElementsAre());
}

TEST(ProbeText, TellsSizesApartAndDisarmsTheDriversText) {
  ProbeResult result =
      answered([](const probe::MemoryConfig& config) { return aliasedIf(config.bytes < 100'000); });
  result.device = result.aliasing.back().driverSays = "\x1b[2J";
  const std::string text = probe::surveyText({{{result}}});
  EXPECT_THAT(text, testing::ContainsRegex("buffer +USE_HOST_PTR +8 KiB +aliased +- +-"));
  EXPECT_THAT(text, testing::ContainsRegex("buffer +USE_HOST_PTR +8 MiB +copied +90 +-"));
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
}

TEST(ProbeResult, SurvivesItsRecord) {
  ProbeResult result =
      answered([](const probe::MemoryConfig& config) { return aliasedIf(config.isImage()); });
  EXPECT_FALSE(result.hasStaleCaches());
  result.ending = ProbeEnding::Crashed;
  result.aliasing.back().neededEviction = true;
  EXPECT_TRUE(result.hasStaleCaches());
  result.aliasing[1].driverSays = result.aliasing[7].driverSays = "a copy";
  result.aliasing[2].driverSays = "no copy";
  result.aliasing[2].unmapCost = 0;
  result.aliasing[2].pointerStays = Observed::No;
  result.behaviour = {Observed::Yes, Observed::No, Observed::Unknown,
                      Observed::Yes, Observed::No, Observed::Yes};
  result.memcpyNanosecondsPerMiB = 80'000;
  EXPECT_EQ(readProbeResult(ProbeRecord(result).at(0)), result);
}

std::optional<ProbeResult> readFrom(const std::vector<std::pair<Field, std::uint64_t>>& pairs) {
  std::vector<Field> fields;
  std::vector<std::uint64_t> values;
  for (const auto& [field, value] : pairs) {
    fields.push_back(field);
    values.push_back(value);
  }
  return readProbeResult({.kind = Kind::Probe, .fields = fields, .values = values});
}

TEST(ProbeResult, PassesOverWhatItDoesNotKnow) {
  const auto result = readFrom({{Field::MapMemory, 1},
                                {Field::Experiment, 1},
                                {Field{129}, 7},
                                {Field::MapMemory, 2},
                                {Field::Experiment, 99},
                                {Field::MapMemory, 1},
                                {Field::Experiment, 1},
                                {Field::MapMemory, 257}});
  ASSERT_TRUE(result);
  EXPECT_EQ(result->aliasing, (std::vector<AliasExperiment>{{.memory = MapMemory::Reserved}, {}}));
}

TEST(ProbeResult, RefusesAFloodOfExperiments) {
  EXPECT_FALSE(readFrom({kMaxFields, {Field::Experiment, 1}}));
}

}  // namespace
}  // namespace bufscope::wire
