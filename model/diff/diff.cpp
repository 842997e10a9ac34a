#include "model/diff/diff.h"

#include <fmt/format.h>

#include "model/diff/matching.h"

namespace bufscope {
namespace {

std::map<FindingId, Severity> severitiesIn(const Report& report) {
  std::map<FindingId, Severity> severities;
  for (const Finding& finding : report.findings) severities[finding.id] = finding.severity;
  for (const SuppressedFinding& each : report.suppressed)
    severities[each.finding.id] = each.finding.severity;
  return severities;
}

std::vector<std::string> warningsOn(const Summary& before, const Summary& after) {
  std::vector<std::string> warnings;
  if (!before.complete || before.lostRecords > 0)
    warnings.emplace_back(
        "The earlier capture is incomplete, so a finding shown as new may be an old one, and its "
        "totals may be too low.");
  if (!after.complete || after.lostRecords > 0)
    warnings.emplace_back(
        "The later capture is incomplete, so a finding shown as fixed may still be there, and its "
        "totals may be too low.");
  else if (after.exitCode != before.exitCode && after.exitCode.value_or(0) != 0)
    warnings.push_back(fmt::format(
        "The later run exited with {}, so it may not have reached a finding shown as fixed.",
        *after.exitCode));
  if (before.check != after.check || before.emulated != after.emulated)
    warnings.emplace_back(
        "The captures were made with different checks, so they can find different things.");
  return warnings;
}

}  // namespace

Diff::Diff(const Report& earlier, const Report& later)
    : before(earlier), after(later), warnings(warningsOn(earlier.summary, later.summary)) {
  const auto was = severitiesIn(before);
  const auto is = severitiesIn(after);
  std::set<FindingId> remaining;
  for (const auto& [laterId, earlierId] : matchFindings(before.identities, after.identities)) {
    remaining.insert(earlierId);
    if (is.at(laterId) <= was.at(earlierId)) known.insert(laterId);
  }
  for (const Finding& finding : after.findings)
    (known.contains(finding.id) ? unchanged : added).push_back(finding);
  for (const Finding& finding : before.findings)
    if (!remaining.contains(finding.id)) fixed.push_back(finding);
}

}  // namespace bufscope
