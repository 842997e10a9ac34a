#include "views/timeline/targets.h"

#include <algorithm>

#include "views/shared/span_text.h"
#include "views/shared/text.h"

namespace bufscope {

const Target* targetAt(const std::vector<Target>& targets, QPointF position) {
  const auto found = std::find_if(targets.rbegin(), targets.rend(), [&](const Target& target) {
    return target.area.contains(position);
  });
  return found == targets.rend() ? nullptr : &*found;
}

Selection selectionOf(TrackId track, const Span& span) {
  Selection selection{.call = span.call, .time = span.start};
  if (track.kind == TrackKind::ThreadCalls || track.kind == TrackKind::ThreadMarks)
    selection.thread = ThreadId{track.owner};
  else if (track.kind == TrackKind::QueueCommands)
    selection.queue = QueueId{track.owner};
  else if (track.kind != TrackKind::FindingMarks)
    selection.buffer = BufferId{track.owner};
  if (severityOf(span)) {
    selection.finding = static_cast<FindingId>(span.value);
  } else {
    selection.span = span;
    selection.track = track.kind;
  }
  return selection;
}

Selection selectionOf(const Target& target) {
  return target.span ? selectionOf(target.track, *target.span) : Selection{.buffer = target.buffer};
}

QString tooltipOf(const Target& target, const Overview& overview, const LaneData& data) {
  if (!target.span) return target.note;
  const Span& span = *target.span;
  const Finding* finding = overview.finding(selectionOf(target).finding);
  QStringList lines{finding ? toQt(finding->title)
                            : spanTitle(span, target.track.kind, data.label(span.label))};
  lines << spanFacts(span, target.track.kind);
  lines << (finding ? dotted({toQt(finding->rule), overview.places.at(finding->stack)})
                    : data.places.at(span.stack));
  lines.removeAll(QString());
  return lines.join('\n');
}

}  // namespace bufscope
