#include "model/report/sarif_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/wording.h"
#include "model/query/blind_spots.h"
#include "model/query/checks_text.h"
#include "model/report/json.h"
#include "model/rules/rule_kind.h"

namespace bufscope {
namespace {

constexpr const char* kSchemaUri =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr const char* kRootId = "SRCROOT";
/// For paths that are relative to wherever a library was compiled, as those of glibc are.
constexpr const char* kUnknownRootId = "COMPILEDIR";

std::string uriEncoded(std::string_view path) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  std::string uri;
  for (const char byte : path) {
    if (kPlain.find(byte) != std::string_view::npos)
      uri += byte;
    else
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return uri;
}

/// Viewers take "{0}" for a placeholder and "[text](target)" for a link, even in plain text.
Json messageOf(std::string_view plain) {
  std::string text;
  for (const char character : plain) {
    if (character == '{' || character == '}') text += character;
    if (character == '(' && text.ends_with(']')) text += ' ';
    text += character;
  }
  return {{"text", text}};
}

Json descriptorOf(const RuleKind& rule) {
  return {{"id", rule.id},
          {"shortDescription", messageOf(rule.summary)},
          {"fullDescription", messageOf(rule.explanation)},
          {"help",
           messageOf(fmt::format("Fix: {}\n\nNot reported: {}\n\nDrivers: {}\n\nSpecification: {}",
                                 rule.fix, rule.lookAlikes, rule.drivers, rule.spec))},
          {"defaultConfiguration", {{"level", nameOf(rule.severity)}}}};
}

Json artifactOf(const std::string& file, const SourceRoot& root) {
  if (const auto& relative = root.relative(file))
    return {{"uri", uriEncoded(*relative)}, {"uriBaseId", kRootId}};
  const std::string normal = std::filesystem::path(file).lexically_normal();
  if (normal.starts_with('/')) return {{"uri", "file://" + uriEncoded(normal)}};
  return {{"uri", uriEncoded(normal)}, {"uriBaseId", kUnknownRootId}};
}

Json locationOf(const Frame* frame, const SourceRoot& root) {
  Json location = Json::object();
  if (frame == nullptr) return location;
  if (!frame->file.empty()) {
    location["physicalLocation"]["artifactLocation"] = artifactOf(frame->file, root);
    if (frame->line > 0) location["physicalLocation"]["region"]["startLine"] = frame->line;
  } else if (!frame->module.empty()) {
    location["physicalLocation"] = {{"artifactLocation", artifactOf(frame->module, root)},
                                    {"address", {{"absoluteAddress", frame->offset}}}};
  }
  if (!frame->function.empty())
    location["logicalLocations"].push_back(
        {{"fullyQualifiedName", frame->function}, {"kind", "function"}});
  return location;
}

Json locationOf(const Suppression& entry, const SourceRoot& root) {
  return {{"physicalLocation",
           {{"artifactLocation", artifactOf(std::filesystem::absolute(entry.origin), root)},
            {"region", {{"startLine", entry.line}}}}}};
}

/// GitHub refuses a whole log for one location that has no file.
Json primaryLocationOf(const Report& report, const Finding& finding, const SourceRoot& root) {
  const Frame* frame = report.location(finding.stack);
  Json location = locationOf(frame, root);
  Json& place = location["physicalLocation"];
  if (place.is_null()) {
    const auto& command = report.summary.argv;
    place["artifactLocation"] = artifactOf(command.empty() ? "program" : command.front(), root);
  }
  if (!place.contains("region")) {
    place["region"]["startLine"] = 1;
  } else if (const Excerpt excerpt = report.session.excerpt(*frame, 0); !excerpt.lines.empty()) {
    place["region"]["snippet"]["text"] = excerpt.lines.front();
  }
  return location;
}

void addPlaces(Json& result, const Report& report, const Finding& finding, const SourceRoot& root) {
  result["locations"].push_back(primaryLocationOf(report, finding, root));
  int id = 0;
  for (const Step& step : finding.related) {
    Json location = locationOf(report.location(step.stack), root);
    if (!location.contains("physicalLocation")) continue;
    location["id"] = ++id;
    location["message"] = messageOf(step.role);
    result["relatedLocations"].push_back(location);
  }

  Json frames = Json::array();
  for (const Frame& frame : report.session.stack(finding.stack).frames) {
    frames.push_back({{"location", locationOf(&frame, root)}});
    if (!frame.module.empty()) frames.back()["module"] = baseName(frame.module);
  }
  if (!frames.empty()) result["stacks"].push_back({{"frames", frames}});
}

Json resultOf(const SarifResult& source, const SourceRoot& root) {
  const Report& report = *source.report;
  const Finding& finding = *source.finding;
  Json result{{"ruleId", finding.rule}};
  const auto rule = std::ranges::find(allRules(), finding.rule, &RuleKind::id);
  if (rule != allRules().end()) result["ruleIndex"] = rule - allRules().begin();
  result["level"] = nameOf(finding.severity);
  result["message"] =
      messageOf(fmt::format("{}. {}\nFix: {}", finding.title, finding.message, finding.fix));
  addPlaces(result, report, finding, root);
  result["occurrenceCount"] = finding.count;
  result["partialFingerprints"]["bufscopeFinding/v1"] =
      report.identities.at(finding.id).fingerprint;
  // To SARIF an empty array means "not suppressed", and a missing one "unknown".
  result["suppressions"] = Json::array();
  if (const Suppression* entry = source.suppression)
    result["suppressions"].push_back(
        {{"kind", "external"},
         {"justification", entry->comment.empty() ? entry->text : entry->comment},
         {"location", locationOf(*entry, root)}});
  if (!source.baselineState.empty()) result["baselineState"] = source.baselineState;
  result["properties"] = {{"evidence", nameOf(finding.evidence)},
                          {"buffers", report.subjectOf(finding).buffers}};
  return result;
}

Json invocationOf(const Report& report, const std::vector<std::string>& warnings,
                  const SourceRoot& root) {
  Json invocation{{"executionSuccessful", !report.summary.lacksCalls()}};
  for (const Unjudged& each : report.summary.unjudged)
    invocation["toolExecutionNotifications"].push_back(
        {{"level", each.callsMissing ? "error" : "warning"},
         {"message", messageOf("Not fully checked: " + unjudgedText(each))},
         {"properties",
          {{"subject", each.subject},
           {"count", each.count},
           {"calls_missing", each.callsMissing}}}});
  for (const std::string& warning : warnings)
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "warning"}, {"message", messageOf(warning)}});
  std::vector<std::string> remarks = otherRemarks(report.summary);
  remarks.push_back(blindSpotsText(report.summary, report.kinds()));
  if (report.summary.emulated) remarks.emplace(remarks.begin(), kEmulationRemark);
  for (const std::string& remark : remarks)
    invocation["toolExecutionNotifications"].push_back(
        {{"level", "note"}, {"message", messageOf(remark)}});
  for (const Suppression& entry : report.unusedSuppressions)
    invocation["toolConfigurationNotifications"].push_back(
        {{"level", "note"},
         {"message", messageOf("Unused suppression: " + entry.text)},
         {"locations", Json::array({locationOf(entry, root)})}});
  return invocation;
}

