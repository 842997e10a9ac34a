#include "capture/agent/checks/dmabuf/dma_buf_watch.h"

#include <map>

#include "capture/agent/checks/dmabuf/camera.h"
#include "capture/agent/checks/dmabuf/descriptors.h"
#include "capture/agent/checks/dmabuf/mappings.h"
#include "capture/agent/checks/dmabuf/requests.h"
#include "capture/agent/hashing/budget.h"
#include "capture/agent/hashing/checksum.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/record/channel.h"

namespace bufscope::agent {
namespace {

using Role = Use::Role;

#if defined(__x86_64__) || defined(__i386__)
constexpr bool kDevicesAreCoherent = true;
#else
constexpr bool kDevicesAreCoherent = false;
#endif
constexpr std::size_t kMostDmaBufs = 4096;
constexpr unsigned kExactHandOvers = 4;

struct DmaBuf {
  void forget() { print.forget(print.bounds()); }
  Allowance allowed() const {
    return std::max<Allowance>(allowance(handOvers < kExactHandOvers), hasFindings ? 1 : 0);
  }

  Checksum print;
  Range mapping;  ///< Empty while `print` is of none.
  std::uint64_t mappedOffset = 0;
  bool isCached = true;  ///< Otherwise the CPU's writes need no sync.
  bool imported = false;
  bool stopped = false;
  bool hasFindings = false;
  /// The CPU may have old lines of it cached, whose eviction would look like a write.
  bool stale = false;
  std::size_t writers = 0;   ///< Commands in flight.
  std::size_t brackets = 0;  ///< Open for writing.
  unsigned handOvers = 0;
};
struct DmaBufs : std::map<std::uint64_t, DmaBuf> {};

/// Requests and cameras are followed in any case, for what they tell the tracker.
constinit bool isChecking = false;
constinit std::atomic<bool> anyWatchable = false;

DmaBuf* find(std::uint64_t inode) {
  if (inode == 0) return nullptr;
  const auto found = immortal<DmaBufs>().find(inode);
  return found != immortal<DmaBufs>().end() && !found->second.stopped ? &found->second : nullptr;
}

bool findMapping(DmaBuf& buffer, std::uint64_t inode) {
  if (!buffer.mapping.isEmpty()) return true;
  for (const DeviceMapping& each : deviceMappings()) {
    if (each.of.kind != Descriptor::Kind::DmaBuf || each.of.identity != inode ||
        !each.programWrites || each.offset >= each.of.size)
      continue;
    buffer.mapping = each.addresses;
    buffer.mappedOffset = each.offset;
    const auto size = std::min<std::uint64_t>(each.addresses.size(), each.of.size - each.offset);
    buffer.print = Checksum({each.addresses.begin, static_cast<std::size_t>(size)});
    return true;
  }
  return false;
}

void compare(DmaBuf& buffer, const Command& command, const Use& use) {
  const Range offsets = use.rows.bounds();
  if (buffer.mapping.isEmpty() || offsets.end <= buffer.mappedOffset) return;
  const auto origin = static_cast<std::uintptr_t>(buffer.mapping.begin - buffer.mappedOffset);
  const Range used = buffer.print.blocksWithin(
      Range{origin + offsets.begin, origin + offsets.end}.shared(buffer.print.bounds()));
  if (used.isEmpty()) return;
  const auto difference = buffer.print.compare(used, buffer.allowed());
  countCoverage(used.size(), difference.comparedBytes);
  if (!difference.found()) return;
  // Or later samples would find the rest of this change, and blame later commands.
  buffer.print.forget(used);
  if (difference.unreadable || isFrameBeingQueued()) return;
  buffer.hasFindings = true;
  const Range changed = difference.changed.front().joined(difference.changed.back());
  tell({.kind = wire::FactKind::UnsyncedBytesUsed,
        .flags = wire::kStores | (difference.comparedBytes < used.size() ? wire::kSampled : 0),
        .memory = toWord(use.storage->handle),
        .command = command.id,
        .offset = changed.begin - origin,
        .size = changed.size(),
        .bytes = difference.changedBytes,
        .since = difference.since,
        .until = wire::now()});
}

}  // namespace

void noteDmaBufMade(std::uint64_t inode, bool isCached) {
  if (inode == 0) return;
  DmaBufs& buffers = immortal<DmaBufs>();
  // Inodes rise, so this is the oldest.
  if (buffers.size() == kMostDmaBufs) buffers.erase(buffers.begin());
  buffers[inode].isCached = isCached;
  anyWatchable = true;
}

void watchDmaBuf(Storage& storage, std::uint64_t inode) {
  const auto made = immortal<DmaBufs>().find(inode);
  if (!isChecking || (made != immortal<DmaBufs>().end() && !made->second.isCached)) return;
  storage.dmaBuf = inode;
  checkers().needEveryLaunch = true;
  if (DmaBuf* buffer = find(inode)) buffer->imported = true;
  settleDmaBuf(inode);
}

void stopWatchingDmaBuf(std::uint64_t inode) {
  if (DmaBuf* buffer = find(inode)) buffer->stopped = true;
}

void stopWatchingDmaBufs() {
  anyWatchable = false;
  for (auto& [inode, buffer] : immortal<DmaBufs>()) buffer.stopped = true;
}

void forgetDmaBufsAt(Range addresses) {
  for (auto& [inode, buffer] : immortal<DmaBufs>())
    if (buffer.mapping.meets(addresses)) buffer.mapping = {};
}

bool mayWatchAnyDmaBuf() { return anyWatchable.load(std::memory_order_relaxed); }

void beginCpuAccess(std::uint64_t inode, bool writes) {
  DmaBuf* buffer = find(inode);
  if (buffer == nullptr) return;
  if (buffer->writers == 0 && !isQueuedToCamera(inode)) buffer->stale = false;
  if (!writes) return settleDmaBuf(inode);
  ++buffer->brackets;
  buffer->forget();
}

void endCpuAccess(std::uint64_t inode, bool writes) {
  DmaBuf* buffer = find(inode);
  if (buffer == nullptr || !writes) return;
  // An end with no start is a common way to flush, and does write everything out.
  if (buffer->brackets > 0) --buffer->brackets;
  buffer->forget();
  settleDmaBuf(inode);
}

void noteDeviceWrites(std::uint64_t inode) {
  DmaBuf* buffer = find(inode);
  if (buffer == nullptr) return;
  buffer->forget();
  buffer->stale = !kDevicesAreCoherent;
}

void settleDmaBuf(std::uint64_t inode) {
  DmaBuf* buffer = find(inode);
  if (buffer == nullptr || !buffer->imported || buffer->stale || buffer->writers > 0 ||
      buffer->brackets > 0 || isQueuedToCamera(inode) || !findMapping(*buffer, inode))
    return;
  buffer->print.take(buffer->allowed());
}

DmaBufChecker::DmaBufChecker() { isChecking = true; }

void DmaBufChecker::onSettle(Storage& storage, bool /*early*/, bool forSure) {
  if (forSure)
    settleDmaBuf(storage.dmaBuf);
  else if (storage.behind)
    stopWatchingDmaBuf(storage.dmaBuf);
}

void DmaBufChecker::onStorageTakenOver(Storage& storage) { stopWatchingDmaBuf(storage.dmaBuf); }

void DmaBufChecker::beforeUse(const Command& command, const Use& use, Range /*disturbed*/) {
  const std::uint64_t inode = use.storage->dmaBuf;
  DmaBuf* buffer = find(inode);
  if (inode != 0 && (buffer == nullptr || buffer->stale) && !use.replaces() &&
      std::ranges::any_of(deviceMappings(), [inode](const DeviceMapping& each) {
        return each.of.identity == inode && each.programWrites;
      }))
    noteUnjudged(wire::Limit::DmaBufNotWatched);
  if (buffer == nullptr) return;
  // The driver maintains the caches for what is written through its own maps.
  if (use.role == Role::Maps) return stopWatchingDmaBuf(inode);
  if (use.role == Role::Reads || use.role == Role::MayWrite) {
    if (!use.replaces()) compare(*buffer, command, use);
    buffer->handOvers = std::min(buffer->handOvers + 1, kExactHandOvers);
  }
  if (!use.writes()) return settleDmaBuf(inode);
  ++buffer->writers;
  noteDeviceWrites(inode);
}

void DmaBufChecker::beforeHostSide(Command& transfer) {
  const Range addresses = transfer.hostDestination.bounds();
  if (addresses.isEmpty() || !mayMeetMapping(addresses)) return;
  for (const DeviceMapping& each : deviceMappings())
    if (each.of.kind == Descriptor::Kind::DmaBuf && each.addresses.meets(addresses))
      stopWatchingDmaBuf(each.of.identity);
}

void DmaBufChecker::onEnded(Command& command) {
  for (const Use& use : command.uses)
    if (DmaBuf* buffer = find(use.storage->dmaBuf); buffer != nullptr && use.writes())
      --buffer->writers;
}

}  // namespace bufscope::agent
