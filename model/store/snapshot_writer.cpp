#include "model/store/snapshot_writer.h"

#include <fmt/format.h>

#include "model/data/wording.h"

namespace bufscope {

using wire::Field;

void SnapshotWriter::onProcessEnd(const Process& process) {
  calls_.erase(calls_.lower_bound({process.info.id, 0}),
               calls_.upper_bound({process.info.id, UINT64_MAX}));
}

void SnapshotWriter::onChange(Memory& memory) {
  if (isOn_ && memory.info.destroyed != kOpenEnd) roots_.erase(memory.info.id);
}

void SnapshotWriter::onSnapshot(const Process& process, const wire::Record& record,
                                const CommandPtr& command) {
  if (!isOn_ || (record.get(Field::Flags) & wire::kTransient) != 0) return;
  if (record.kind == wire::Kind::Contents)
    addContents(process, record);
  else if (!record.has(Field::Id))
    ++notKept_[static_cast<wire::NotKept>(record.get(Field::Type))];
  else if (command && command->kernel && command->queue &&
           !unadmitted_.contains(command->call.call))
    addSnapshot(process, record, *command);
}

void SnapshotWriter::addSnapshot(const Process& process, const wire::Record& record,
                                 const Command& command) {
  const auto kept = wire::decodeKeptLaunch(record.text);
  if (!kept) return;
  const Moment& call = command.call;
  calls_[{process.info.id, record.get(Field::Id)}] = call.call;
  database_.run("REPLACE INTO snapshots VALUES(?, ?, ?, ?, ?, ?, ?, NULL, 0, 0, 0, ?, 0, NULL, ?)",
                call.call, kernels_.idOf(*command.kernel), command.kernel->name, call.stack,
                call.thread, call.time, command.queue->info.device,
                command.kernel->facts && command.kernel->facts->followsPointers, Blob{record.text});
  std::vector<MemoryPtr>& memories = unadmitted_[call.call];
  for (const wire::KeptMemory& each : kept->memories) {
    Memory* memory = process.objects.find<Memory>(each.handle);
    database_.run("REPLACE INTO snapshot_buffers VALUES(?, ?, ?, 0, NULL, NULL, NULL)", call.call,
                  memories.size(), memory != nullptr ? memory->info.id : BufferId{});
    memories.push_back(memory != nullptr ? memory->shared() : nullptr);
  }
}

void SnapshotWriter::addContents(const Process& process, const wire::Record& record) {
  const auto call = calls_.find({process.info.id, record.get(Field::Id)});
  const std::uint64_t first = record.get(Field::Offset);
  if (call == calls_.end() || first >= wire::chunksIn(wire::kMaxKeptBytes)) return;
  const auto part = static_cast<wire::SnapshotPart>(record.get(Field::Type));
  if (part == wire::SnapshotPart::Code)
    return database_.run("UPDATE snapshots SET code = ?, unknown_code = ? WHERE call = ?",
                         Blob{record.text}, record.get(Field::Value), call->second);
  if (part > wire::SnapshotPart::Code) return;
  const bool isAfter = part == wire::SnapshotPart::After;
  const std::uint64_t position = record.get(Field::Index);
  std::string hashes;
  if (first != 0)
    hashes =
        database_
            .value<std::string>(
                isAfter ? "SELECT after FROM snapshot_buffers WHERE call = ? AND position = ?"
                        : "SELECT before FROM snapshot_buffers WHERE call = ? AND position = ?",
                call->second, position)
            .value_or("");
  // After a gap in a board's stream the list stays short, and so counts as missing.
  if (hashes.size() != first * wire::kHashBytes) return;
  database_.run(isAfter ? "UPDATE snapshot_buffers SET after = ? WHERE call = ? AND position = ?"
                        : "UPDATE snapshot_buffers SET before = ? WHERE call = ? AND position = ?",
                Blob{hashes.append(record.text)}, call->second, position);
}

void SnapshotWriter::onEnqueue(const CommandPtr& command) {
  if (!isOn_ || !command->kernel) return;
  const Moment& call = command->call;
  if (command->refused) {
    if (unadmitted_.erase(call.call) == 0) return;
    database_.run("DELETE FROM snapshots WHERE call = ?", call.call);
    return database_.run("DELETE FROM snapshot_buffers WHERE call = ?", call.call);
  }
  const std::string& name = command->kernel->name;
  Site& site = sites_
                   .try_emplace({stacks_.firstAlike(call.stack), name},
                                Site{static_cast<std::uint32_t>(sites_.size() + 1), call.thread})
                   .first->second;
  site.hasSeveralThreads |= site.thread != call.thread;
  site.hasChanged = true;
  ++site.launches;
  const std::uint64_t launches = ++launches_[name];
  if (!calls_.empty())
    database_.run("UPDATE snapshots SET site = ?, launch = ?, kernel_launch = ? WHERE call = ?",
                  site.id, site.launches, launches, call.call);
}

SnapshotWriter::Root& SnapshotWriter::rootOf(const Memory& memory) {
  const Memory& root = memory.root();
  const auto known = roots_.find(root.info.id);
  return (known != roots_.end() ? known
                                : roots_.emplace(root.info.id, Root{WriteHistory(root)}).first)
      ->second;
}

void SnapshotWriter::noteRunning(const CommandPtr& command, const Memory& memory,
                                 const Running& use) {
  constexpr std::size_t kMostRunning = 256;
  const auto markRaced = [this](const Command& launch, std::size_t position) {
    database_.run("UPDATE snapshot_buffers SET raced = 1 WHERE call = ? AND position = ?",
                  launch.call.call, position);
  };
  std::vector<Running>& running = rootOf(memory).running;
  std::erase_if(running, [&](const Running& earlier) {
    const CommandPtr other = earlier.command.lock();
    if (!other || other->completeAt < command->readyAt) return true;
    if (other == command) return false;
    const bool isOrdered = command->completeAt < other->readyAt || surelyPrecedes(*other, *command);
    if (!isOrdered && overlap(earlier.region, use.region)) {
      if (earlier.keptAs && use.writes) markRaced(*other, *earlier.keptAs);
      if (use.keptAs && earlier.writes) markRaced(*command, *use.keptAs);
    }
    // What is in no order with the earlier one is in none with this one, or comes before both.
    return isOrdered && use.writes && !earlier.keptAs && earlier.region == use.region;
  });
  if (running.size() == kMostRunning) running.erase(running.begin());
  running.push_back(use);
}

void SnapshotWriter::storeHistories(const CommandPtr& command,
                                    const std::vector<MemoryPtr>& memories) {
  const CallId call = command->call.call;
  database_.run("UPDATE snapshots SET position = ? WHERE call = ?", ++admitted_, call);
  for (std::size_t position = 0; position < memories.size(); ++position) {
    const Memory* memory = memories[position].get();
    if (memory == nullptr) continue;
    MemoryHistory history = rootOf(*memory).history.of(*memory);
    std::optional<Likelihood> reading;
    for (const Use& use : command->uses)
      if (use.memory.get() == memory)
        reading = std::max(reading.value_or(use.reading), use.reading);
    history.reading = reading.value_or(Likelihood::Possible);
    database_.run("UPDATE snapshot_buffers SET history = ? WHERE call = ? AND position = ?",
                  Blob{encode(history)}, call, position);
    noteRunning(command, *memory, {command, memory->whole(), false, position});
  }
}

void SnapshotWriter::onAdmit(const CommandPtr& command) {
  if (!isOn_) return;
  const auto kept = unadmitted_.extract(command->call.call);
  if (kept) storeHistories(command, kept.mapped());
  for (const Use& use : command->uses) {
    if (!mayChange(*command, use)) continue;
    rootOf(*use.memory).history.add(*command, use, !kept.empty());
    noteRunning(command, *use.memory, {command, use.region, true});
  }
}

void SnapshotWriter::flush() {
  for (auto& [key, site] : sites_)
    if (std::exchange(site.hasChanged, false))
      database_.run("REPLACE INTO snapshot_sites VALUES(?, ?, ?, ?, ?)", site.id, key.second,
                    key.first, site.launches, site.hasSeveralThreads);
}

void SnapshotWriter::appendRemarks(std::vector<std::string>& remarks) const {
  using enum wire::NotKept;
  for (const auto& [why, count] : notKept_)
    remarks.push_back(
        why == SizeLimit || why == TooMany
            ? fmt::format("Snapshots were no longer kept from some point on: {}.", reasonOf(why))
        : why == CommandBuffer ? "Launches in command buffers have no snapshots."
                               : fmt::format("No snapshot was kept of {}: {}.",
                                             counted(count, "launch"), reasonOf(why)));
}

}  // namespace bufscope
