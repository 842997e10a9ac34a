#include "model/store/time_writer.h"

#include <algorithm>
#include <bit>

#include "model/rules/evidence.h"
#include "model/track/process.h"

namespace bufscope {
namespace {

/// What a map or an unmap of it spends its time on. Empty until the probe's result is in.
std::optional<TimePart> partOfMapping(const Memory& memory, bool movesData, bool atEnd) {
  const auto behind = mapMemoryOf(memory, {.over = atEnd});
  if (!behind) return std::nullopt;
  if (behind == wire::MapMemory::Aliased && memory.root().device->probe->hasStaleCaches())
    return TimePart::Cache;
  const bool copied = behind == wire::MapMemory::Reserved || behind == wire::MapMemory::Transient;
  return copied && movesData ? TimePart::Copies : TimePart::OtherCommands;
}

}  // namespace

TimeSweep::Work TimeWriter::workOf(const Command& command) {
  using wire::Action;
  const Action action = command.action();
  if (action == Action::Launch || action == Action::Replay) return {TimePart::Kernels};
  if (action == Action::Transfer) return {TimePart::Copies};
  if ((action != Action::Map && action != Action::Unmap) || command.uses.empty())
    return {TimePart::OtherCommands};
  const bool movesData = action == Action::Map
                             ? (command.flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0
                             : command.flags != CL_MAP_READ;
  const MemoryPtr& memory = command.uses.front().memory;
  const Memory& root = memory->root();
  const MappingKey key(memory->info.id, root.device, root.onSeveralDevices || root.exposed,
                       movesData);
  if (const auto known = mappingParts_.find(key); known != mappingParts_.end())
    return {known->second};
  if (mappingParts_.size() == kMostDoubts) mappingParts_.clear();
  if (const auto part = partOfMapping(*memory, movesData, false))
    return {mappingParts_[key] = *part};
  return {TimePart::OtherCommands, doubtAbout(memory, movesData)};
}

std::uint32_t TimeWriter::doubtAbout(const MemoryPtr& memory, bool movesData) {
  const Memory& root = memory->root();
  if ((memory->image && !root.image) || root.isAllocation()) return 0;
  const std::pair key(MemoryClass(root.device, root.info.flags, root.image.has_value(),
                                  root.info.bytes, std::countr_zero(root.hostAddress)),
                      movesData);
  if (const auto known = doubts_.find(key); known != doubts_.end()) return known->second.first;
  if (doubts_.size() == kMostDoubts) return 0;
  doubts_[key] = {++doubtCount_, memory};
  return doubtCount_;
}

void TimeWriter::addWait(const TimeSweep::Wait& wait, const TimeParts& sums) {
  const Time duration = wait.end - wait.call.time;
  WaitSums& site = waits_[{wait.call.stack, labels_.labelOf(wait.call)}];
  waitsChanged_ = true;
  ++site.calls;
  site.duration += duration;
  frames_.addWait(wait.call, wait.end, sums);
  const bool keepsRow = !labels_.isForReport();
  if (!wait.isSplit) {
    site.unsplit += duration;
    if (keepsRow) rows_.add(wait.call.call, duration, Database::kNull, 0, 0);
    return;
  }
  const LabelId behind = wait.behind ? labels_.labelOf(*wait.behind) : LabelId{};
  site.earlier += wait.earlier;
  if (wait.behind && (site.behind.size() < kMostBehind || site.behind.contains(behind)))
    site.behind[behind] += wait.behindRan;
  if (keepsRow) rows_.add(wait.call.call, duration, wait.earlier, behind, wait.behindRan);
}

void TimeWriter::writeWaitSites(const StackCatalog& stacks) {
  std::map<std::pair<std::uint32_t, LabelId>, std::pair<StackId, WaitSums>> sites;
  for (const auto& [key, sums] : waits_) {
    auto& [stack, site] = sites[{stacks.lineOf(key.first), key.second}];
    if (site.calls == 0) stack = key.first;
    site.calls += sums.calls;
    site.duration += sums.duration;
    site.earlier += sums.earlier;
    site.unsplit += sums.unsplit;
    for (const auto& [label, ran] : sums.behind) site.behind[label] += ran;
  }
  database_.run("DELETE FROM wait_sites");
  for (const auto& [key, entry] : sites) {
    const auto& [stack, site] = entry;
    std::pair<LabelId, Time> longest{};
    for (const auto& each : site.behind)
      if (each.second > longest.second) longest = each;
    database_.run("INSERT INTO wait_sites VALUES(?, ?, ?, ?, ?, ?, ?, ?)", key.second, stack,
                  site.calls, site.duration, site.earlier, site.unsplit, longest.first,
                  longest.second);
  }
}

void TimeWriter::onCallEnd(const Call& call) {
  StartUp& startUp = startUps_[call.process];
  if (startUp.isOver()) return;
  startUp.add(call);
  if (startUp.isOver()) writeStartUp(call.process, startUp);
}

void TimeWriter::onProcessEnd(const Process& process) {
  const auto ended = startUps_.extract(process.info.id);
  if (ended && !ended.mapped().isOver()) writeStartUp(ended.key(), ended.mapped());
}

void TimeWriter::writeStartUp(ProcessId process, const StartUp& startUp) {
  for (const StartUp::Cost& cost : startUp.ranked())
    database_.run("INSERT INTO start_up VALUES(?, ?, ?, ?, ?, ?)", cost.at.call, process,
                  cost.isBuild, cost.name(), cost.at.stack, cost.duration);
}

void TimeWriter::flush(const StackCatalog& stacks, bool linesMoved, bool atEnd) {
  sweep_.advance(atEnd);
  std::erase_if(doubts_, [&](const auto& each) {
    const auto& [doubt, memory] = each.second;
    const auto part = partOfMapping(*memory, each.first.second, atEnd);
    if (part) frames_.explain(doubt, *part);
    return part.has_value();
  });
  frames_.flush(atEnd);
  rows_.flush();
  if (std::exchange(waitsChanged_, false) || linesMoved) writeWaitSites(stacks);
}

}  // namespace bufscope
