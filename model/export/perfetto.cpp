#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "model/data/wording.h"
#include "model/export/escaping.h"
#include "model/export/export.h"
#include "model/export/lanes.h"
#include "model/export/tracks.h"

// The format knows only processes and threads, so each group of tracks is written as a process and
// each lane as a thread. Perfetto takes the slices of a thread for a call stack and drops one that
// overlaps another without nesting; hence the lanes.
namespace bufscope {
namespace {

std::string microseconds(Time time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); }

class TraceWriter {
 public:
  TraceWriter(Session& session, const ExportScope& scope, const Sink& sink)
      : session_(session), scope_(scope), sink_(sink), duration_(session.summary().duration) {
    for (const ProcessInfo& process : session.processes())
      processes_[process.id] =
          fmt::format("{} (pid {})", baseName(process.executable), process.pid);
    for (const Finding& finding : session.findings())
      titles_[number(finding.id)] = jsonString(finding.title);
  }

  void write(const NamedTrack& track) {
    switch (track.id.kind) {
      case TrackKind::ThreadCalls:
        begin(processes_[track.process], track.name);
        threadOf(0);
        return writeSpans(track);
      case TrackKind::QueueCommands:
        begin("Queues", track.name);
        threadOf(0);
        return writeSpans(track);
      case TrackKind::BufferUses:
        begin("Buffers", track.name);
        writeLife(*track.buffer);
        return writeSpans(track);
      case TrackKind::BufferMaps:
        begin("Buffers", track.name + ", mapped");
        return writeSpans(track);
      case TrackKind::HostAccesses:
        begin("Buffers", track.name + ", host accesses");
        return writeSpans(track);
      case TrackKind::ShadowCopies:
        begin("Buffers", track.name + ", copies");
        return writeSpans(track);
      case TrackKind::CacheMaintenance:
        begin("Buffers", track.name + ", cache");
        return writeSpans(track);
      case TrackKind::CameraHolds:
        begin("Buffers", track.name + ", camera");
        return writeSpans(track);
      case TrackKind::BufferReferences:
        return writeLevels(track, "Buffers", "references");
      case TrackKind::DriverReferences:
        return writeLevels(track, "Buffers", "references in the driver");
      case TrackKind::LiveEvents:
        return writeLevels(track, "Capture", "held");
      case TrackKind::ThreadMarks:
      case TrackKind::BufferMarks:
        // On the lanes of the track before, which has the same owner.
        return writeSpans(track);
      default:
        begin("Capture", track.name);
        return writeSpans(track);
    }
  }

  void finish() {
    if (!begun_) sink_(kOpening);
    // No final newline: Perfetto refuses one that comes in a read of its own.
    sink_("\n]}");
  }

 private:
  static constexpr std::string_view kOpening = R"({"traceEvents":[)";

  void emit(const std::string& event) {
    sink_(std::exchange(begun_, true) ? "," : kOpening);
    sink_("\n");
    sink_(event);
  }

  void begin(const std::string& group, std::string name) {
    group_ = group;
    name_ = std::move(name);
    process_ = 0;
    threads_ = {};
  }

  // Processes and threads are named when first used, and share one series of ids: a thread with
  // the id of a process would be taken for its main thread.
  std::uint32_t process() {
    if (process_ != 0) return process_;
    const auto [entry, isNew] = groups_.try_emplace(group_, lastId_ + 1);
    if (isNew)
      emit(fmt::format(R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
                       ++lastId_, jsonString(group_)));
    return process_ = entry->second;
  }

  /// The fields that put an event on a lane of the current track.
  const std::string& threadOf(std::size_t lane) {
    std::string& thread = threads_.at(lane);
    if (!thread.empty()) return thread;
    const std::uint32_t pid = process();
    thread = fmt::format(R"("pid":{},"tid":{})", pid, ++lastId_);
    emit(fmt::format(R"({{"ph":"M",{},"name":"thread_name","args":{{"name":{}}}}})", thread,
                     jsonString(lane == 0 ? name_ : fmt::format("{} (lane {})", name_, lane + 1))));
    return thread;
  }

  const std::string& placeOf(StackId stack) {
    std::string& place = places_[stack];
    if (!place.empty()) return place;
    const Frame* frame = session_.stack(stack).location();
    return place = jsonString(frame != nullptr ? placeText(*frame) : "unknown");
  }

  std::string argumentsOf(const Span& span) {
    if (span.kind == SpanKind::Gap) return fmt::format(R"("records":{})", span.value);
    // An access that a guard caught has a source line but no call.
    if (span.call == CallId{} && !isTraffic(span)) return "";
    std::string arguments =
        span.call == CallId{} ? "" : fmt::format(R"("call":{},)", number(span.call));
    arguments += R"("source":)" + placeOf(span.stack);
    if (hasBytes(span)) arguments += fmt::format(R"(,"bytes":{})", span.value);
    if (hasStatus(span) && span.value != 0)
      arguments += fmt::format(R"(,"status":"{}")", statusText(span.value));
    if (span.estimated) arguments += R"(,"estimated":true)";
    if (span.end == kOpenEnd) arguments += R"(,"unfinished":true)";
    if (isMark(span) && titles_.contains(span.value))
      arguments += fmt::format(R"(,"finding":{})", titles_[span.value]);
    return arguments;
  }

