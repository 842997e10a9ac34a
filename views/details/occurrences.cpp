#include "views/details/occurrences.h"

#include <algorithm>
#include <deque>

#include "model/data/time_range.h"
#include "model/data/wording.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

/// A mark does not say on which lane it lies, so the likely ones are asked.
Selection selectionOfMark(Session& session, const Overview& overview, const Finding& finding,
                          const Span& mark) {
  constexpr std::size_t kMostLanes = 256;
  Selection selection = Selection::of(finding);
  selection.call = mark.call;
  selection.time = mark.start;
  const auto liesOn = [&](TrackKind kind, std::uint32_t owner) {
    const std::vector<Span> marks = session.spans({kind, owner}, mark.start, mark.start, 0);
    return std::any_of(marks.begin(), marks.end(),
                       [&mark](const Span& each) { return each.value == mark.value; });
  };
  if (finding.buffers.empty()) {
    for (std::size_t i = 0; i < std::min(overview.threads.size(), kMostLanes); ++i) {
      if (!liesOn(TrackKind::ThreadMarks, number(overview.threads[i].id))) continue;
      selection.thread = overview.threads[i].id;
      break;
    }
    return selection;
  }
  std::vector<BufferId> likely = finding.buffers;
  likely.resize(std::min(likely.size(), kMostLanes));
  // A finding names only its first buffers. The others were most likely made shortly before.
  for (auto buffer = overview.buffers.rbegin();
       buffer != overview.buffers.rend() && likely.size() < 2 * kMostLanes; ++buffer)
    if (buffer->created <= mark.start) likely.push_back(buffer->id);
  const auto found = std::find_if(likely.begin(), likely.end(), [&](BufferId id) {
    return liesOn(TrackKind::BufferMarks, number(id));
  });
  if (found != likely.end()) selection.buffer = *found;
  return selection;
}

}  // namespace

QString Occurrences::text() const {
  if (here == 0) return toQt(countText(total)) + " in all";
  const QString last = here > 1 ? "–" + toQt(countText(before + here)) : "";
  return toQt(countText(before + 1)) + last + " of " + toQt(countText(total));
}

Occurrences findOccurrences(Session& session, const Overview& overview, const Selection& selection,
                            OccurrenceAnchor anchor, const std::stop_token& stop) {
  constexpr std::size_t kAnchorLag = 256;
  const Finding* finding = overview.finding(selection.finding);
  if (!finding) return {};
  if (anchor.finding != finding->id || anchor.time >= selection.time) anchor = {finding->id};

  const TrackId track{TrackKind::FindingMarks, number(finding->id)};
  Occurrences found{.before = anchor.before};
  std::optional<Span> previous;
  std::optional<Span> next;
  std::deque<OccurrenceAnchor> recent{anchor};
  // Marks at one instant cannot be told apart, and count as one step.
  session.forEachSpanWhile(track, anchor.time, TimeRange::kLatest, [&](const Span& mark) {
    if (mark.start > selection.time) {
      next = mark;
    } else if (mark.start == selection.time) {
      ++found.here;
    } else {
      if (mark.start > recent.back().time)
        recent.push_back({finding->id, mark.start, found.before});
      if (recent.size() > kAnchorLag) recent.pop_front();
      previous = mark;
      ++found.before;
    }
    return !next && !stop.stop_requested();
  });
  found.anchor = recent.front();
  found.total = countSpans(session, track);
  if (previous) found.previous = selectionOfMark(session, overview, *finding, *previous);
  if (next) found.next = selectionOfMark(session, overview, *finding, *next);
  return found;
}

}  // namespace bufscope
