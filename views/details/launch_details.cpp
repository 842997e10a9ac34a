#include <algorithm>

#include "model/data/wording.h"
#include "model/kernels/value_text.h"
#include "views/details/details_builder.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

Section workSizesSection(const WorkSizes& sizes) {
  Section section{"Work-items"};
  if (sizes.dimensions == 0) return {};
  const auto isSet = [](const std::array<std::uint64_t, 3>& extent) {
    return std::ranges::any_of(extent, [](std::uint64_t each) { return each != 0; });
  };
  section.facts.emplace_back("Global size", toQt(extentText(sizes.global, sizes.dimensions)));
  section.facts.emplace_back("Local size", isSet(sizes.group)
                                               ? toQt(extentText(sizes.group, sizes.dimensions))
                                               : "chosen by the driver");
  if (isSet(sizes.offset))
    section.facts.emplace_back("Global offset",
                               toQt(extentText(sizes.offset, sizes.dimensions)).replace(" ×", ","));
  return section;
}

std::string givenText(const ParameterInfo& parameter, const ArgumentValue& value) {
  if (value.size == 0) return "not set";
  if (parameter.kind == ParameterKind::Local) return bytesText(value.size);
  if (parameter.kind == ParameterKind::Opaque || parameter.type == "sampler_t") return "an object";
  if (!isMemory(parameter.kind)) return valueText(parameter.layout, value);
  return value.bytes.find_first_not_of('\0') == std::string::npos ? "null" : "a host pointer";
}

QString bytesUsedText(const TracedUse& use) {
  return QString("Read %1. Wrote %2.").arg(toQt(use.read), toQt(use.written));
}

QString groupsText(const TraceInfo& trace) {
  return toQt(countText(trace.groupsDone) + " of " + counted(trace.groups, "work-group"));
}

void addTrace(DetailsBuilder& page, const TraceInfo& trace) {
  const std::vector<TracedUse> uses = page.session.kernels().tracedUses(trace.call);
  QString text = trace.groupsDone == 0 ? "Not simulated" : "Simulated for " + groupsText(trace);
  if (!trace.gap.empty()) text += ", since " + toQt(trace.gap);
  if (!text.endsWith('.')) text += '.';
  page.addPaged({"Bytes read and written", text}, uses.size(), [&](std::size_t i) {
    const BufferInfo* buffer = page.overview.buffer(uses[i].buffer);
    Stop stop = buffer ? page.bufferLink(*buffer) : Stop{"a buffer"};
    stop.frame.reset();
    stop.tone = Tone::Kernel;
    stop.note = bytesUsedText(uses[i]);
    return stop;
  });
}

}  // namespace

void describeTracedUses(DetailsBuilder& page, BufferId buffer) {
  const std::vector<TracedUse> uses = page.session.kernels().tracedUses(buffer);
  if (uses.empty()) return;
  page.addPaged({"Bytes that kernels read and wrote", "In the launches that were simulated."},
                uses.size(), [&](std::size_t i) {
                  const TraceInfo& launch = uses[i].launch;
                  const QString part =
                      launch.groupsDone < launch.groups ? " In " + groupsText(launch) + '.' : "";
                  return page.stepStop(
                      {launch.kernel + ": " + (bytesUsedText(uses[i]) + part).toStdString(),
                       launch.stack, launch.call, launch.time},
                      Tone::Kernel);
                });
}

bool describeLaunch(DetailsBuilder& page, CallId call) {
  KernelReader kernels = page.session.kernels();
  const std::optional<LaunchInfo> launch = kernels.launch(call);
  if (!launch) return false;
  std::vector<ParameterInfo> parameters = kernels.parametersOf(launch->kernel);
  parameters.resize(launch->arguments.size());
  const std::string why = kernels.unknownBecause(launch->kernel);

  page.add(workSizesSection(launch->sizes));
  page.addPaged(
      {"Arguments", why.empty() ? "" : "The kernel's code is unknown. " + toQt(why)},
      parameters.size(), [&](std::size_t i) {
        const ParameterInfo& parameter = parameters[i];
        const LaunchInfo::Argument& argument = launch->arguments[i];
        const QString name =
            (parameter.name.empty() ? QString("argument %1").arg(i) : toQt(parameter.name)) + " = ";
        const QString type = toQt(parameter.declaredType());
        if (argument.buffer == BufferId{})
          return Stop{.text = name + toQt(givenText(parameter, argument.value)),
                      .note = type,
                      .tone = Tone::Neutral};
        const BufferInfo* buffer = page.overview.buffer(argument.buffer);
        Stop stop = buffer ? page.bufferLink(*buffer, name) : Stop{name + "a buffer"};
        stop.frame.reset();  // Its place would take a line of its own.
        stop.tone = Tone::Kernel;
        stop.note = dotted({toQt(accessText(argument)), type, stop.note});
        return stop;
      });
  if (const auto trace = kernels.trace(call)) addTrace(page, *trace);
  if (page.session.snapshots().has(call))
    page.add({"Snapshot", QString("The Contents tab (Alt+C) shows its buffers before and after. "
                                  "For bufscope export, it is call %1.")
                              .arg(number(call))});
  return true;
}

}  // namespace bufscope
