#include "views/details/details.h"

#include <algorithm>

#include "model/data/wording.h"
#include "model/query/time_text.h"
#include "model/query/zero_copy_text.h"
#include "views/shared/span_text.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr int kContextLines = 5;

Stop stopAt(Session& session, const QString& text, const Frame* frame) {
  if (!frame) return {.text = text};
  return {.text = text, .frame = *frame, .excerpt = session.excerpt(*frame, kContextLines)};
}

std::vector<Stop> stackStops(Session& session, StackId id) {
  const Stack& stack = session.stack(id);
  std::vector<Stop> stops;
  for (const Frame& frame : stack.frames) {
    const QString name = frame.function.empty() ? "unknown function" : toQt(frame.function);
    stops.push_back(stopAt(session, name, &frame));
    stops.back().primary = &frame == stack.location();
  }
  return stops;
}

std::vector<Stop> storyStops(Session& session, const Finding& finding) {
  const auto stopOf = [&session](const Step& step) {
    Stop stop = stopAt(session, toQt(step.role), session.stack(step.stack).location());
    stop.time = step.time;
    stop.call = step.call;
    return stop;
  };
  std::vector<Stop> stops;
  stops.reserve(finding.related.size() + 1);
  for (const Step& step : finding.related) stops.push_back(stopOf(step));
  Stop own = stopOf({finding.title, finding.stack, finding.call, finding.time});
  own.primary = true;
  stops.insert(std::find_if(stops.begin(), stops.end(),
                            [&own](const Stop& stop) { return stop.time > own.time; }),
               own);
  return stops;
}

Details findingDetails(Session& session, const Finding& finding, Time occurrence) {
  QString facts = dotted({toQt(nameOf(finding.severity)), toQt(nameOf(finding.evidence)),
                          finding.count == 1 ? "once" : toQt(counted(finding.count, "time"))});
  if (occurrence != finding.time) {
    facts +=
        "\nSelected at " + momentText(occurrence) + "; described as at " + momentText(finding.time);
  }
  return {.severity = finding.severity,
          .heading = toQt(finding.rule),
          .facts = facts,
          .message = toQt(finding.message),
          .fix = toQt(finding.fix),
          .drivers = toQt(finding.drivers),
          .story = storyStops(session, finding),
          .stack = stackStops(session, finding.stack)};
}

Details bufferDetails(Session& session, const Overview& overview, const BufferInfo& buffer) {
  QStringList lines{overview.lifetimeText(buffer)};
  if (buffer.maps > 0) lines << "Mapped " + toQt(counted(buffer.maps, "time"));
  if (buffer.maps > 1)
    lines.last() += buffer.mapPointerStable ? ", always at one address" : ", at changing addresses";
  lines << toQt(verdictText(buffer.zeroCopy));
  return {.heading = toQt(buffer.name),
          .facts = dotted({overview.bufferText(buffer), overview.processText(buffer.process)}),
          .message = lines.join('\n'),
          .stack = stackStops(session, buffer.createdAt)};
}

}  // namespace

Details loadDetails(Session& session, const Overview& overview, const Selection& selection) {
  if (const Finding* finding = overview.finding(selection.finding))
    return findingDetails(session, *finding, selection.time);
  const BufferInfo* buffer = overview.buffer(selection.buffer);
  if (!selection.span) return buffer ? bufferDetails(session, overview, *buffer) : Details{};

  const Span& span = *selection.span;
  const ThreadInfo* thread = overview.thread(selection.thread);
  QStringList facts = spanFacts(span, selection.track);
  if (span.kind == SpanKind::WaitingCall && span.count == 1) {
    if (const auto wait = session.times().wait(span.call))
      facts << "Blocked: " + toQt(waitText(*wait)) + ".";
  }
  return {.heading = spanTitle(span, selection.track, toQt(session.label(span.label))),
          .facts = dotted({buffer ? toQt(buffer->name) : QString(),
                           thread ? toQt(thread->name) : QString(),
                           thread ? overview.processText(thread->process) : QString()}),
          .message = facts.join('\n'),
          .stack = stackStops(session, span.stack)};
}

}  // namespace bufscope
