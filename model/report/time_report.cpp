#include "model/report/time_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/wording.h"
#include "model/query/time_text.h"
#include "model/report/plain_text.h"

namespace bufscope {
namespace {

using PlaceOf = std::function<std::string(StackId)>;

constexpr Time kWorthALine = 50'000'000;
constexpr Time kLongStartUp = 1'000'000'000;
constexpr std::size_t kMostListed = 3;

std::string framesLines(const Report& report, const PlaceOf& placeOf) {
  const auto frames = report.session.times().frameSummary();
  if (!frames || frames->duration < kWorthALine) return "";
  const std::string source = frames->fromMarks
                                 ? "between BUFSCOPE_FRAME marks"
                                 : fmt::format("each assumed to end with the {} at {}",
                                               frames->function, placeOf(frames->stack));
  std::string split = splitText(frames->split, frames->duration);
  if (const Time percent = frames->split.overlapped / (frames->duration / 100); percent >= 5)
    split += fmt::format(". For {}% the host was busy beside the device", percent);
  return wrapped("  frames: ", fmt::format("{}, median {}, longest {}, {}: {}.",
                                           countText(frames->count), durationText(frames->median),
                                           durationText(frames->longest), source, split));
}

std::string waitLines(const Report& report, const PlaceOf& placeOf) {
  const std::vector<WaitTimes> sites = report.session.times().waitSites();
  const Time least = std::max(kWorthALine, report.summary.duration / 20);
  std::string text;
  for (std::size_t i = 0; i < std::min(sites.size(), kMostListed); ++i)
    if (const WaitTimes& site = sites[i]; site.duration >= least)
      text += wrapped("  blocked: ",
                      fmt::format("{} in {} of {} at {}: {}.", durationText(site.duration),
                                  counted(site.calls, "call"), site.function, placeOf(site.stack),
                                  waitText(site)));
  return text;
}

std::string startUpLines(const Report& report) {
  const auto ranksThem = [](const Finding& each) { return each.rule == "slow-kernel-creation"; };
  if (std::ranges::any_of(report.findings, ranksThem)) return "";
  Time total = 0;
  std::vector<std::string> slowest;
  for (const StartUpCost& cost : report.session.times().startUp()) {
    total += cost.duration;
    if (slowest.size() < kMostListed && cost.duration >= total / 100)
      slowest.push_back(fmt::format("{} ({})", cost.name, durationText(cost.duration)));
  }
  if (total < kLongStartUp) return "";
  return wrapped("  start-up: ", fmt::format("{} in builds and kernel creation, most of all {}.",
                                             durationText(total), listText(slowest)));
}

Json framesOf(const Report& report, const std::function<Json(StackId)>& locationOf) {
  const auto frames = report.session.times().frameSummary();
  if (!frames) return nullptr;
  Json parts = Json::object();
  for (std::size_t i = 0; i < kTimeParts; ++i)
    parts[fmt::format("{}_ns", kTimePartNames[i])] = frames->split.parts[i];
  return {{"source", frames->fromMarks ? "marks" : "wait"},
          {"call", orNull(frames->function)},
          {"location", frames->fromMarks ? Json() : locationOf(frames->stack)},
          {"count", frames->count},
          {"duration_ns", frames->duration},
          {"median_ns", frames->median},
          {"longest_ns", frames->longest},
          {"parts", parts},
          {"overlapped_ns", frames->split.overlapped}};
}

}  // namespace

std::string timeSection(const Report& report, const PlaceOf& placeOf) {
  if (report.summary.emulated) return "";
  const std::string lines =
      framesLines(report, placeOf) + waitLines(report, placeOf) + startUpLines(report);
  return lines.empty() ? "" : "Where the time went:\n" + lines + '\n';
}

Json timeAsJson(const Report& report, const std::function<Json(StackId)>& locationOf) {
  Json waits = Json::array();
  for (const WaitTimes& site : report.session.times().waitSites())
    waits.push_back({{"call", site.function},
                     {"location", locationOf(site.stack)},
                     {"calls", site.calls},
                     {"duration_ns", site.duration},
                     {"earlier_ns", site.earlier},
                     {"own_ns", site.own()},
                     {"unsplit_ns", site.unsplit},
                     {"behind", orNull(site.behind)},
                     {"behind_ns", site.behindRan}});
  Json startUp = Json::array();
  for (const StartUpCost& cost : report.session.times().startUp())
    startUp.push_back({{"kind", cost.isBuild ? "build" : "kernel"},
                       {"name", cost.name},
                       {"location", locationOf(cost.stack)},
                       {"duration_ns", cost.duration}});
  return {{"frames", framesOf(report, locationOf)}, {"waits", waits}, {"start_up", startUp}};
}

}  // namespace bufscope
