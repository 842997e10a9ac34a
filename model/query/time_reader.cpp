#include "model/query/time_reader.h"

#include "model/database/sqlite.h"

#include <algorithm>

namespace bufscope {
namespace {

void readSplit(Rows& row, TimeParts& split) {
  row.into(split.overlapped);
  for (Time& part : split.parts) row.into(part);
}

}  // namespace

std::optional<FrameSummary> TimeReader::frameSummary() {
  const Snapshot snapshot(database_);
  FrameSummary summary;
  Rows source = database_.query("SELECT from_marks, function, stack FROM frame_source");
  Rows sums = database_.query(
      "SELECT sum(frames), sum(duration), max(longest), sum(overlapped), sum(kernels), "
      "sum(copies), "
      "sum(cache), sum(other_commands), sum(checks), sum(untimed), sum(idle), sum(host) "
      "FROM (SELECT * FROM trimmed_frames UNION ALL SELECT 1, duration, duration, overlapped, "
      "kernels, copies, cache, other_commands, checks, untimed, idle, host FROM frames)");
  if (!source.next() || !sums.next()) return std::nullopt;
  source.into(summary.fromMarks, summary.function, summary.stack);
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
