#include "model/track/shared_places.h"

#include <algorithm>

namespace bufscope {
namespace {

using wire::Field;

std::uint64_t endOf(std::uint64_t start, std::uint64_t size) {
  return start + std::min(size, UINT64_MAX - start);
}

template <typename Entries>
auto firstReaching(Entries& entries, std::uint64_t address) {
  const auto after = entries.upper_bound(address);
  if (after == entries.begin()) return after;
  const auto& before = std::prev(after)->second;
  return endOf(before.start, before.size) > address ? std::prev(after) : after;
}

}  // namespace

SharedPlace SharedPlace::of(const wire::Record& record) {
  return {record.get(Field::HostAddress), record.get(Field::Size), record.get(Field::DmaBuf),
          record.get(Field::DmaBufOffset)};
}

MemoryPtr SharedPlaces::Entry::current() const {
  MemoryPtr found = memory.lock();
  if (!found || !found->isAlive() || found->info.destroyed != kOpenEnd) return nullptr;
  if (!isMappedRegion || openMaps > 0) return found;
  const CommandPtr closing = unmap.lock();
  return closing && !closing->isComplete() ? found : nullptr;
}

void SharedPlaces::sweep() {
  if (byAddress_.size() + byDmaBuf_.size() < sweepAt_) return;
  const auto isGone = [](const auto& entry) { return !entry.second.current(); };
  std::erase_if(byAddress_, isGone);
  std::erase_if(byDmaBuf_, isGone);
  sweepAt_ = 2 * (byAddress_.size() + byDmaBuf_.size()) + 64;
}

void SharedPlaces::addAtAddress(Entry entry) {
  if (entry.start == 0 || entry.size == 0) return;
  const std::uint64_t start = entry.start;
  auto each = firstReaching(byAddress_, start);
  // A mapped region onto an array, an import or a wider mapped region adds nothing.
  if (entry.isMappedRegion && each != byAddress_.end() && each->first <= start &&
      endOf(each->first, each->second.size) >= endOf(start, entry.size) &&
      (!each->second.isMappedRegion || each->second.openMaps > 0) &&
      each->second.current() == entry.memory.lock()) {
    if (each->first == start) ++each->second.openMaps;
    return;
  }
  while (each != byAddress_.end() && each->first < endOf(start, entry.size))
    each = byAddress_.erase(each);
  byAddress_[start] = std::move(entry);
}

void SharedPlaces::add(const MemoryPtr& memory, const SharedPlace& place) {
  sweep();
  addAtAddress({memory, place.address, place.size});
  if (place.dmaBuf != 0) byDmaBuf_.emplace(place.dmaBuf, Entry{memory, place.offset, place.size});
}

void SharedPlaces::addMappedRegion(const Mapping& mapping) {
  // The rows of an image lie as the driver likes.
  if (mapping.memory->image) return;
  sweep();
  addAtAddress({.memory = mapping.memory->root().shared(),
                .start = mapping.pointer,
                .size = mapping.region.bytes(),
                .origin = mapping.region.offset,
                .isMappedRegion = true,
                .openMaps = 1});
}

void SharedPlaces::closeMappedRegion(const CommandPtr& unmap) {
  const auto found = byAddress_.find(unmap->hostAddress);
  if (found == byAddress_.end() || found->second.openMaps == 0) return;
  --found->second.openMaps;
  found->second.unmap = unmap;
}

std::vector<SharedPlaces::Match> SharedPlaces::at(const SharedPlace& place) const {
  std::vector<Match> matches;
  const auto consider = [&](const Entry& entry, std::uint64_t start) {
    const std::uint64_t from = std::max(start, entry.start);
    const std::uint64_t to = std::min(endOf(start, place.size), endOf(entry.start, entry.size));
    MemoryPtr memory = from < to ? entry.current() : nullptr;
    if (memory && std::ranges::find(matches, memory, &Match::memory) == matches.end())
      matches.push_back({std::move(memory), {entry.origin + (from - entry.start), to - from}});
  };
  for (auto [each, last] = byDmaBuf_.equal_range(place.dmaBuf);
       each != last && matches.size() < kMostMatches; ++each)
    consider(each->second, place.offset);
  if (place.address == 0) return matches;
  for (auto each = firstReaching(byAddress_, place.address);
       each != byAddress_.end() && each->first < endOf(place.address, place.size) &&
       matches.size() < kMostMatches;
       ++each)
    consider(each->second, place.address);
  return matches;
}

}  // namespace bufscope
