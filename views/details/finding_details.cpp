#include <algorithm>

#include "model/data/wording.h"
#include "views/details/details_builder.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

std::vector<Stop> storyOf(DetailsBuilder& page, const Finding& finding) {
  std::vector<Stop> stops;
  stops.reserve(finding.related.size() + 1);
  for (const Step& step : finding.related) {
    const std::optional<CommandInfo> command = page.session.links().command(step.call);
    stops.push_back(page.stepStop(
        step, command ? DetailsBuilder::toneOf(page.label(command->span.label)) : Tone::Neutral));
    if (command) stops.back().kernelOrder = page.overview.orderOfKernel(command->span.label);
  }
  Stop own =
      page.stepStop({finding.title, finding.stack, finding.call, finding.time}, Tone::Neutral);
  own.primary = true;
  own.severity = finding.severity;
  stops.insert(std::find_if(stops.begin(), stops.end(),
                            [&own](const Stop& stop) { return stop.time > own.time; }),
               own);
  return stops;
}

void addSuppression(DetailsBuilder& page, const Finding& finding) {
  const auto found = page.overview.suppressedBy.find(finding.id);
  if (found == page.overview.suppressedBy.end()) return;
  const Suppression& entry = found->second;
  page.add({.caption = "Suppressed",
            .facts = {{"By", toQt(baseName(entry.origin)) + ':' + QString::number(entry.line)},
                      {"Entry", toQt(entry.text)},
                      {"Reason", toQt(entry.comment)}}});
}

void addWhichOccurrence(DetailsBuilder& page, const Finding& finding) {
  const Time selected = page.request.selection.time;
  if (selected == finding.time) return;
  page.add({.stops = {{.text = "This one is at " + momentText(selected) +
                               ". The text and the steps describe the one at " +
                               momentText(finding.time) + '.',
                       .link = Selection::of(finding),
                       .library = true}}});
}

}  // namespace

void describeFinding(DetailsBuilder& page, const Finding& finding) {
  const bool suppressed = page.overview.isSuppressed(finding.id);
  if (!suppressed) page.details.severity = finding.severity;
  page.details.heading = toQt(finding.rule);
  page.details.facts = dotted({suppressed ? "suppressed" : "", toQt(nameOf(finding.severity)),
                               toQt(nameOf(finding.evidence)),
                               finding.count == 1 ? "once" : toQt(counted(finding.count, "time"))});
  addSuppression(page, finding);
  addWhichOccurrence(page, finding);
  page.add({.text = toQt(finding.message)});
  page.add({"Fix", toQt(finding.fix)});
  page.add({.caption = "How it happened", .stops = storyOf(page, finding)});
  page.add({"Drivers", toQt(finding.drivers)});
  page.add(
      {.stops = {
           {.text = "Read about this rule", .note = "F1", .manualPage = rulePage(finding.rule)}}});
  page.addStack("Stack", finding.stack);
  page.addPaged({"Reached from"}, finding.callers.size(), [&](std::size_t i) {
    const Finding& caller = finding.callers[i];
    return page.stepStop({caller.count == 1 ? "once" : counted(caller.count, "time"), caller.stack,
                          caller.call, caller.time},
                         Tone::Neutral);
  });

  std::vector<const BufferInfo*> buffers;
  for (const BufferId id : finding.buffers)
    if (const BufferInfo* buffer = page.overview.buffer(id)) buffers.push_back(buffer);
  const bool isCut = finding.buffers.size() >= Finding::kMaxBuffers;
  page.addPaged({buffers.size() == 1 ? "Buffer"
                 : isCut             ? "The first buffers"
                                     : "Buffers"},
                buffers.size(), [&](std::size_t i) { return page.bufferLink(*buffers[i]); });
  page.add({"In the OpenCL specification", toQt(finding.spec)});
}

}  // namespace bufscope
