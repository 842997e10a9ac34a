#include "views/timeline/mark_data.h"

#include <algorithm>

#include "views/shared/span_text.h"

namespace bufscope {
namespace {

bool liesOn(const Finding& finding, TrackId track) {
  if (track.kind == TrackKind::BufferMarks)
    return std::count(finding.buffers.begin(), finding.buffers.end(), BufferId{track.owner}) > 0;
  if (track.kind == TrackKind::ThreadMarks)
    return finding.buffers.empty() && number(finding.thread) == track.owner;
  return track.kind == TrackKind::AllMarks;
}

}  // namespace

bool isSuppressedMark(const Overview& overview, const Span& span) {
  return severityOf(span) &&
         std::any_of(overview.suppressed.begin(), overview.suppressed.end(),
                     [&span](const Finding& finding) { return number(finding.id) == span.value; });
}

void sortMarks(std::vector<Span>& marks) {
  std::stable_sort(marks.begin(), marks.end(),
                   [](const Span& a, const Span& b) { return a.start < b.start; });
}

std::vector<Span> loadMarks(Session& session, const Overview& overview, TrackId track,
                            TimeRange range, Time resolution) {
  std::vector<Span> marks = session.spans(track, range.from, range.to, resolution);
  std::vector<TimeRange> dropped;
  std::erase_if(marks, [&](const Span& mark) {
    const bool suppressed = isSuppressedMark(overview, mark);
    if (suppressed && mark.count > 1) dropped.push_back({mark.start, mark.end});
    return suppressed;
  });
  if (dropped.empty()) return marks;

  // A suppressed mark may have been folded over others, which must not vanish with it.
  for (const Finding& finding : overview.findings) {
    if (!liesOn(finding, track)) continue;
    for (const Span& mark : session.spans({TrackKind::FindingMarks, number(finding.id)}, range.from,
                                          range.to, resolution)) {
      if (std::any_of(dropped.begin(), dropped.end(), [&mark](TimeRange fold) {
            return mark.start <= fold.to && mark.end >= fold.from;
          }))
        marks.push_back(mark);
    }
  }
  sortMarks(marks);
  return marks;
}

}  // namespace bufscope
