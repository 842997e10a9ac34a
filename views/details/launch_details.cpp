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

}  // namespace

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
  if (page.session.snapshots().has(call))
    page.add({"Snapshot", QString("The Contents tab (Alt+C) shows its buffers before and after. "
                                  "For bufscope export, it is call %1.")
                              .arg(number(call))});
  return true;
}

}  // namespace bufscope
