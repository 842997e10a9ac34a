#include "model/report/kernel_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/data/wording.h"
#include "model/report/plain_text.h"

namespace bufscope {
namespace {

/// "reads in and weights; writes out".
std::string argumentsText(const KernelInfo& kernel) {
  if (!kernel.unknownBecause.empty()) return "code unknown";
  std::vector<std::string> parts;
  for (const auto& [access, verb] : {std::pair(ParameterAccess::Read, "reads"),
                                     {ParameterAccess::Write, "writes"},
                                     {ParameterAccess::ReadWrite, "updates"},
                                     {ParameterAccess::Unknown, "may use"}}) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
      if (const ParameterInfo& each = kernel.parameters[i]; each.access == access)
        names.push_back(each.name.empty() ? fmt::format("argument {}", i) : each.name);
    if (!names.empty()) parts.push_back(fmt::format("{} {}", verb, fmt::join(names, ", ")));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::string kernelSection(const Report& report,
                          const std::function<std::string(StackId)>& placeOf) {
  constexpr std::size_t kMostKernels = 5;
  constexpr std::size_t kFiguresWidth = 33;
  const std::vector<KernelInfo> kernels = report.session.kernels().all();
  if (kernels.empty()) return "";
  std::string text =
      fmt::format("{:>11}{:>10}{:>10}  {}\n", "launches", "total", "median", "kernel");
  for (const KernelInfo& kernel :
       std::span(kernels).first(std::min(kernels.size(), kMostKernels))) {
    const auto timeText = [&kernel](Time time) {
      return kernel.timedLaunches == 0 ? "-" : durationText(time);
    };
    std::string about = kernel.name;
    if (!kernel.sites.empty()) about += " at " + placeOf(kernel.sites.front().stack);
    if (kernel.sites.size() > 1) about += " and " + counted(kernel.sites.size() - 1, "other line");
    if (kernel.isPartlyTimed())
      about += fmt::format(" (estimated from {} timed)", countText(kernel.timedLaunches));
    if (const std::string arguments = argumentsText(kernel); !arguments.empty())
      about += ": " + arguments;
    const std::string indent(kFiguresWidth, ' ');
    text += fmt::format("{:>11}{:>10}{:>10}  ", countText(kernel.launches),
                        (kernel.isPartlyTimed() ? "~" : "") + timeText(kernel.totalTime()),
                        timeText(kernel.median)) +
            wrapped(indent, about).substr(kFiguresWidth);
  }
  if (kernels.size() > kMostKernels)
    text += fmt::format("{:{}}and {}\n", "", kFiguresWidth,
                        counted(kernels.size() - kMostKernels, "other kernel"));
  return "Kernels:\n" + text + '\n';
}

Json kernelsAsJson(const Report& report, const std::function<Json(StackId)>& locationOf) {
  Json list = Json::array();
  for (const KernelInfo& kernel : report.session.kernels().all()) {
    Json arguments = Json::array();
    for (const ParameterInfo& each : kernel.parameters)
      arguments.push_back({{"name", orNull(each.name)},
                           {"type", orNull(each.type)},
                           {"kind", nameOf(each.kind)},
                           {"access", nameOf(each.access)}});
    Json sites = Json::array();
    for (const KernelInfo::Site& site : kernel.sites)
      sites.push_back({{"location", locationOf(site.stack)}, {"launches", site.launches}});
    const auto timed = [&kernel](Time time) {
      return kernel.timedLaunches == 0 ? Json() : Json(time);
    };
    list.push_back(
        {{"name", kernel.name},
         {"launches", kernel.launches},
         {"timed_launches", kernel.timedLaunches},
         {"duration_ns", timed(kernel.duration)},
         {"median_ns", timed(kernel.median)},
         {"location", locationOf(kernel.sites.empty() ? StackId{} : kernel.sites.front().stack)},
         {"sites", sites},
         {"simulated_launches", kernel.simulatedWhole},
         {"partly_simulated_launches", kernel.simulatedInPart},
         {"unknown_because", orNull(kernel.unknownBecause)},
         {"arguments", arguments}});
  }
  return list;
}

}  // namespace bufscope
