#include "views/details/details.h"

#include "model/data/wording.h"
#include "views/details/details_builder.h"
#include "views/shared/text.h"

namespace bufscope {

Details loadDetails(Session& session, const Overview& overview, const DetailsRequest& request,
                    const std::stop_token& stop) {
  const Selection& selection = request.selection;
  DetailsBuilder page(session, overview, request);
  if (const Finding* finding = overview.finding(selection.finding)) {
    page.details.occurrences = findOccurrences(session, overview, selection, request.anchor, stop);
    describeFinding(page, *finding);
  } else if (selection.span && selection.span->kind == SpanKind::Frame) {
    describeFrame(page, *selection.span);
  } else if (selection.span || selection.call != CallId{}) {
    describeCall(page);
  } else if (const BufferInfo* buffer = overview.buffer(selection.buffer)) {
    describeBuffer(page, *buffer);
  } else if (const QueueInfo* queue = overview.queue(selection.queue)) {
    describeQueue(page, *queue);
  } else if (const ThreadInfo* thread = overview.thread(selection.thread)) {
    describeThread(page, *thread);
  } else {
    describeRun(page);
  }
  return std::move(page.details);
}

QString detailsText(const Details& details) {
  QStringList lines{details.heading};
  if (!details.facts.isEmpty()) lines << details.facts;
  for (const Section& section : details.sections) {
    lines << QString();
    if (!section.caption.isEmpty()) lines << section.caption + ':';
    if (!section.text.isEmpty()) lines << "  " + QString(section.text).replace('\n', "\n  ");
    for (const auto& [name, value] : section.facts) lines << "  " + name + ": " + value;
    for (const Stop& stop : section.stops)
      lines << "  " +
                   dotted({stop.text, stop.note, stop.frame ? toQt(placeText(*stop.frame)) : ""});
    if (section.total > section.stops.size())
      lines << "  and " + toQt(countText(section.total - section.stops.size())) + " more";
  }
  return lines.join('\n') + '\n';
}

}  // namespace bufscope
