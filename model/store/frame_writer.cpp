#include "model/store/frame_writer.h"

#include <algorithm>
#include <tuple>

#include "capture/wire/varint.h"

namespace bufscope {

void FrameWriter::storeEdges() {
  if (!std::exchange(hasTable_, true)) database_.execute("CREATE TEMP TABLE edges(bytes)");
  if (!edges_.empty()) database_.run("INSERT INTO edges VALUES(?)", Blob{edges_});
  edges_.clear();
  lastWritten_ = {};
}

void FrameWriter::addEdge(std::int64_t source, Time time, const TimeParts& sums) {
  constexpr std::size_t kChunkBytes = 1 << 16;
  std::array<char, (3 + kTimeParts) * wire::kMaxVarint> room;
  std::uint64_t zero = 0;
  char* out = wire::putDelta(room.data(), source, zero);
  if (source < kMarks) {
    out = wire::putVarint(out, time);
  } else {
    out = wire::putDelta(out, time, lastWritten_[0]);
    out = wire::putDelta(out, sums.overlapped, lastWritten_[1]);
    for (std::size_t i = 0; i < kTimeParts; ++i)
      out = wire::putDelta(out, sums.parts[i], lastWritten_[2 + i]);
  }
  edges_.append(room.data(), out - room.data());
  if (edges_.size() >= kChunkBytes) storeEdges();
}

void FrameWriter::cutAll(std::string_view edges) {
  Differences last{};
  for (wire::ByteReader reader(edges); !reader.atEnd();) {
    std::uint64_t zero = 0;
    const auto source = static_cast<std::int64_t>(reader.delta(zero));
    if (source >= kMarks) {
      Edge edge{static_cast<Time>(reader.delta(last[0]))};
      edge.sums.overlapped = static_cast<Time>(reader.delta(last[1]));
      for (std::size_t i = 0; i < kTimeParts; ++i)
        edge.sums.parts[i] = static_cast<Time>(reader.delta(last[2 + i]));
      if (source == source_) cut(edge);
      continue;
    }
    const auto duration = static_cast<Time>(reader.varint());
    const auto part = explained_.find(static_cast<std::uint32_t>(kMarks - source));
    if (part == explained_.end()) continue;
    moved_[part->second] += duration;
    moved_[TimePart::OtherCommands] -= duration;
  }
}

void FrameWriter::addMark(Time time, const TimeParts& sums) {
  database_.jobs().post([this, time, sums] {
    ++marks_;
    addEdge(kMarks, time, sums);
  });
}

void FrameWriter::addWait(const Moment& call, Time end, const TimeParts& sums) {
  database_.jobs().post([this, call, end, sums] {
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
    // While the choice stands, so that a commit finds little left to do.
    if (edges_.empty() && !isStale_ && (!source_ || source_ == chooseSource(false))) cutNew(false);
  });
}

void FrameWriter::addDoubtful(std::uint32_t doubt, Time duration) {
  database_.jobs().post([this, doubt, duration] { addEdge(kMarks - doubt, duration, {}); });
}

void FrameWriter::explain(std::uint32_t doubt, TimePart part) {
  if (part == TimePart::OtherCommands) return;
  database_.jobs().post([this, doubt, part] {
    explained_[doubt] = part;
    isStale_ = true;
  });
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
        frames_.add(last->time, edge.time - last->time,
                    edge.sums.overlapped - last->sums.overlapped, parts...);
      },
      split.parts);
}

void FrameWriter::dropBefore(Time time) {
  database_.jobs().finish();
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

void FrameWriter::cutNew(bool atEnd) {
  const auto chosen = isPinned_ ? source_ : chooseSource(atEnd);
  if (!chosen) return;
  isStale_ |= std::exchange(source_, chosen) != chosen;
  if (std::exchange(isStale_, false) && !isPinned_) restart();
  storeEdges();
  for (Rows rows = database_.query("SELECT rowid, bytes FROM edges WHERE rowid > ?", lastRow_);
       rows.next();) {
    rows.into(lastRow_);
    cutAll(rows.take<std::string>());
  }
  frames_.flush();
}

void FrameWriter::flush(bool atEnd) {
  database_.jobs().post([this, atEnd] { cutNew(atEnd); });
}

}  // namespace bufscope
