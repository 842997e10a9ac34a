#include "capture/agent/memory/storage.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/freed_memory.h"

namespace bufscope::agent {
namespace {

struct Views : std::unordered_map<cl_mem, View> {};
struct DormantBuffers : std::unordered_map<cl_mem, std::pair<std::size_t, cl_mem_flags>> {};
struct HostMemory : RangeIndex<Storage*> {};

constinit std::atomic<std::size_t> listedCount = 0;

}  // namespace

Range Activity::add(Range offsets) {
  constexpr std::size_t kMostRanges = 32;
  const auto find = [&] {
    return std::ranges::find(counts_, offsets, &std::pair<Range, std::size_t>::first);
  };
  if (counts_.size() >= kMostRanges && find() == counts_.end()) offsets = {0, UINTPTR_MAX};
  if (const auto known = find(); known != counts_.end())
    ++known->second;
  else
    counts_.emplace_back(offsets, 1);
  return offsets;
}

void Activity::remove(Range offsets) {
  const auto known = std::ranges::find(counts_, offsets, &std::pair<Range, std::size_t>::first);
  if (known != counts_.end() && --known->second == 0) counts_.erase(known);
}

void Storage::stopWatching(wire::Limit why) {
  if (!std::exchange(watchable, false)) return;
  limit = why;
  if (why != wire::Limit::None && hasHostMemory()) checkers().tell<&Checker::onBlindSpot>(why);
}

Storage::~Storage() {
  checkers().tell<&Checker::onStorageGone>(*this);
  unlistHostMemory(*this, borrowed);
  for (const auto* list : {&mappedRegions, &retired})
    for (const MappedRegionPtr& mappedRegion : *list)
      unlistHostMemory(*this, mappedRegion->bounds());
}

void stopFollowing(Storage& storage, wire::Limit why) {
  storage.stopWatching(why);
  checkers().tell<&Checker::onStorageTakenOver>(storage);
  checkers().tell<&Checker::onStorageChanged>(storage);
}

const View* findAwakeView(cl_mem handle) {
  const auto found = immortal<Views>().find(handle);
  return found != immortal<Views>().end() ? &found->second : nullptr;
}

View* findView(cl_mem handle) {
  if (const auto found = immortal<Views>().find(handle); found != immortal<Views>().end())
    return &found->second;
  const auto dormant = immortal<DormantBuffers>().extract(handle);
  if (!dormant) return nullptr;
  const auto [bytes, flags] = dormant.mapped();
  const auto storage = std::make_shared<Storage>();
  storage->id = nextId();
  storage->handle = handle;
  storage->whole = {0, bytes};
  storage->heldViews = 1;
  return &(immortal<Views>()[handle] = {storage, {0, bytes}, flags});
}

void addDormantBuffer(cl_mem handle, std::size_t bytes, cl_mem_flags flags) {
  removeView(handle);
  immortal<DormantBuffers>()[handle] = {bytes, flags};
}

void addView(cl_mem handle, View view) {
  removeView(handle);
  ++view.storage->heldViews;
  immortal<Views>().emplace(handle, std::move(view));
}

void removeView(cl_mem handle) {
  immortal<DormantBuffers>().erase(handle);
  const auto removed = immortal<Views>().extract(handle);
  if (removed && removed.mapped().held) --removed.mapped().storage->heldViews;
}

void listHostMemory(Storage& storage, Range range) {
  if (range.isEmpty()) return;
  immortal<HostMemory>().add(range, &storage);
  expectFree(range.begin);
  ++listedCount;
}

void unlistHostMemory(Storage& storage, Range range) {
  if (range.isEmpty()) return;
  immortal<HostMemory>().remove(range, &storage);
  stopExpectingFree(range.begin);
  --listedCount;
}

std::vector<StoragePtr> storagesAt(Range range) {
  std::vector<StoragePtr> found;
  immortal<HostMemory>().forEachMeeting(range, [&found](Range, Storage* storage) {
    // A program that leaks buffers over one array must not make each call slower than the last.
    constexpr std::size_t kMost = 64;
    if (found.size() == kMost)
      for (Storage* each : {found.back().get(), storage})
        each->stopWatching(wire::Limit::BuffersOverOneArray);
    if (found.size() < kMost && std::ranges::none_of(found, [=](const StoragePtr& known) {
          return known.get() == storage;
        }))
      found.push_back(storage->shared_from_this());
  });
  return found;
}

bool isAnyHostMemoryListed() { return listedCount != 0; }

}  // namespace bufscope::agent
