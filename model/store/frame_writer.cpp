#include "model/store/frame_writer.h"

#include <algorithm>
#include <tuple>

namespace bufscope {

void FrameWriter::addEdge(std::int64_t source, Time time, const TimeParts& sums) {
  if (!std::exchange(hasTable_, true))
    database_.execute("CREATE TEMP TABLE edges(source, time, overlapped, a, b, c, d, e, f, g, h)");
  std::apply(
      [&](auto... parts) {
        database_.run("INSERT INTO edges VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", source, time,
                      sums.overlapped, parts...);
      },
      sums.parts);
}

void FrameWriter::addMark(Time time, const TimeParts& sums) {
  ++marks_;
  addEdge(kMarks, time, sums);
}

void FrameWriter::addWait(const Moment& call, Time end, const TimeParts& sums) {
  if (marks_ >= 2) return;
  Candidate& candidate = candidates_[call.stack];
  if (candidate.count++ == 0) {
    candidate.api = call.api;
    candidate.first = end;
  } else {
    candidate.waited += end - call.time;  // The first lies before any frame.
  }
  candidate.last = end;
  addEdge(number(call.stack), end, sums);
}

void FrameWriter::addDoubtful(std::uint32_t doubt, Time duration) {
  addEdge(kMarks - doubt, duration, {});
}

void FrameWriter::explain(std::uint32_t doubt, TimePart part) {
  if (part == TimePart::OtherCommands) return;
  explained_[doubt] = part;
  isStale_ = true;
}

/// Of the waits that recur through most of the loop, the one in which the program spends most.
std::optional<std::int64_t> FrameWriter::chooseSource(bool atEnd) const {
  if (marks_ >= 2) return kMarks;
  Time widest = 0;
  for (const auto& [stack, each] : candidates_)
    if (each.count >= kFewestWaits) widest = std::max(widest, each.coverage());
  std::optional<std::pair<Time, std::int64_t>> best;
  for (const auto& [stack, each] : candidates_) {
    if (each.count < kFewestWaits || each.coverage() < widest / 2) continue;
    // A change means cutting all frames anew, so near ties wait for the end.
    const bool favoured = !atEnd && source_ == number(stack);
    const std::pair<Time, std::int64_t> rank(each.waited * (favoured ? 2 : 1), number(stack));
    if (!best || rank > *best) best = rank;
  }
  return best ? std::optional(best->second) : std::nullopt;
}

void FrameWriter::restart() {
  lastRow_ = 0;
  lastEdge_.reset();
  database_.execute("DELETE FROM frames; DELETE FROM frame_source");
  if (source_ == kMarks) return database_.run("INSERT INTO frame_source VALUES(1, '', 0)");
  const auto stack = static_cast<StackId>(*source_);
  database_.run("INSERT INTO frame_source VALUES(0, ?, ?)",
                Moment{.api = candidates_.at(stack).api}.function(), stack);
}

void FrameWriter::cut(const Edge& edge) {
  TimeParts split = std::exchange(moved_, {});
  const std::optional<Edge> last = std::exchange(lastEdge_, edge);
  if (!last || edge.time <= last->time) return;
  for (std::size_t i = 0; i < kTimeParts; ++i)
    split.parts[i] += edge.sums.parts[i] - last->sums.parts[i];
  std::apply(
      [&](auto... parts) {
        database_.run("INSERT OR REPLACE INTO frames VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      last->time, edge.time - last->time,
                      edge.sums.overlapped - last->sums.overlapped, parts...);
      },
      split.parts);
}

void FrameWriter::dropBefore(Time time) {
  if (!source_) return;
  isPinned_ = true;
  database_.run(
      "INSERT INTO trimmed_frames SELECT count(*), sum(duration), max(duration), sum(overlapped), "
      "sum(kernels), sum(copies), sum(cache), sum(other_commands), sum(checks), sum(untimed), "
      "sum(idle), sum(host) FROM frames WHERE start < ? HAVING count(*) > 0",
      time);
  database_.run("DELETE FROM frames WHERE start < ?", time);
  database_.run("DELETE FROM edges WHERE rowid < ?", lastRow_);
}

void FrameWriter::flush(bool atEnd) {
  const auto chosen = isPinned_ ? source_ : chooseSource(atEnd);
  if (!chosen) return;
  isStale_ |= std::exchange(source_, chosen) != chosen;
  if (std::exchange(isStale_, false) && !isPinned_) restart();
  for (Rows rows = database_.query(
           "SELECT * FROM edges WHERE rowid > ? AND (source = ? OR source < ?) ORDER BY rowid",
           lastRow_, *source_, kMarks);
       rows.next();) {
    const auto source = rows.take<std::int64_t>();
    Edge edge{rows.take<Time>()};
    if (source >= kMarks) {
      rows.into(edge.sums.overlapped);
      for (Time& part : edge.sums.parts) rows.into(part);
      cut(edge);
    } else if (const auto part = explained_.find(static_cast<std::uint32_t>(kMarks - source));
               part != explained_.end()) {
      moved_[part->second] += edge.time;
      moved_[TimePart::OtherCommands] -= edge.time;
    }
  }
  lastRow_ = database_.value<std::int64_t>("SELECT max(rowid) FROM edges").value_or(0);
}

}  // namespace bufscope
