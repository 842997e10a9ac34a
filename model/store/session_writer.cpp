#include "model/store/session_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "capture/wire/frame_codec.h"
#include "model/data/wording.h"
#include "model/database/inspection.h"
#include "model/database/schema.h"

namespace bufscope {

SessionWriter::SessionWriter(const std::filesystem::path& file, Keeping keeping)
    : database_(file, Database::Mode::Write),
      symbols_(database_),
      timeline_(database_, keeping.isForReport),
      chunks_(database_, keeping.maxSize / 2),
      trimmer_(database_, times_.frames(), keeping.maxSize) {
  if (keeping.maxSize != 0) database_.execute("PRAGMA auto_vacuum = INCREMENTAL");
  // The tables go into the file itself first, so that it is a session even without its log.
  database_.execute("PRAGMA synchronous = OFF; BEGIN");
  schema::create(database_);
  database_.run("INSERT INTO session VALUES(0, ?, ?)", schema::kAnalysisVersion,
                "bufscope " BUFSCOPE_VERSION);
  write(Summary());
  database_.execute("COMMIT; PRAGMA journal_mode = WAL; PRAGMA cache_size = -16000; BEGIN");
  // A read makes the log, by which readers know that the file will change.
  database_.execute("PRAGMA user_version");
}

void SessionWriter::setStreamVersion(std::uint32_t version) {
  database_.run("UPDATE session SET stream_version = ?", version);
}

void SessionWriter::addFrame(std::string_view frame) {
  if (trimmer_.detailFrom() != 0 || timeline_.isForReport()) return;
  database_.runLater(
      "INSERT INTO stream VALUES(NULL, ?)",
      [bytes = std::string(frame)] { return std::string_view(bytes); }, frame.size());
}

void SessionWriter::onProcess(const Process& process) {
  const ProcessInfo& info = process.info;
  database_.run("INSERT INTO processes VALUES(?, ?, ?)", info.id, info.pid, info.executable);
}

void SessionWriter::onThread(const ThreadInfo& thread) {
  database_.run("INSERT OR REPLACE INTO threads VALUES(?, ?, ?, ?)", thread.id, thread.process,
                thread.tid, thread.name);
}

void SessionWriter::onOutput(Time time, int descriptor, std::string_view text) {
  database_.runLater(
      "INSERT INTO output VALUES(NULL, ?, ?, ?)",
      [bytes = std::string(text)] { return std::string_view(bytes); }, text.size(), time,
      descriptor);
}

void SessionWriter::onCreate(Object& object) {
  if (object.type == ObjectType::Memory) onChange(static_cast<Memory&>(object));
  if (object.type != ObjectType::Queue) return;
  const QueueInfo& info = static_cast<Queue&>(object).info;
  database_.run("INSERT INTO queues VALUES(?, ?, ?, ?, ?)", info.id, info.process, info.device,
                info.outOfOrder, info.createdAt);
  if (!object.adopted) queueNames_.try_emplace(info.createdAt);
}

void SessionWriter::onRetain(Object& object, const Moment& /*moment*/) {
  if (object.type == ObjectType::Memory && object.references == 1)
    onChange(static_cast<Memory&>(object));
}

void SessionWriter::onRelease(Object& object, const Moment& /*moment*/) {
  if (object.type == ObjectType::Memory && !object.isHeld()) onChange(static_cast<Memory&>(object));
}

void SessionWriter::onChange(Memory& memory) {
  MemoryPtr& changed = changedBuffers_[memory.info.id];
  if (!changed) changed = memory.shared();
}

void SessionWriter::writeBuffers() {
  std::vector<std::pair<BufferId, const Memory*>> changed;
  changed.reserve(changedBuffers_.size());
  for (const auto& [id, memory] : changedBuffers_) changed.emplace_back(id, memory.get());
  std::ranges::sort(changed);
  for (const auto& [id, memory] : changed) {
    const BufferInfo& info = memory->info;
    const ZeroCopy& shared = info.zeroCopy;
    database_.run(
        "INSERT OR REPLACE INTO buffers "
        "VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        id, info.process, info.parent, nameOf(info.kind), info.name, info.bytes, info.flags,
        info.adopted, info.createdAt, info.created, schema::ifEnded(info.released),
        schema::ifEnded(info.destroyed), info.maps, info.mapPointerStable, nameOf(shared.verdict),
        shared.evidence ? nameOf(*shared.evidence) : "none", timeline_.labelOf(shared.reason),
        shared.copiedBytes, shared.copyTime, shared.isEstimated, nameOf(info.grain),
        info.reachedBy);
    database_.run(info.hasOwnName ? "DELETE FROM unnamed_buffers WHERE buffer = ?"
                                  : "INSERT OR IGNORE INTO unnamed_buffers VALUES(?)",
                  id);
  }
  changedBuffers_.clear();
}

/// Beside those of buffers, since both belong to the stack that creates the object.
void SessionWriter::writeQueueNames(const StackCatalog& stacks) {
  for (auto& [stack, written] : queueNames_) {
    const std::string name = stacks.ownerNameOf(stack);
    if (std::exchange(written, name) == name) continue;
    database_.run("DELETE FROM buffer_names WHERE stack = ?", stack);
    symbols_.addBufferName(stack, name);
  }
}

void SessionWriter::write(const Summary& summary) {
  database_.run(
      "INSERT OR REPLACE INTO run VALUES(1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      summary.directory, summary.host, summary.exitCode, summary.signal, summary.check,
      summary.emulated, summary.finished, summary.complete, summary.calls, summary.lostRecords,
      summary.duration, summary.handedOverBytes, summary.comparedBytes, summary.keepsOutput,
      summary.timeRanOut, summary.detailFrom);
  database_.run("REPLACE INTO run_end VALUES(1, ?, ?, ?)", summary.detached,
                summary.analysisStopped, summary.snapshots);
  database_.run("DELETE FROM unjudged");
  for (const Unjudged& each : summary.unjudged)
    database_.run("INSERT INTO unjudged VALUES(NULL, ?, ?, ?, ?)", each.subject, each.reason,
                  each.count, each.callsMissing);
  database_.run("DELETE FROM arguments");
  for (const std::string& text : summary.argv)
    database_.run("INSERT INTO arguments VALUES(NULL, ?)", text);
  database_.run("DELETE FROM remarks");
  for (const std::string& text : summary.remarks)
    database_.run("INSERT INTO remarks VALUES(NULL, ?)", text);
}

bool SessionWriter::commit(Summary summary, const Tracker& tracker, Findings& findings) {
  writeBuffers();
  writeQueueNames(findings.stacks());
  const bool hasNews = findings_.flush(findings);
  const bool linesMoved = findings.stacks().storeLines();
  for (const Device& device : tracker.devices()) {
    const DeviceInfo& info = device.info;
    wire::FrameEncoder probe;
    if (device.probe) probe.add(wire::ProbeRecord(*device.probe).at(0));
    database_.run("INSERT OR REPLACE INTO devices VALUES(?, ?, ?, ?, ?, ?, ?, ?)", info.id,
                  info.name, info.platform, info.driverVersion, info.reportsUnifiedMemory,
                  info.timedCommands, info.estimatedCommands, Blob{probe.take()});
  }
  times_.flush(findings.stacks(), linesMoved, summary.finished);
  links_.flush();
  timeline_.flush(tracker.unfinishedCalls());
  kernels_.flush();
  trimmer_.trim();
  if ((summary.detailFrom = trimmer_.detailFrom()) != 0)
    summary.remarks.push_back(fmt::format(
        "Detail before {} was dropped for --max-size. Findings and totals cover the whole run.",
        durationText(summary.detailFrom)));
  if (chunks_.isFull())
    summary.remarks.emplace_back(
        "Snapshots were no longer kept from some point on: they may take half of --max-size.");
  if (trimmer_.isOverLimit())
    summary.remarks.emplace_back("Findings and live objects alone take more than --max-size.");
  write(summary);
  if (summary.finished) schema::storeChecksums(database_);

  // The checkpoint keeps the file itself up to date, for whoever copies it after a crash.
  database_.execute("COMMIT; PRAGMA wal_checkpoint(PASSIVE); BEGIN");
  return hasNews;
}

void sealSession(const std::filesystem::path& file) {
  Database(file, Database::Mode::Write).execute("PRAGMA journal_mode = DELETE");
}

}  // namespace bufscope
