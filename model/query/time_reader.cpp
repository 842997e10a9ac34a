#include "model/query/time_reader.h"

#include "model/data/time_range.h"
#include "model/database/sqlite.h"

#include <algorithm>
#include <utility>

namespace bufscope {
namespace {

void readSplit(Rows& row, TimeParts& split) {
  row.into(split.overlapped);
  for (Time& part : split.parts) row.into(part);
}

}  // namespace

std::optional<FrameSummary> TimeReader::frameSource() {
  Rows row = database_.query("SELECT from_marks, function, stack FROM frame_source");
  if (!row.next()) return std::nullopt;
  FrameSummary source;
  row.into(source.fromMarks, source.function, source.stack);
  return source;
}

std::optional<FrameSummary> TimeReader::frameSummary() {
  const Snapshot snapshot(database_);
  const std::optional<FrameSummary> source = frameSource();
  Rows sums = database_.query(
      "SELECT sum(frames), sum(duration), max(longest), sum(overlapped), sum(kernels), "
      "sum(copies), "
      "sum(cache), sum(other_commands), sum(checks), sum(untimed), sum(idle), sum(host) "
      "FROM (SELECT * FROM trimmed_frames UNION ALL SELECT 1, duration, duration, overlapped, "
      "kernels, copies, cache, other_commands, checks, untimed, idle, host FROM frames)");
  if (!source || !sums.next()) return std::nullopt;
  FrameSummary summary = *source;
  sums.into(summary.count, summary.duration, summary.longest);
  readSplit(sums, summary.split);
  if (summary.count == 0 || summary.duration <= 0) return std::nullopt;
  std::vector<Time> durations;
  for (Rows rows = database_.query("SELECT duration FROM frames"); rows.next();)
    durations.push_back(rows.take<Time>());
  const auto middle = durations.begin() + static_cast<std::ptrdiff_t>(durations.size() / 2);
  std::ranges::nth_element(durations, middle);
  summary.median = durations.empty() ? 0 : *middle;
  return summary;
}

std::vector<FrameTimes> TimeReader::frames(Time from, Time to) {
  std::vector<FrameTimes> frames;
  for (Rows rows = database_.query(
           "SELECT start, duration, overlapped, kernels, copies, cache, other_commands, checks, "
           "untimed, idle, host FROM frames WHERE start BETWEEN ? AND ? ORDER BY start",
           from, to);
       rows.next();) {
    FrameTimes& frame = frames.emplace_back();
    rows.into(frame.start, frame.duration);
    readSplit(rows, frame.split);
  }
  return frames;
}

std::optional<FrameTimes> TimeReader::frameAt(std::optional<Time> start) {
  const std::vector<FrameTimes> found = start ? frames(*start, *start) : std::vector<FrameTimes>();
  // A damaged file may say anything, and callers step from one frame's end to the next.
  if (found.empty() || *start < 0 || found[0].duration <= 0 ||
      found[0].duration > TimeRange::kLatest - *start)
    return std::nullopt;
  return found[0];
}

std::optional<FrameTimes> TimeReader::frameFrom(Time time) {
  const auto latest = frameAt(database_.value<Time>(
      "SELECT start FROM frames WHERE start <= ? ORDER BY start DESC LIMIT 1", time));
  if (latest && latest->start + latest->duration > time) return latest;
  return frameAt(database_.value<Time>(
      "SELECT start FROM frames WHERE start > ? ORDER BY start LIMIT 1", time));
}

std::optional<FrameTimes> TimeReader::frameLasting(Time duration) {
  return frameAt(database_.value<Time>(
      "SELECT start FROM frames WHERE duration = ? ORDER BY start LIMIT 1", duration));
}

std::uint64_t TimeReader::frameNumber(Time start) {
  return database_.value<std::uint64_t>("SELECT count(*) FROM frames WHERE start <= ?", start)
      .value_or(0);
}

std::vector<Span> TimeReader::frameSpans(Time from, Time to, Time resolution) {
  const Snapshot snapshot(database_);
  const std::optional<FrameSummary> source = frameSource();
  std::vector<Span> spans;
  bool followsBrief = false;
  for (Time time = from; source && time <= to;) {
    const std::optional<FrameTimes> frame = frameFrom(time);
    if (!frame || frame->start > to) break;
    const Span span = spanOf(*frame, *source);
    const bool isBrief = frame->duration < resolution;
    if (std::exchange(followsBrief, isBrief) && isBrief) {
      spans.back().end = span.end;
      spans.back().count = 2;
    } else {
      // The step has passed over some.
      if (!spans.empty() && spans.back().end < span.start) {
        spans.back().end = span.start;
        spans.back().count = 2;
      }
      spans.push_back(span);
    }
    time = isBrief ? std::max(span.end, time + resolution) : span.end;
  }
  return spans;
}

std::vector<WaitTimes> TimeReader::waitSites() {
  std::vector<WaitTimes> sites;
  for (Rows rows = database_.query(
           "SELECT own.text, stack, calls, duration, earlier, unsplit, ifnull(other.text, ''), "
           "behind_ran FROM wait_sites JOIN labels AS own ON own.id = label "
           "LEFT JOIN labels AS other ON other.id = behind ORDER BY duration DESC, stack");
       rows.next();) {
    WaitTimes& site = sites.emplace_back();
    rows.into(site.function, site.stack, site.calls, site.duration, site.earlier, site.unsplit,
              site.behind, site.behindRan);
  }
  return sites;
}

std::optional<WaitTimes> TimeReader::wait(CallId call) {
  Rows row = database_.query(
      "SELECT duration, ifnull(earlier, 0), (earlier IS NULL) * duration, ifnull(text, ''), "
      "behind_ran FROM waits LEFT JOIN labels ON id = behind WHERE call = ?",
      call);
  if (!row.next()) return std::nullopt;
  WaitTimes wait;
  row.into(wait.duration, wait.earlier, wait.unsplit, wait.behind, wait.behindRan);
  return wait;
}

std::vector<StartUpCost> TimeReader::startUp() {
  std::vector<StartUpCost> costs;
  for (Rows rows = database_.query("SELECT process, is_build, name, stack, duration FROM start_up "
                                   "ORDER BY duration DESC, call");
       rows.next();) {
    StartUpCost& cost = costs.emplace_back();
    rows.into(cost.process, cost.isBuild, cost.name, cost.stack, cost.duration);
  }
  return costs;
}

}  // namespace bufscope
