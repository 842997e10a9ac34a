#include "capture/agent/memory/mapped_regions.h"

#include <algorithm>

#include "capture/agent/memory/checker.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;

/// Programs keep the first pointer that they got for each part, or a recent one.
constexpr std::ptrdiff_t kFirstRetired = 16;
constexpr std::ptrdiff_t kLatestRetired = 3;
/// Mapped regions past this many on one storage are leaks, and are not looked at.
constexpr std::size_t kMostMappedRegions = 1024;

void dropRetired(Storage& storage, std::size_t index) {
  unlistHostMemory(storage, storage.retired[index]->bounds());
  storage.retired.erase(storage.retired.begin() + static_cast<std::ptrdiff_t>(index));
}

}  // namespace

void addMappedRegion(Storage& storage, const MappedRegionPtr& mappedRegion) {
  const Range bounds = mappedRegion->bounds();
  for (const StoragePtr& other : storagesAt(bounds))
    if (other.get() != &storage) forgetRetiredAt(*other, bounds);
  if (storage.mappedRegions.size() >= kMostMappedRegions) {
    storage.stopWatching(wire::Limit::OpenMaps);
    // Its unmap must still find the driver's own pointer.
    if (!storage.shadowed) return;
  }
  storage.mappedRegions.push_back(mappedRegion);
  listHostMemory(storage, bounds);
}

MappedRegionPtr claimMappedRegion(Storage& storage, cl_mem handle, std::uintptr_t pointer) {
  MappedRegionPtr claimed;
  // Of several at one address the tracker closes one for writing first.
  for (const MappedRegionPtr& mappedRegion : storage.mappedRegions)
    if (mappedRegion->handle == handle && mappedRegion->host.begin == pointer &&
        !mappedRegion->closing &&
        (!claimed || (mappedRegion->forWriting() && !claimed->forWriting())))
      claimed = mappedRegion;
  if (claimed) claimed->closing = true;
  return claimed;
}

void retireMappedRegion(Storage& storage, const MappedRegionPtr& mappedRegion) {
  if (std::erase(storage.mappedRegions, mappedRegion) == 0)
    return;  // Its SVM has been freed meanwhile.
  if (storage.array || (!storage.isWatched() && !mappedRegion->pages))
    return unlistHostMemory(storage, mappedRegion->bounds());

  auto& retired = storage.retired;
  mappedRegion->isFirst = std::ranges::count(retired, true, &MappedRegion::isFirst) < kFirstRetired;
  for (std::size_t index = retired.size(); index-- > 0;) {
    if (retired[index]->bounds() == mappedRegion->bounds())
      dropRetired(storage, index);
    else if (retired[index]->offsets == mappedRegion->offsets)
      mappedRegion->isFirst = false;
  }
  retired.push_back(mappedRegion);
  if (std::ranges::count(retired, false, &MappedRegion::isFirst) <= kLatestRetired) return;
  dropRetired(storage, std::ranges::find(retired, false, &MappedRegion::isFirst) - retired.begin());
  checkers().tell<&Checker::onBlindSpot>(wire::Limit::OldMapPointers);
}

void forgetRetiredAt(Storage& storage, Range range) {
  std::erase_if(storage.retired, [&](const MappedRegionPtr& mappedRegion) {
    const bool goes = mappedRegion->bounds().meets(range);
    if (goes) unlistHostMemory(storage, mappedRegion->bounds());
    return goes;
  });
}

wire::Fact factAt(const Storage& storage, const MappedRegion& mappedRegion, FactKind kind,
                  Range addresses) {
  const Range inside = addresses.shared(mappedRegion.bounds());
  return {.kind = kind,
          .memory = toWord(storage.handle),
          .command = mappedRegion.map,
          .offset = mappedRegion.offsets.begin + (inside.begin - mappedRegion.bounds().begin),
          .size = inside.size(),
          .bytes = inside.size(),
          .until = wire::now()};
}

wire::Fact factAt(const Storage& storage, const MappedRegion& mappedRegion, FactKind kind,
                  const Touch& touch, std::uint64_t flags) {
  wire::Fact fact = factAt(storage, mappedRegion, kind, touch.range);
  fact.flags =
      flags | (touch.stores ? wire::kStores : 0) | (touch.bySystemCall ? wire::kBySystemCall : 0);
  fact.since = fact.until;
  fact.stack = touch.stack;
  return fact;
}

}  // namespace bufscope::agent
