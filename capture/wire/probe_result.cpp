#include "capture/wire/probe_result.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

namespace bufscope::wire {
namespace {

/// Each question visits them all, so a hostile file must not bring many.
constexpr std::size_t kMaxExperiments = 1024;
constexpr std::size_t kLongestSaying = 1024;
constexpr std::size_t kNameParts = 3;

constexpr std::uint64_t kHostPointerFlags = kUseHostPointer | kAllocHostPointer | kCopyHostPointer;
/// CL_MEM_READ_WRITE, CL_MEM_HOST_NO_ACCESS and their like. Any other flag may mean other memory.
constexpr std::uint64_t kAccessFlags = 0x387;

using Experiments = std::vector<const AliasExperiment*>;

/// The largest power of two that divides `value`, up to a page.
std::uint64_t roundness(std::uint64_t value) {
  return std::uint64_t{1} << std::min(std::countr_zero(value), 12);
}

/// Keeps those whose measure is nearest to `wanted`, from below and from above. A driver that
/// changes its ways in between then shows as a disagreement. False if one side has none.
template <typename Measure>
bool keepNeighbours(Experiments& experiments, std::uint64_t wanted, Measure measure) {
  std::optional<std::uint64_t> below;
  std::optional<std::uint64_t> above;
  for (const AliasExperiment* experiment : experiments) {
    const std::uint64_t value = measure(*experiment);
    if (value <= wanted) below = std::max(value, below.value_or(value));
    if (value >= wanted) above = std::min(value, above.value_or(value));
  }
  std::erase_if(experiments, [&](const AliasExperiment* experiment) {
    return measure(*experiment) != below && measure(*experiment) != above;
  });
  return below && above;
}

bool isKin(const AliasExperiment& experiment, const MemoryTraits& traits) {
  return experiment.allocator == traits.allocator && experiment.isImage == traits.isImage &&
         (traits.allocator != Allocator::Create ||
          experiment.flags == (traits.flags & kHostPointerFlags));
}

/// The experiments that stand for `traits`.
Experiments resembling(const ProbeResult& result, const MemoryTraits& traits) {
  const bool created = traits.allocator == Allocator::Create;
  if (created && (traits.flags & ~(kHostPointerFlags | kAccessFlags)) != 0) return {};
  Experiments alike;
  for (const AliasExperiment& experiment : result.aliasing)
    if (isKin(experiment, traits)) alike.push_back(&experiment);

  // Past the smallest and the largest size tried, those stand for the rest.
  keepNeighbours(alike, std::bit_floor(traits.bytes),
                 [](const AliasExperiment& tried) { return std::bit_floor(tried.bytes); });
  const bool usesArray = created && (traits.flags & kUseHostPointer) != 0;
  if ((usesArray || traits.allocator == Allocator::ArmImport) &&
      !keepNeighbours(alike, roundness(traits.hostAddress),
                      [](const AliasExperiment& tried) { return tried.alignment; }))
    return {};
  // An image's size does not tell its row pitch, so all the shapes must agree.
  if (usesArray && !traits.isImage &&
      !keepNeighbours(alike, roundness(traits.bytes),
                      [](const AliasExperiment& tried) { return roundness(tried.bytes); }))
    return {};
  return alike;
}

/// What all of them found, or else the value that means nothing.
template <typename Value>
Value agreed(const Experiments& experiments, Value AliasExperiment::*member) {
  for (const AliasExperiment* experiment : experiments)
    if (experiment->*member != experiments.front()->*member) return {};
  return experiments.empty() ? Value{} : experiments.front()->*member;
}

std::optional<double> costOf(const ProbeResult& result, const MemoryTraits& traits,
                             std::optional<std::uint64_t> AliasExperiment::*cost) {
  const Sharing sharing = result.sharingOf(traits);
  if (sharing == Sharing::Unknown) return std::nullopt;
  const auto distance = [&traits](const AliasExperiment& tried) {
    return std::abs(std::countr_zero(roundness(tried.alignment)) -
                    std::countr_zero(roundness(traits.hostAddress)));
  };
  const AliasExperiment* nearest = nullptr;
  for (const AliasExperiment& tried : result.aliasing)
    if (isKin(tried, traits) && tried.sharing == sharing && tried.*cost &&
        (nearest == nullptr || distance(tried) < distance(*nearest)))
      nearest = &tried;
  if (nearest == nullptr) return std::nullopt;
  return nearest->*cost;
}

/// A value past `last` is from a later version, and reads as 0, which is Unknown.
template <typename Enum>
Enum known(std::uint64_t value, Enum last) {
  return value <= static_cast<std::uint64_t>(last) ? static_cast<Enum>(value) : Enum{};
}

void readField(AliasExperiment& experiment, Field field, std::uint64_t value) {
  if (field == Field::Flags) experiment.flags = value;
  if (field == Field::IsImage) experiment.isImage = value != 0;
  if (field == Field::Size) experiment.bytes = value;
  if (field == Field::Alignment) experiment.alignment = value;
  if (field == Field::NeededEviction) experiment.neededEviction = value != 0;
  if (field == Field::MapMemory) experiment.memory = known(value, MapMemory::Transient);
  if (field == Field::Sharing) experiment.sharing = known(value, Sharing::Copied);
  if (field == Field::PointerStays) experiment.pointerStays = known(value, Observed::Yes);
  if (field == Field::MapCost) experiment.mapCost = value;
  if (field == Field::UnmapCost) experiment.unmapCost = value;
}

Behaviour readBehaviour(const Record& record) {
  const auto read = [&record](Field field) { return known(record.get(field), Observed::Yes); };
  return {read(Field::ReadsBlock), read(Field::WritesBlock),
          read(Field::MapsBlock),  read(Field::EventsHoldBuffers),
          read(Field::GivesTimes), read(Field::ProfilingSerialises)};
}

}  // namespace

MapMemory ProbeResult::mapMemoryOf(const MemoryTraits& traits) const {
  return agreed(resembling(*this, traits), &AliasExperiment::memory);
}

Sharing ProbeResult::sharingOf(const MemoryTraits& traits) const {
  return agreed(resembling(*this, traits), &AliasExperiment::sharing);
}

std::optional<double> ProbeResult::mapNanosecondsPerMiB(const MemoryTraits& traits) const {
  return costOf(*this, traits, &AliasExperiment::mapCost);
}

std::optional<double> ProbeResult::unmapNanosecondsPerMiB(const MemoryTraits& traits) const {
  return costOf(*this, traits, &AliasExperiment::unmapCost);
}

std::string ProbeResult::driverSays(const MemoryTraits& traits) const {
  return agreed(resembling(*this, traits), &AliasExperiment::driverSays);
}

bool ProbeResult::hasStaleCaches() const {
  return std::ranges::any_of(aliasing, &AliasExperiment::neededEviction);
}

ProbeRecord::ProbeRecord(const ProbeResult& result)
    : text_(result.device + '\0' + result.platform + '\0' + result.driverVersion) {
  const auto add = [this](Field field, auto value) {
    fields_.push_back(field);
    values_.push_back(static_cast<std::uint64_t>(value));
  };
  add(Field::ProbeEnding, result.ending);
  add(Field::ReadsBlock, result.behaviour.readsBlock);
  add(Field::WritesBlock, result.behaviour.writesBlock);
  add(Field::MapsBlock, result.behaviour.mapsBlock);
  add(Field::EventsHoldBuffers, result.behaviour.eventsHoldBuffers);
  add(Field::GivesTimes, result.behaviour.givesTimes);
  add(Field::ProfilingSerialises, result.behaviour.profilingSerialises);
  if (result.memcpyNanosecondsPerMiB) add(Field::MemcpyCost, *result.memcpyNanosecondsPerMiB);
  std::map<std::string_view, std::size_t> partOf;
  for (const AliasExperiment& experiment : result.aliasing) {
    add(Field::Experiment, experiment.allocator);
    add(Field::Flags, experiment.flags);
    add(Field::IsImage, experiment.isImage);
    add(Field::Size, experiment.bytes);
    add(Field::Alignment, experiment.alignment);
    add(Field::MapMemory, experiment.memory);
    add(Field::NeededEviction, experiment.neededEviction);
    add(Field::Sharing, experiment.sharing);
    add(Field::PointerStays, experiment.pointerStays);
    if (experiment.mapCost) add(Field::MapCost, *experiment.mapCost);
    if (experiment.unmapCost) add(Field::UnmapCost, *experiment.unmapCost);
    if (experiment.driverSays.empty()) continue;
    const auto [entry, isNew] = partOf.emplace(experiment.driverSays, kNameParts + partOf.size());
    if (isNew) text_ += '\0' + experiment.driverSays;
    add(Field::DriverSays, entry->second);
  }
}

Record ProbeRecord::at(std::uint64_t time) const {
  return {.kind = Kind::Probe,
          .time = time,
          .fields = fields_,
          .values = values_,
          .text = std::string_view(text_).substr(0, kMaxText)};
}

std::optional<ProbeResult> readProbeResult(const Record& record) {
  if (record.kind != Kind::Probe) return std::nullopt;
  const auto names = record.textParts(kNameParts);
  ProbeResult result{std::string(names[0]), std::string(names[1]), std::string(names[2])};
  const std::uint64_t ending = record.get(Field::ProbeEnding);
  result.ending = ending <= static_cast<std::uint64_t>(ProbeEnding::Skipped)
                      ? static_cast<ProbeEnding>(ending)
                      : ProbeEnding::Unusable;
  result.behaviour = readBehaviour(record);
  result.memcpyNanosecondsPerMiB = record.find(Field::MemcpyCost);

  AliasExperiment* current = nullptr;
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const Field field = record.fields[i];
    const std::uint64_t value = record.values[i];
    if (field == Field::Experiment) {
      const Allocator allocator = known(value, Allocator::ArmImport);
      current = allocator != Allocator{} ? &result.aliasing.emplace_back() : nullptr;
      if (current != nullptr) current->allocator = allocator;
    } else if (current != nullptr) {
      readField(*current, field, value);
      if (field == Field::DriverSays && value < names.size())
        current->driverSays = names[value].substr(0, kLongestSaying);
    }
  }
  if (result.aliasing.size() > kMaxExperiments) return std::nullopt;
  return result;
}

}  // namespace bufscope::wire
