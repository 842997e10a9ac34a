#include "model/diff/diff.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "model/diff/kernel_knowledge.h"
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

int rankOf(const Summary& run) { return run.check == "access" ? 2 : run.check == "calls" ? 0 : 1; }

bool restsOnSimulation(const Finding& finding) {
  return finding.evidence == Evidence::Measured &&
         (finding.rule == "kernel-out-of-bounds" || finding.rule == "kernel-data-race" ||
          finding.rule == "read-before-write" || finding.rule == "unread-transfer");
}

std::ptrdiff_t countOmissions(const Summary& run, std::string_view subject) {
  return std::ranges::count(run.unjudged, subject, &Unjudged::subject);
}

/// Whether the later run would have shown the finding, had the mistake still been there.
bool wouldShow(const Finding& finding, const Summary& before, const Summary& after) {
  const bool ranAsFar = after.timeRanOut || after.detached || after.exitCode == 0 ||
                        (after.exitCode == before.exitCode && after.signal == before.signal);
  if (after.lacksCalls() || !ranAsFar) return false;
  const auto newlyOmits = [&](Omission what) { return after.omits(what) && !before.omits(what); };
  if ((finding.rule.ends_with("-leak") || finding.rule == "alive-at-exit") &&
      newlyOmits(Omission::NoOrderlyExit))
    return false;
  if (restsOnSimulation(finding))
    return after.check == "kernels" &&
           countOmissions(after, kNotSimulated) <= countOmissions(before, kNotSimulated);
  if (finding.evidence != Evidence::Measured && finding.rule != "host-memory-freed") return true;
  return rankOf(after) >= rankOf(before) && (after.emulated || !before.emulated) &&
         (!newlyOmits(Omission::SampledContents) || finding.severity == Severity::Note);
}

std::set<std::string> devicesUsedIn(Session& session) {
  const std::vector<QueueInfo> queues = session.queues();
  std::set<std::string> names;
  for (const DeviceInfo& device : session.devices())
    if (std::ranges::count(queues, device.id, &QueueInfo::device) != 0)
      names.insert(deviceText(device));
  return names;
}

std::vector<std::string> warningsOn(const Summary& before, const Summary& after) {
  std::vector<std::string> warnings;
  if (!before.complete || before.lostRecords > 0)
    warnings.emplace_back(
        "The earlier capture is incomplete, so a finding shown as new may be an old one, and its "
        "totals may be too low.");
  if (!after.complete || after.lostRecords > 0)
    warnings.emplace_back(
        "The later capture is incomplete, so a finding that it lacks may still be there, and its "
        "totals may be too low.");
  else if (after.exitCode != before.exitCode && after.exitCode.value_or(0) != 0)
    warnings.push_back(fmt::format(
        "The later run exited with {}, so it may not have reached a finding that it lacks.",
        *after.exitCode));
  if (before.check != after.check || before.emulated != after.emulated)
    warnings.emplace_back(
        "The captures were made with different checks, so they can find different things.");
  return warnings;
}

}  // namespace

Diff::Diff(const Report& earlier, const Report& later, const Tolerance& tolerance,
           const std::stop_token& stop)
    : before(earlier),
      after(later),
      warnings(warningsOn(earlier.summary, later.summary)),
      contents(compareContents(earlier, later, tolerance, stop)) {
  const std::set<std::string> had = devicesUsedIn(before.session);
  const std::set<std::string> has = devicesUsedIn(after.session);
  if (had != has && !had.empty() && !has.empty())
    warnings.push_back(fmt::format("The device or its driver differs: {} before, and {} after.",
                                   fmt::join(had, ", "), fmt::join(has, ", ")));
  warnings.insert(warnings.end(), contents.remarks.begin(), contents.remarks.end());

  const Matches matches = matchFindings(before, after);
  const auto isKnown = [&matches](const Finding& finding) {
    const auto was = matches.known.find(finding.id);
    return was != matches.known.end() && finding.severity <= was->second;
  };
  std::vector<Finding> come;
  for (const Finding& finding : after.findings) sortBy(finding, isKnown, unchanged, come);
  const KernelKnowledge earlierKernels(before.session);
  const KernelKnowledge laterKernels(after.session);
  for (Finding& finding : come) {
    const FindingId first = finding.callers.empty() ? finding.id : finding.callers.front().id;
    (laterKernels.explains(finding, matches.known.contains(first), earlierKernels) ? uncertain
                                                                                   : added)
        .push_back(std::move(finding));
  }
  for (const auto& [finding, entry] : after.suppressed)
    if (finding.callers.empty() ? isKnown(finding) : std::ranges::all_of(finding.callers, isKnown))
      knownSuppressed.insert(finding.id);
  std::vector<Finding> remaining;
  std::vector<Finding> gone;
  for (const Finding& finding : before.findings)
    sortBy(
        finding, [&matches](const Finding& each) { return matches.remaining.contains(each.id); },
        remaining, gone);
  for (Finding& finding : gone)
    (wouldShow(finding, before.summary, after.summary) &&
             !earlierKernels.explains(finding, false, laterKernels)
         ? fixed
         : unseen)
        .push_back(std::move(finding));
}

}  // namespace bufscope