std::vector<SarifResult> sarifResults(const Report& report) {
  std::vector<SarifResult> results;
  results.reserve(report.findings.size() + report.suppressed.size());
  for (const Finding& finding : report.findings) results.push_back({&report, &finding});
  for (const auto& [finding, entry] : report.suppressed)
    results.push_back({&report, &finding, &entry});
  return results;
}

}  // namespace

std::string sarifLog(const Report& report, const std::vector<SarifResult>& results,
                     const std::vector<std::string>& warnings, const SourceRoot& root) {
  Json driver{
      {"name", "bufscope"}, {"version", BUFSCOPE_VERSION}, {"semanticVersion", BUFSCOPE_VERSION}};
  for (const RuleKind& rule : allRules()) driver["rules"].push_back(descriptorOf(rule));
  Json run;
  run["tool"]["driver"] = driver;
  run["invocations"].push_back(invocationOf(report, warnings, root));
  run["originalUriBaseIds"][kRootId]["uri"] = "file://" + uriEncoded((root.path() / "").string());
  run["originalUriBaseIds"][kUnknownRootId]["description"] =
      messageOf("The folder in which a file was compiled, where the debug information omits it.");
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = Json::array();
  // GitHub makes an open alert of each result, whatever its suppressions and baselineState say.
  for (const SarifResult& result : results)
    (result.suppression != nullptr      ? run["properties"]["suppressedResults"]
     : result.baselineState == "absent" ? run["properties"]["fixedResults"]
                                        : run["results"])
        .push_back(resultOf(result, root));
  return jsonText({{"$schema", kSchemaUri}, {"version", "2.1.0"}, {"runs", Json::array({run})}}) +
         '\n';
}

std::string sarifReport(const Report& report, const SourceRoot& root) {
  std::vector<std::string> warnings;
  if (!report.summary.complete || report.summary.lostRecords > 0)
    warnings.emplace_back("The capture is incomplete, so findings may be missing.");
  return sarifLog(report, sarifResults(report), warnings, root);
}

}  // namespace bufscope