  void writeInstant(Time time, std::string_view kind, std::string_view name,
                    const std::string& arguments) {
    emit(fmt::format(R"({{"ph":"i","s":"t",{},"ts":{},"cat":"{}","name":{},"args":{{{}}}}})",
                     threadOf(0), microseconds(time), kind, jsonString(name), arguments));
  }

  void writeLife(const BufferInfo& buffer) {
    const auto add = [this](Time time, std::string_view name, const std::string& arguments) {
      if (time != kOpenEnd && time >= scope_.from && time <= scope_.to)
        writeInstant(time, "life", name, arguments);
    };
    add(buffer.created, buffer.adopted ? "first seen" : "created",
        fmt::format(R"("source":{},"bytes":{})", placeOf(buffer.createdAt), buffer.bytes));
    add(buffer.released, "released", "");
    add(buffer.destroyed, "destroyed", "");
  }

  /// Perfetto shows a slice's name and hides its category, so the name must tell the kind.
  std::string nameOf(const Span& span, TrackKind track) {
    if (track != TrackKind::BufferMaps && track != TrackKind::CameraHolds && !isTraffic(span))
      return std::string(titleOf(session_, span));
    std::string name(kindOf(span, track));
    std::ranges::replace(name, '-', ' ');
    const std::string& label = session_.label(span.label);
    return isTraffic(span) && !label.empty() ? fmt::format("{}: {}", name, label) : name;
  }

  void writeSpans(const NamedTrack& track) {
    Lanes lanes(track.id.kind == TrackKind::ThreadCalls);
    session_.forEachSpan(track.id, scope_.from, scope_.to, [&](const Span& span) {
      const std::string_view kind = kindOf(span, track.id.kind);
      std::string name = nameOf(span, track.id.kind);
      if (span.estimated)
        name += track.id.kind == TrackKind::CacheMaintenance ? " (inferred)" : " (estimated)";
      if (isMark(span) || span.kind == SpanKind::Frame ||
          (isTraffic(span) && span.start == span.end))
        return writeInstant(span.start, kind, name, argumentsOf(span));
      const Time end = span.end == kOpenEnd ? std::max(span.start, duration_) : span.end;
      const auto lane = lanes.place(span.start, end);
      if (!lane) return writeAsync(span, end, kind, name);
      emit(fmt::format(R"({{"ph":"X",{},"ts":{},"dur":{},"cat":"{}","name":{},"args":{{{}}}}})",
                       threadOf(*lane), microseconds(span.start), microseconds(end - span.start),
                       kind, jsonString(name), argumentsOf(span)));
    });
  }

  /// Thousands of commands may be under way at once. Perfetto stacks asynchronous slices itself,
  /// but on a track for each name, so they are only for what the lanes cannot hold.
  void writeAsync(const Span& span, Time end, std::string_view kind, const std::string& name) {
    const std::string shared =
        fmt::format(R"({},"id2":{{"local":"{:#x}"}},"cat":"{}","name":{})", threadOf(0),
                    ++lastAsyncId_, kind, jsonString(fmt::format("{}: {}", name_, name)));
    emit(fmt::format(R"({{"ph":"b",{},"ts":{},"args":{{{}}}}})", shared, microseconds(span.start),
                     argumentsOf(span)));
    emit(fmt::format(R"({{"ph":"e",{},"ts":{}}})", shared, microseconds(end)));
  }

  void writeLevels(const NamedTrack& track, const std::string& group, std::string_view series) {
    begin(group, track.name);
    const std::string name = jsonString(track.name);
    const auto add = [&](Time time, std::int64_t value) {
      emit(fmt::format(R"({{"ph":"C","pid":{},"ts":{},"name":{},"args":{{"{}":{}}}}})", process(),
                       microseconds(time), name, series, value));
    };
    const Time from = scope_.from;
    if (from > 0) {
      const std::vector<Span> before = session_.spans(track.id, from, from, 0);
      const bool isGone = track.buffer != nullptr && track.buffer->released < from;
      if (!before.empty() && before.front().start < from && !isGone)
        add(from, before.front().value);
    }
    session_.forEachSpan(track.id, from, scope_.to,
                         [&add](const Span& span) { add(span.start, span.value); });
  }

  Session& session_;
  const ExportScope& scope_;
  const Sink& sink_;
  Time duration_;
  std::map<ProcessId, std::string> processes_;
  std::map<std::int64_t, std::string> titles_;
  std::unordered_map<StackId, std::string> places_;
  std::map<std::string, std::uint32_t> groups_;
  std::uint32_t lastId_ = 0;
  std::uint64_t lastAsyncId_ = 0;
  bool begun_ = false;

  // The current track.
  std::string group_;
  std::string name_;
  std::uint32_t process_ = 0;
  std::array<std::string, Lanes::kMost> threads_;
};

}  // namespace

void exportPerfetto(Session& session, const ExportScope& scope, const Sink& sink) {
  TraceWriter writer(session, scope, sink);
  forEachTrack(session, scope, [&writer](const NamedTrack& track) { writer.write(track); });
  writer.finish();
}

}  // namespace bufscope
