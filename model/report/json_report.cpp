#include "model/report/json_report.h"

#include <absl/strings/str_replace.h>

#include "model/data/wording.h"
#include "model/query/blind_spots.h"
#include "model/report/kernel_report.h"
#include "model/report/memory_report.h"
#include "model/report/snapshot_report.h"
#include "model/report/time_report.h"

namespace bufscope {
namespace {

Json toJson(const Frame& frame) {
  return {{"file", orNull(frame.file)},
          {"line", frame.file.empty() ? Json() : Json(frame.line)},
          {"function", orNull(frame.function)},
          {"module", orNull(std::string(baseName(frame.module)))},
          {"offset", isScriptFrame(frame) ? Json() : Json(frame.offset)}};
}

Json toJson(const ZeroCopy& answer) {
  return {{"verdict", nameOf(answer.verdict)},
          {"evidence", answer.evidence ? nameOf(*answer.evidence) : "none"},
          {"reason", answer.reason},
          {"copied_bytes", answer.copiedBytes},
          {"copy_time_ns", answer.copyTime},
          {"copies_reckoned", answer.isEstimated}};
}

Json toJson(const Report& report, const BufferInfo& buffer) {
  return {{"id", buffer.id},
          {"name", buffer.name},
          {"kind", nameOf(buffer.kind)},
          {"grain", buffer.grain == Grain::None ? Json() : Json(nameOf(buffer.grain))},
          {"reached_by", buffer.reachedBy.empty() ? Json() : Json(buffer.reachedBy)},
          {"bytes", buffer.bytes},
          {"flags", flagNames(buffer.flags)},
          {"parent", buffer.parent == BufferId{} ? Json() : Json(buffer.parent)},
          {"adopted", buffer.adopted},
          {"created_at", locationAsJson(report, buffer.createdAt)},
          {"released", buffer.released != kOpenEnd},
          {"maps", buffer.maps},
          {"map_pointer_stable", buffer.mapPointerStable},
          {"zero_copy", toJson(buffer.zeroCopy)}};
}

Json toJson(const Report& report, const Finding& finding) {
  Json stack = Json::array();
  for (const Frame& frame : report.session.stack(finding.stack).frames)
    stack.push_back(toJson(frame));
  Json related = Json::array();
  for (const Step& step : finding.related) {
    related.push_back({{"role", step.role}});
    related.back().update(locationAsJson(report, step.stack));
  }
  Json callers = Json::array();
  for (const Finding& caller : finding.callers)
    callers.push_back({{"location", locationAsJson(report, caller.stack)},
                       {"count", caller.count},
                       {"buffers", caller.buffers}});
  return {{"rule", finding.rule},
          {"severity", nameOf(finding.severity)},
          {"evidence", nameOf(finding.evidence)},
          {"count", finding.count},
          {"buffers", finding.buffers},
          {"title", finding.title},
          {"message", finding.message},
          {"fix", finding.fix},
          {"drivers", finding.drivers},
          {"spec", finding.spec},
          {"fingerprint", report.identities.at(finding.id).fingerprint},
          {"location", locationAsJson(report, finding.stack)},
          {"stack", stack},
          {"related", related},
          {"callers", callers}};
}

Json captureOf(const Report& report) {
  const Summary& summary = report.summary;
  Json unfinished = Json::array();
  for (const UnfinishedCall& call : report.session.unfinishedCalls())
    unfinished.push_back({{"call", call.function},
                          {"thread", call.thread},
                          {"location", locationAsJson(report, call.stack)}});
  Json unjudged = Json::array();
  for (const Unjudged& each : summary.unjudged)
    unjudged.push_back({{"subject", each.subject},
                        {"reason", each.reason},
                        {"count", each.count},
                        {"calls_missing", each.callsMissing}});
  return {{"calls", summary.calls},
          {"lost_records", summary.lostRecords},
          {"complete", summary.complete},
          {"check", summary.check},
          {"emulated", summary.emulated},
          {"handed_over_bytes", summary.handedOverBytes},
          {"fingerprinted_bytes", summary.comparedBytes},
          {"duration_ns", summary.duration},
          {"detail_from_ns", summary.detailFrom},
          {"dropped_buffers", summary.droppedBuffers},
          {"time_ran_out", summary.timeRanOut},
          {"detached", summary.detached},
          {"processes", report.session.processes().size()},
          {"calls_in_progress", unfinished},
          {"remarks", summary.remarks},
          {"unjudged", unjudged},
          {"blind_spots", blindSpots(summary, report.kinds())}};
}

Json programOf(const Report& report) {
  const Summary& summary = report.summary;
  return {{"argv", summary.argv},
          {"exit_code", orNull(summary.exitCode)},
          {"signal", orNull(summary.signal)}};
}

Json totalsOf(const Report& report) {
  const Totals totals = report.session.totals();
  return {{"transferred_bytes", totals.transferredBytes},
          {"peak_bytes", totals.peakBytes},
          {"waiting_ns", totals.waiting},
          {"copied_bytes", totals.copiedBytes}};
}

Json toJson(const Suppression& entry) {
  return {{"file", entry.origin}, {"line", entry.line}, {"text", entry.text}};
}

}  // namespace

Json locationAsJson(const Report& report, StackId stack) {
  const Frame* frame = report.location(stack);
  return toJson(frame != nullptr ? *frame : Frame());
}

Json runAsJson(const Report& report) {
  return {
      {"program", programOf(report)}, {"capture", captureOf(report)}, {"totals", totalsOf(report)}};
}

Json findingsAsJson(const Report& report, const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) list.push_back(toJson(report, finding));
  return list;
}

