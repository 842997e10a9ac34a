#include "views/details/details_builder.h"

#include <algorithm>

#include "model/data/wording.h"
#include "model/symbols/user_frame.h"
#include "views/shared/text.h"
#include "views/source/source_paths.h"

namespace bufscope {
namespace {

bool isLibraryFrame(const Frame& frame) {
  return frame.file.empty() || frame.file.starts_with("/usr/include/") || isWrapperFrame(frame);
}

Stop foldOf(const Frame* frames, std::size_t count) {
  QStringList modules;
  for (std::size_t i = 0; i < count; ++i)
    modules << toQt(baseName(frames[i].file.empty() ? frames[i].module : frames[i].file));
  modules.removeAll(QString());
  modules.removeDuplicates();
  return {.text = toQt(counted(count, "library frame")),
          .note = modules.mid(0, 2).join(", ") + (modules.size() > 2 ? ", …" : ""),
          .library = true,
          .folded = true};
}

}  // namespace

void DetailsBuilder::add(Section section) {
  std::erase_if(section.facts, [](const auto& fact) { return fact.second.isEmpty(); });
  if (section.text.isEmpty() && section.facts.empty() && section.stops.empty()) return;
  details.sections.push_back(std::move(section));
}

std::size_t DetailsBuilder::firstRow(const QString& caption, std::size_t total) const {
  const auto turned = request.firstRows.find(caption);
  if (turned == request.firstRows.end() || total == 0) return 0;
  return std::min(turned->second, total - 1) / Section::kPage * Section::kPage;
}

void DetailsBuilder::addPaged(Section section, std::size_t total,
                              const std::function<Stop(std::size_t)>& row) {
  section.total = total;
  section.first = firstRow(section.caption, total);
  for (std::size_t i = section.first; i < std::min(total, section.first + Section::kPage); ++i)
    section.stops.push_back(row(i));
  add(std::move(section));
}

void DetailsBuilder::addStack(const QString& caption, StackId id) {
  const Stack& stack = session.stack(id);
  const auto isLibrary = [&stack](std::size_t i) {
    return i < stack.frames.size() && i != stack.userFrame && isLibraryFrame(stack.frames[i]);
  };
  Section section{caption};
  for (std::size_t i = 0; i < stack.frames.size();) {
    std::size_t run = 0;
    while (!request.allFrames && isLibrary(i + run)) ++run;
    if (run > 1) {
      section.stops.push_back(foldOf(&stack.frames[i], run));
      i += run;
      continue;
    }
    const Frame& frame = stack.frames[i];
    section.stops.push_back(
        {.text = frame.function.empty() ? "unknown function" : toQt(frame.function),
         .frame = frame,
         .excerpt = session.excerpt(frame, kSourceContext),
         .primary = i == stack.userFrame,
         .library = isLibrary(i)});
    ++i;
  }
  add(std::move(section));
}

void DetailsBuilder::addFindings(const QString& caption,
                                 const std::function<bool(const Finding&)>& concerns) {
  std::vector<const Finding*> found;
  for (const auto* list : {&overview.findings, &overview.suppressed})
    for (const Finding& finding : *list)
      if (concerns(finding)) found.push_back(&finding);
  addPaged({caption}, found.size(), [&](std::size_t i) {
    const Finding& finding = *found[i];
    Stop stop = placeStop(toQt(finding.title), finding.stack);
    stop.link = Selection::of(finding);
    stop.tone = Tone::Neutral;
    if (overview.isSuppressed(finding.id)) {
      stop.note = "suppressed";
    } else {
      stop.severity = finding.severity;
      if (finding.count > 1) stop.note = "×" + toQt(countText(finding.count));
    }
    return stop;
  });
}

void DetailsBuilder::addMarkedFindings(const QString& caption,
                                       const std::map<FindingId, Span>& marks) {
  const std::size_t before = details.sections.size();
  addFindings(caption, [&marks](const Finding& each) { return marks.contains(each.id); });
  if (details.sections.size() == before) return;
  for (Stop& stop : details.sections.back().stops) {
    const Span& mark = marks.at(stop.link->finding);
    stop.link->call = mark.call;
    stop.link->time = mark.start;
  }
}

Stop DetailsBuilder::placeStop(const QString& text, StackId stack) {
  const Frame* frame = session.stack(stack).location();
  if (!frame) return {.text = text};
  return {.text = text, .frame = *frame, .excerpt = session.excerpt(*frame, kSourceContext)};
}

Stop DetailsBuilder::stepStop(const Step& step, Tone tone) {
  Stop stop = placeStop(toQt(step.role), step.stack);
  stop.time = step.time;
  stop.call = step.call;
  stop.tone = tone;
  return stop;
}

Stop DetailsBuilder::bufferLink(const BufferInfo& buffer, const QString& prefix) {
  Stop stop = placeStop(prefix + toQt(buffer.name), buffer.createdAt);
  if (!buffer.adopted) stop.note = toQt(bytesText(buffer.bytes));
  stop.link = Selection{.buffer = buffer.id};
  return stop;
}

Stop DetailsBuilder::spanLink(const QString& text, const Selection& selection) {
  Stop stop = placeStop(text, selection.span->stack);
  stop.tone = toneOf(label(selection.span->label));
  stop.kernelOrder = overview.orderOfKernel(selection.span->label);
  stop.link = selection;
  stop.link->call = selection.span->call;
  stop.link->time = selection.span->start;
  return stop;
}

QString DetailsBuilder::label(LabelId id) { return toQt(session.label(id)); }

Tone DetailsBuilder::toneOf(const QString& name) {
  const bool isApi = name.size() > 2 && name.startsWith("cl") && name[2].isUpper();
  if (!isApi) return name.isEmpty() ? Tone::Neutral : Tone::Kernel;
  if (name.contains("NDRange") || name == "clEnqueueTask") return Tone::Kernel;
  if (name.contains("Map") || name.contains("Unmap")) return Tone::Map;
  for (const char* verb : {"clEnqueueRead", "clEnqueueWrite", "clEnqueueCopy", "clEnqueueFill"})
    if (name.startsWith(verb)) return Tone::Transfer;
  return Tone::Neutral;
}

}  // namespace bufscope
