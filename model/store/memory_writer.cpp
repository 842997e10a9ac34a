#include "model/store/memory_writer.h"

#include <algorithm>
#include <set>

#include "model/track/process.h"

namespace bufscope {

void MemoryWriter::count(const Object& object, Change change) {
  if (object.type != ObjectType::Memory || object.adopted) return;
  const auto& memory = static_cast<const Memory&>(object);
  if (memory.hasParent) return;
  if (change == Change::Created && !firstBuffers_.contains(object.created.stack))
    firstBuffers_[object.created.stack] = object.shared_from_this();

  const std::uint64_t bytes = memory.info.bytes;
  const bool grows = change == Change::Created || change == Change::Revived;
  for (const PathNode* node = &stacks_.pathOf(object.created.stack); node != nullptr;
       node = node->inner) {
    Sums& sums = sums_[node];
    if (std::exchange(sums.peaks, peaks_) != peaks_) sums.atPeak = sums.live;
    sums.buffers += change == Change::Created ? 1 : 0;
    sums.left += change == Change::Left ? bytes : 0;
    sums.live = grows ? sums.live + bytes : sums.live - bytes;
    sums.peak = std::max(sums.peak, sums.live);
  }
  live_ = grows ? live_ + bytes : live_ - bytes;
  if (live_ <= peak_) return;
  peak_ = live_;
  ++peaks_;
}

void MemoryWriter::onCreate(Object& object) { count(object, Change::Created); }

void MemoryWriter::onRetain(Object& object, const Moment&) {
  if (object.references == 1) count(object, Change::Revived);
}

void MemoryWriter::onRelease(Object& object, const Moment&) {
  if (!object.isHeld()) count(object, Change::Released);
}

void MemoryWriter::onProcessEnd(const Process& process) {
  database_.run("REPLACE INTO process_ends VALUES(?, ?)", process.info.id, process.ended);
  process.objects.forEach(ObjectType::Memory, [this](const Object& object) {
    if (object.isHeld()) count(object, Change::Left);
  });
}

void MemoryWriter::flush() {
  // A line with a site among its callers cannot be one itself, or those bytes would count twice.
  std::set<const PathNode*> helpers;
  for (const auto& [stack, first] : firstBuffers_)
    for (const PathNode* node = stacks_.nodeOf(stack).inner; node != nullptr; node = node->inner)
      helpers.insert(node);

  database_.execute("DELETE FROM memory_sites; DELETE FROM site_stacks");
  for (const auto& [stack, first] : firstBuffers_) {
    const PathNode& path = stacks_.pathOf(stack);
    const PathNode* site = &stacks_.nodeOf(stack);
    while (helpers.contains(site) && site != &path) site = &path.at(site->depth + 1);
    const Sums& sums = sums_.at(site);
    database_.run("INSERT OR IGNORE INTO memory_sites VALUES(?, ?, ?, ?, ?, ?, ?)", site->id, stack,
                  static_cast<const Memory&>(*first).info.name, sums.buffers, sums.peak,
                  sums.peaks == peaks_ ? sums.atPeak : sums.live, sums.live + sums.left);
    database_.run("INSERT INTO site_stacks VALUES(?, ?)", stack, site->id);
  }
}

}  // namespace bufscope
