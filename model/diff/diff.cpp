#include "model/diff/diff.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/diff/matching.h"

namespace bufscope {
namespace {

/// Whole if all of its callers are alike in this, and else caller by caller.
template <typename Condition>
void sortBy(const Finding& finding, Condition holds, std::vector<Finding>& yes,
            std::vector<Finding>& no) {
  const std::vector<Finding>& callers = finding.callers;
  const auto count = std::ranges::count_if(callers, holds);
  if (count != 0 && count != std::ssize(callers))
    for (const Finding& caller : callers) (holds(caller) ? yes : no).push_back(caller);
  else
    (holds(callers.empty() ? finding : callers.front()) ? yes : no).push_back(finding);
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
  const Matches matches = matchFindings(before, after);
  const auto isKnown = [&matches](const Finding& finding) {
    const auto was = matches.known.find(finding.id);
    return was != matches.known.end() && finding.severity <= was->second;
  };
  for (const Finding& finding : after.findings) sortBy(finding, isKnown, unchanged, added);
  for (const auto& [finding, entry] : after.suppressed)
    if (finding.callers.empty() ? isKnown(finding) : std::ranges::all_of(finding.callers, isKnown))
      knownSuppressed.insert(finding.id);
  std::vector<Finding> remaining;
  for (const Finding& finding : before.findings)
    sortBy(
        finding, [&matches](const Finding& each) { return matches.remaining.contains(each.id); },
        remaining, fixed);
}

}  // namespace bufscope