Json suppressionsAsJson(const Report& report) {
  Json json{{"suppressed", Json::array()}, {"unused_suppressions", Json::array()}};
  for (const auto& [finding, entry] : report.suppressed) {
    json["suppressed"].push_back(toJson(report, finding));
    json["suppressed"].back()["suppressed_by"] = toJson(entry);
  }
  for (const Suppression& entry : report.unusedSuppressions)
    json["unused_suppressions"].push_back(toJson(entry));
  return json;
}

void writeJsonReport(const Report& report, const std::function<void(std::string_view)>& write) {
  Json json{{"schema", kJsonSchema}};
  json.update(runAsJson(report));
  json["devices"] = Json::array();
  json["buffers"] = Json::array();
  for (const DeviceInfo& device : report.session.devices())
    json["devices"].push_back({{"id", device.id},
                               {"name", device.name},
                               {"platform", device.platform},
                               {"driver_version", device.driverVersion},
                               {"reports_unified_memory", device.reportsUnifiedMemory},
                               {"timed_commands", device.timedCommands},
                               {"estimated_commands", device.estimatedCommands}});
  json["memory"] =
      memoryAsJson(report, [&](StackId stack) { return locationAsJson(report, stack); });
  json["kernels"] =
      kernelsAsJson(report, [&](StackId stack) { return locationAsJson(report, stack); });
  json["snapshots"] = snapshotsAsJson(report);
  json["time"] = timeAsJson(report, [&](StackId stack) { return locationAsJson(report, stack); });
  json["findings"] = findingsAsJson(report, report.findings);
  json.update(suppressionsAsJson(report));
  const std::string rest = jsonText(json) + '\n';

  // There may be millions of buffers, so they go out one by one. All is read before any is written.
  for (const auto& [id, buffer] : report.buffers) report.location(buffer.createdAt);
  constexpr std::string_view kOpening = "\n  \"buffers\": [";
  const std::size_t cut = rest.find(kOpening) + kOpening.size();
  write(std::string_view(rest).substr(0, cut));
  std::string_view before = "\n    ";
  for (const auto& [id, buffer] : report.buffers) {
    write(std::exchange(before, ",\n    "));
    write(absl::StrReplaceAll(jsonText(toJson(report, buffer)), {{"\n", "\n    "}}));
  }
  if (!report.buffers.empty()) write("\n  ");
  write(std::string_view(rest).substr(cut));
}

}  // namespace bufscope
