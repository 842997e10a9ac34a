#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/diff/contents_json.h"
#include "model/diff/contents_report.h"
#include "model/diff/diff.h"
#include "model/report/json_report.h"
#include "model/report/plain_text.h"
#include "model/report/sarif_report.h"
#include "model/report/text_report.h"

namespace bufscope {
namespace {

std::int64_t difference(std::uint64_t before, std::uint64_t after) {
  return static_cast<std::int64_t>(after - before);
}

TotalChange changeOf(std::string name, std::uint64_t before, std::uint64_t after,
                     std::string (*textOf)(std::uint64_t)) {
  std::string change;
  if (after != before)
    change = fmt::format("{}{}", after > before ? '+' : '-',
                         textOf(after > before ? after - before : before - after));
  if (after != before && before != 0)
    change += fmt::format(" ({:+.1f}%)", 100 * static_cast<double>(difference(before, after)) /
                                             static_cast<double>(before));
  return {std::move(name), textOf(before), textOf(after), change};
}

std::string totalsText(const Diff& diff) {
  std::string text = fmt::format("{:<13}{:>11}{:>11}   {}\n", "", "before", "after", "change");
  for (const TotalChange& total : totalChanges(diff))
    text += fmt::format("{:<13}{:>11}{:>11}   {}\n", total.name, total.before, total.after,
                        total.change.empty() ? "none" : total.change);
  return text;
}

}  // namespace

std::vector<TotalChange> totalChanges(const Diff& diff) {
  const Totals before = diff.before.session.totals();
  const Totals after = diff.after.session.totals();
  return {changeOf("transferred", before.transferredBytes, after.transferredBytes, bytesText),
          changeOf("shadow copies", before.copiedBytes, after.copiedBytes, bytesText),
          changeOf("peak memory", before.peakBytes, after.peakBytes, bytesText),
          changeOf("waiting", before.waiting, after.waiting,
                   [](std::uint64_t time) { return durationText(static_cast<Time>(time)); })};
}

std::string textDiff(const Diff& diff, bool colour) {
  std::string text;
  if (!diff.added.empty()) text += "New:\n" + findingsText(diff.after, diff.added, colour);
  const auto list = [&](const char* heading, const Report& report,
                        const std::vector<Finding>& findings) {
    if (findings.empty()) return;
    text += heading;
    for (const Finding& finding : findings) text += headlineText(report, finding, colour);
    text += '\n';
  };
  list("Not seen before, but only one run knows the kernel's code:\n", diff.after, diff.uncertain);
  list("Fixed:\n", diff.before, diff.fixed);
  list("Not seen again, but the later run may have missed them:\n", diff.before, diff.unseen);
  text += contentsText(diff.contents, diff.before, diff.after, colour) + totalsText(diff) + '\n';
  for (const std::string& warning : diff.warnings) text += wrapped("note: ", warning);
  for (const std::string& sentence : notComparedText(diff.contents))
    text += wrapped("not compared: ", sentence);
  const std::string verdict = verdictText(diff.contents);
  text += unjudgedLines(diff.after.summary) + unusedSuppressionsText(diff.after);
  return text +
         fmt::format(
             "{} new, {} fixed, {} unchanged{}{}{}.{}{}\n", countText(diff.added.size()),
             countText(diff.fixed.size()), countText(diff.unchanged.size()),
             diff.unseen.empty() ? "" : ", " + countText(diff.unseen.size()) + " unseen",
             diff.uncertain.empty() ? "" : ", " + countText(diff.uncertain.size()) + " uncertain",
             suppressedText(diff.after), verdict.empty() ? "" : " " + verdict,
             unjudgedClosing(diff.after.summary));
}

std::string jsonDiff(const Diff& diff) {
  const Totals before = diff.before.session.totals();
  const Totals after = diff.after.session.totals();
  Json json{{"schema", kJsonSchema},
            {"before", runAsJson(diff.before)},
            {"after", runAsJson(diff.after)},
            {"change",
             {{"transferred_bytes", difference(before.transferredBytes, after.transferredBytes)},
              {"copied_bytes", difference(before.copiedBytes, after.copiedBytes)},
              {"peak_bytes", difference(before.peakBytes, after.peakBytes)},
              {"waiting_ns", difference(before.waiting, after.waiting)}}},
            {"remarks", diff.warnings},
            {"new", findingsAsJson(diff.after, diff.added)},
            {"fixed", findingsAsJson(diff.before, diff.fixed)},
            {"unseen", findingsAsJson(diff.before, diff.unseen)},
            {"uncertain", findingsAsJson(diff.after, diff.uncertain)},
            {"unchanged", findingsAsJson(diff.after, diff.unchanged)}};
  json.update(contentsAsJson(diff.contents, diff.before, diff.after));
  json.update(suppressionsAsJson(diff.after));
  return jsonText(json) + '\n';
}

std::string sarifDiff(const Diff& diff, const SourceRoot& root) {
  std::vector<SarifResult> results;
  results.reserve(diff.after.findings.size());
  for (const Finding& finding : diff.added)
    results.push_back({&diff.after, &finding, nullptr, "new"});
  for (const auto* list : {&diff.unchanged, &diff.uncertain})
    for (const Finding& finding : *list)
      results.push_back({&diff.after, &finding, nullptr, "unchanged"});
  for (const auto& [finding, entry] : diff.after.suppressed)
    results.push_back({&diff.after, &finding, &entry,
                       diff.knownSuppressed.contains(finding.id) ? "unchanged" : "new"});
  for (const Finding& finding : diff.fixed)
    results.push_back({&diff.before, &finding, nullptr, "absent"});
  // A viewer would close an alert that the log leaves out.
  for (const Finding& finding : diff.unseen)
    results.push_back({&diff.before, &finding, nullptr, "unchanged"});
  std::vector<std::string> warnings = diff.warnings;
  if (const auto& found = diff.contents.divergence)
    warnings.push_back(fmt::format("The results of {} at {} differ: {} {}", found->launch.kernel,
                                   reportedPlace(diff.after, found->launch.stack),
                                   resultsText(*found), inputsText(*found)));
  return sarifLog(diff.after, results, warnings, root);
}

}  // namespace bufscope
