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

Selection selectionOf(const Target& target) {
  Selection selection{.buffer = target.buffer, .thread = target.thread};
  if (!target.span) return selection;
  selection.call = target.span->call;
  selection.time = target.span->start;
  if (severityOf(*target.span)) {
    selection.finding = static_cast<FindingId>(target.span->value);
  } else {
    selection.span = target.span;
    selection.track = target.track.kind;
  }
  return selection;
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
