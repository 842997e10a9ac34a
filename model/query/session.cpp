#include "model/query/session.h"

#include <algorithm>
#include <unordered_map>

#include "capture/wire/frame_codec.h"
#include "model/data/wording.h"
#include "model/database/schema.h"
#include "model/query/collect.h"
#include "model/query/finding_reader.h"
#include "model/query/mark_reader.h"
#include "model/query/track_reader.h"
#include "model/query/track_walk.h"

namespace bufscope {

struct Session::State {
  explicit State(const std::filesystem::path& path)
      : file(path), database(path, Database::Mode::Read) {
    schema::migrate(database);
  }

  std::filesystem::path file;
  Database database;
  TrackReader tracks{database};
  MarkReader marks{database, tracks};
  std::int64_t version = 0;
  bool abandoned = false;
  std::uint64_t stackBytes = 0;
  std::unordered_map<StackId, Stack> stacks;
  std::unordered_map<LabelId, std::string> labels;
};

Session::Session(const std::filesystem::path& file, bool abandoned)
    : state_(std::make_unique<State>(file)) {
  state_->abandoned = abandoned;
  refresh();
}

Session::~Session() = default;

const std::filesystem::path& Session::file() const { return state_->file; }

bool Session::refresh() {
  const auto version = state_->database.value<std::int64_t>("PRAGMA data_version").value_or(0);
  if (std::exchange(state_->version, version) == version) return false;
  if (state_->stacks.empty()) return true;
  // The line that stands for a stack moves as more of the program is seen.
  for (Rows rows = state_->database.query("SELECT id, user_frame FROM stacks"); rows.next();)
    if (const auto known = state_->stacks.find(rows.take<StackId>()); known != state_->stacks.end())
      rows.into(known->second.userFrame);
  return true;
}

Summary Session::summary() {
  Database& database = state_->database;
  const Snapshot snapshot(database);
  Summary summary;
  if (Rows row = database.query("SELECT directory, host, exit_code, signal, check_level, emulated, "
                                "finished, complete, calls, lost_records, duration, "
                                "handed_over_bytes, fingerprinted_bytes, keeps_output, "
                                "time_ran_out, detail_from, "
                                "(SELECT ifnull(sum(buffers), 0) FROM trimmed_buffers) FROM run");
      row.next())
    row.into(summary.directory, summary.host, summary.exitCode, summary.signal, summary.check,
             summary.emulated, summary.finished, summary.complete, summary.calls,
             summary.lostRecords, summary.duration, summary.handedOverBytes, summary.comparedBytes,
             summary.keepsOutput, summary.timeRanOut, summary.detailFrom, summary.droppedBuffers);
  summary.detached = database.value<bool>("SELECT detached FROM run_end") == true;
  summary.snapshots = database.value<std::uint32_t>("SELECT snapshots FROM run_end").value_or(0);
  summary.argv =
      column<std::string>(database.query("SELECT text FROM arguments ORDER BY position"));
  summary.remarks =
      column<std::string>(database.query("SELECT text FROM remarks ORDER BY position"));
  for (Rows rows = database.query("SELECT subject, reason, count, calls_missing FROM unjudged "
                                  "ORDER BY calls_missing DESC, position");
       rows.next();) {
    Unjudged& each = summary.unjudged.emplace_back();
    rows.into(each.subject, each.reason, each.count, each.callsMissing);
  }
  if (state_->abandoned && !std::exchange(summary.finished, true)) {
    addUnjudged(summary.unjudged, describe(Omission::InterruptedRecording));
    summary.remarks.push_back(describe(Omission::InterruptedRecording).reason);
  }
  // All that a session trimmed by the first release can tell.
  if (summary.finished && !summary.lacksCalls() &&
      (summary.lostRecords > 0 || (!summary.complete && !summary.signal)))
    addUnjudged(summary.unjudged,
                describe(summary.lostRecords > 0 ? Omission::LostRecords : Omission::CutCapture));
  if (summary.comparedBytes < summary.handedOverBytes && !summary.omits(Omission::BusyContents) &&
      !summary.omits(Omission::SampledContents))
    addUnjudged(summary.unjudged, describe(Omission::SampledContents));
  return summary;
}

Totals Session::totals() {
  Totals totals;
  if (Rows row =
          state_->database.query("SELECT transferred_bytes, peak_bytes, waiting, "
                                 "(SELECT ifnull(sum(copied_bytes), 0) FROM buffers) + (SELECT "
                                 "ifnull(sum(copied_bytes), 0) FROM trimmed_buffers) FROM totals");
      row.next())
    row.into(totals.transferredBytes, totals.peakBytes, totals.waiting, totals.copiedBytes);
  return totals;
}

std::vector<DeviceInfo> Session::devices() {
  return collect<DeviceInfo>(
      state_->database.query("SELECT id, name, platform, driver_version, reports_unified_memory, "
                             "timed_commands, estimated_commands FROM devices ORDER BY id"),
      [](Rows& row, DeviceInfo& info) {
        row.into(info.id, info.name, info.platform, info.driverVersion, info.reportsUnifiedMemory,
                 info.timedCommands, info.estimatedCommands);
      });
}

std::vector<ProcessInfo> Session::processes() {
  return collect<ProcessInfo>(
      state_->database.query("SELECT id, pid, executable, ifnull(time, ?) FROM processes "
                             "LEFT JOIN process_ends ON process = id ORDER BY id",
                             kOpenEnd),
      [](Rows& row, ProcessInfo& info) {
        row.into(info.id, info.pid, info.executable, info.ended);
      });
}

std::vector<ThreadInfo> Session::threads() {
  return collect<ThreadInfo>(
      state_->database.query("SELECT id, process, tid, name FROM threads ORDER BY id"),
      [](Rows& row, ThreadInfo& info) { row.into(info.id, info.process, info.tid, info.name); });
}

std::vector<QueueInfo> Session::queues() {
  return collect<QueueInfo>(
      state_->database.query(
          "SELECT id, process, device, out_of_order, stack, ifnull((SELECT name FROM buffer_names "
          "WHERE stack = queues.stack), '') FROM queues ORDER BY id"),
      [](Rows& row, QueueInfo& info) {
        row.into(info.id, info.process, info.device, info.outOfOrder, info.createdAt, info.name);
      });
}

std::vector<BufferInfo> Session::buffers() {
  return collect<BufferInfo>(
      state_->database.query(
          "SELECT kind, zero_copy, evidence, id, process, parent, name, bytes, flags, adopted, "
          "stack, "
          "created, ifnull(released, ?1), ifnull(destroyed, ?1), maps, map_pointer_stable, "
          "(SELECT text FROM labels WHERE labels.id = reason), copied_bytes, copy_time, "
          "copies_reckoned, reached_by, id NOT IN unnamed_buffers, grain FROM buffers ORDER BY id",
          kOpenEnd),
      [](Rows& row, BufferInfo& info) {
        info.kind = fromName(row.take<std::string>(), BufferKind::Managed);
        ZeroCopy& shared = info.zeroCopy;
        shared.verdict = fromName(row.take<std::string>(), Verdict::No);
        const Evidence evidence = fromName(row.take<std::string>(), Evidence::Measured);
        if (shared.verdict != Verdict::Unknown) shared.evidence = evidence;
        row.into(info.id, info.process, info.parent, info.name, info.bytes, info.flags,
                 info.adopted, info.createdAt, info.created, info.released, info.destroyed,
                 info.maps, info.mapPointerStable, shared.reason, shared.copiedBytes,
                 shared.copyTime, shared.isEstimated, info.reachedBy, info.hasOwnName);
        info.grain = fromName(row.take<std::string>(), Grain::Fallback);
      });
}

std::vector<MemorySite> Session::memorySites() {
  Database& database = state_->database;
  const Snapshot snapshot(database);
  std::unordered_map<std::int64_t, std::vector<StackId>> stacks;
  for (Rows rows = database.query("SELECT site, stack FROM site_stacks"); rows.next();) {
    std::vector<StackId>& ofSite = stacks[rows.take<std::int64_t>()];
    ofSite.push_back(rows.take<StackId>());
  }
  return collect<MemorySite>(
      database.query("SELECT id, stack, name, buffers, peak_bytes, bytes_at_peak, final_bytes "
                     "FROM memory_sites ORDER BY peak_bytes DESC, id"),
      [&stacks](Rows& row, MemorySite& site) {
        site.stacks = std::move(stacks[row.take<std::int64_t>()]);
        row.into(site.stack, site.name, site.buffers, site.peakBytes, site.bytesAtPeak,
                 site.finalBytes);
      });
}

std::vector<std::string> Session::namesOf(const BufferInfo& buffer) {
  auto names = column<std::string>(
      state_->database.query("SELECT name FROM buffer_names WHERE stack = ?", buffer.createdAt));
  // One that the program has named itself has no other.
  if (std::ranges::count(names, buffer.name) == 0) names = {buffer.name};
  return names;
}

std::vector<Finding> Session::findings() { return readFindings(state_->database); }

std::vector<UnfinishedCall> Session::unfinishedCalls() {
  return collect<UnfinishedCall>(
      state_->database.query(
          "SELECT call, track - ?1, text, stack, start FROM open_spans JOIN labels ON id = label "
          "WHERE track BETWEEN ?1 AND ?2 AND kind != ?3 ORDER BY call",
          schema::keyOf({TrackKind::ThreadCalls, 0}),
          schema::keyOf({TrackKind::ThreadCalls, UINT32_MAX}), SpanKind::Callback),
      [](Rows& row, UnfinishedCall& call) {
        row.into(call.call, call.thread, call.function, call.stack, call.start);
      });
}

TimeReader Session::times() { return TimeReader(state_->database); }

LinkReader Session::links() { return LinkReader(state_->database); }

KernelReader Session::kernels() {
  return {state_->database, [this](StackId id) -> const Stack& { return stack(id); }};
}

SnapshotReader Session::snapshots() { return {state_->database, kernels()}; }

std::vector<CallCount> Session::callCounts() {
  return collect<CallCount>(
      state_->database.query("SELECT text, calls, failures, duration FROM call_counts "
                             "JOIN labels ON id = label ORDER BY duration DESC"),
      [](Rows& row, CallCount& count) {
        row.into(count.function, count.calls, count.failures, count.duration);
      });
}

std::optional<wire::ProbeResult> Session::probeOf(DeviceId device) {
  const std::string frame =
      state_->database.value<std::string>("SELECT probe FROM devices WHERE id = ?", device)
          .value_or("");
  wire::FrameDecoder decoder(frame);
  wire::Record record;
  return decoder.next(record) ? wire::readProbeResult(record) : std::nullopt;
}

std::vector<OutputPiece> Session::output(std::int64_t after, std::size_t limit) {
  return collect<OutputPiece>(
      state_->database.query(
          "SELECT id, time, descriptor, text FROM output WHERE id > ? ORDER BY id LIMIT ?", after,
          limit),
      [](Rows& row, OutputPiece& piece) {
        row.into(piece.id, piece.time, piece.descriptor, piece.text);
      });
}

std::vector<LabelId> Session::labelsWith(std::string_view text) {
  return column<LabelId>(state_->database.query(
      "SELECT id FROM labels WHERE instr(lower(text), lower(?)) ORDER BY id", text));
}

const Stack& Session::stack(StackId id) {
  Stack& stack = state_->stacks[id];
  if (!stack.frames.empty()) return stack;
  Database& database = state_->database;
  stack.frames = collect<Frame>(
      database.query(
          "SELECT function, file, line, column, module, offset FROM stack_addresses AS s "
          "JOIN addresses ON id = s.address JOIN symbols ON symbols.address = id "
          "WHERE stack = ? ORDER BY position, depth",
          id),
      [](Rows& row, Frame& frame) {
        row.into(frame.function, frame.file, frame.line, frame.column, frame.module, frame.offset);
      });
  // Stacks share their addresses in the file, but not here. So they get four times the room.
  for (const Frame& frame : stack.frames)
    state_->stackBytes +=
        sizeof frame + frame.function.size() + frame.file.size() + frame.module.size();
  database.requireRoomFor(state_->stackBytes / 4);
  stack.userFrame =
      database.value<std::size_t>("SELECT user_frame FROM stacks WHERE id = ?", id).value_or(0);
  return stack;
}

const std::string& Session::label(LabelId id) {
  std::string& label = state_->labels[id];
  if (label.empty() && id != LabelId{})
    label = state_->database.value<std::string>("SELECT text FROM labels WHERE id = ?", id)
                .value_or("");
  return label;
}

Excerpt Session::excerpt(const Frame& frame, int context) {
  Excerpt excerpt;
  for (Rows rows = state_->database.query(
           "SELECT line, newer_than_program, text FROM source_lines JOIN source_files ON id = file "
           "WHERE path = ?1 AND line BETWEEN ?2 - ?3 AND ?2 + ?3 ORDER BY line",
           frame.file, frame.line, context);
       rows.next();) {
    const int line = rows.take<int>();
    if (line - std::ssize(excerpt.lines) != excerpt.firstLine) {
      if (line > frame.line) break;
      excerpt = {line};
    }
    rows.into(excerpt.newerThanProgram, excerpt.lines.emplace_back());
  }
  // Whatever stands at that line now, it need not be what the program ran.
  if (excerpt.newerThanProgram) return {.newerThanProgram = true};
  return excerpt.firstLine + std::ssize(excerpt.lines) > frame.line ? excerpt : Excerpt();
}

std::vector<std::uint32_t> Session::ownersOf(TrackKind kind) {
  return column<std::uint32_t>(state_->database.query(
      "SELECT track - ?1 FROM span_chunks WHERE track BETWEEN ?1 AND ?2 UNION "
      "SELECT track - ?1 FROM open_spans WHERE track BETWEEN ?1 AND ?2 ORDER BY 1",
      schema::keyOf({kind, 0}), schema::keyOf({kind, UINT32_MAX})));
}

std::vector<Span> Session::spans(TrackId track, Time from, Time to, Time resolution) {
  if (holdsMarks(track.kind)) return state_->marks.spans(track, from, to, resolution);
  std::vector<Span> spans = state_->tracks.spans(track, from, to, resolution);
  if (track.kind != TrackKind::Gaps) return spans;
  // What --max-size has dropped must not look like idle time.
  const Time kept = state_->database.value<Time>("SELECT detail_from FROM run").value_or(0);
  if (kept > 0 && kept >= from) spans.insert(spans.begin(), {.end = kept, .kind = SpanKind::Gap});
  return spans;
}

void Session::forEachSpan(TrackId track, Time from, Time to,
                          const std::function<void(const Span&)>& visit) {
  forEachSpanWhile(track, from, to, [&visit](const Span& span) {
    visit(span);
    return true;
  });
}

void Session::forEachSpanWhile(TrackId track, Time from, Time to,
                               const std::function<bool(const Span&)>& visit) {
  if (holdsMarks(track.kind)) return state_->marks.walk(track, from, to, visit);
  walkTracks(state_->database, {track}, from, to, visit);
}

}  // namespace bufscope
