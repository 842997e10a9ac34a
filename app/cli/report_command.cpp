#include "app/cli/report_command.h"

#include <algorithm>
#include <cstdio>

#include "app/cli/commands.h"
#include "app/cli/progress.h"
#include "model/database/sqlite.h"
#include "model/diff/diff.h"
#include "model/query/checks_text.h"
#include "model/remote/bundle.h"
#include "model/replay/replay.h"
#include "model/report/generated_suppressions.h"
#include "model/report/plain_text.h"
#include "model/report/sarif_report.h"
#include "model/session/open.h"
#include "model/suppress/suppression_file.h"

namespace bufscope {
namespace {

std::vector<Suppression> readAll(const std::vector<std::string>& files) {
  std::vector<Suppression> entries;
  for (const std::string& file : files)
    std::ranges::move(readSuppressions(file), std::back_inserter(entries));
  return entries;
}

}  // namespace

void explainIncomplete(const Summary& run) {
  std::fprintf(
      stderr,
      "bufscope: calls are missing (%s), so the status is 2; --allow-incomplete accepts that\n",
      printable(run.unjudged.front().subject).c_str());
}

Reporter::Reporter(const ReportOptions& options, int descriptor)
    : options_(options),
      suppressions_(readAll(options.suppressionFiles)),
      destination_(options.file, descriptor),
      reportsToStderr_(destination_.isSameAs(STDERR_FILENO)) {
  if (!options.generatedSuppressions.empty()) generated_.emplace(options.generatedSuppressions);
}

int Reporter::deliver(const std::string& text, const Report& report,
                      const std::vector<Finding>& judged) {
  destination_.write(text);
  destination_.finish();
  if (generated_) {
    generated_->write(
        generateSuppressions(report, judged, SourceRoot(report, options_.sourceRoot)));
    generated_->finish();
  }
  const auto fails = [this](const Finding& finding) {
    return options_.failOn && finding.severity >= *options_.failOn;
  };
  return std::ranges::any_of(judged, fails) ? kFindingsStatus : 0;
}

int Reporter::withheld(int status, const Summary& run) const {
  if (status != 0 || !run.lacksCalls() || options_.allowsIncomplete) return status;
  if (!reportsToStderr_) explainIncomplete(run);
  return kFailureStatus;
}

int Reporter::report(Session& session) {
  const Report report(session, suppressions_);
  std::string text;
  if (options_.format == "json")
    writeJsonReport(report, [this](std::string_view piece) { destination_.write(piece); });
  else if (options_.format == "sarif")
    text = sarifReport(report, SourceRoot(report, options_.sourceRoot));
  else if (options_.format == "html")
    text = htmlReport(report);
  else
    text = textReport(report, destination_.takesColour());
  return withheld(deliver(text, report, report.findings), report.summary);
}

int Reporter::compare(Session& before, Session& after) {
  const Report earlier(before, suppressions_);
  const Report later(after, suppressions_);
  const Diff diff(earlier, later, {options_.tolerance});
  const std::string text = options_.format == "json" ? jsonDiff(diff)
                           : options_.format == "sarif"
                               ? sarifDiff(diff, SourceRoot(later, options_.sourceRoot))
                               : textDiff(diff, destination_.takesColour());
  const int status = deliver(text, later, diff.added);
  return withheld(withheld(status != 0 ? status : statusOf(diff.contents), later.summary),
                  earlier.summary);
}

int Reporter::statusOf(const ContentsDiff& contents) const {
  if (contents.divergence) return options_.failOn ? kFindingsStatus : 0;
  if (!contents.isAsked || !contents.launches.empty() || options_.allowsIncomplete) return 0;
  if (!reportsToStderr_)
    std::fputs(
        "bufscope: no launch could be compared, so the status is 2; --allow-incomplete accepts "
        "that\n",
        stderr);
  return kFailureStatus;
}

int Reporter::report(Session& session, const Replay& replayed) {
  const Report report(session);
  deliver(options_.format == "json" ? jsonReplay(replayed, report)
                                    : textReplay(replayed, report, destination_.takesColour()),
          report, {});
  return statusOf(replayed.contents);
}

int report(const Invocation& invocation) {
  Reporter reporter(invocation.report, STDOUT_FILENO);
  OpenOptions options{.symbols = invocation.record.symbols,
                      .isForReport = !invocation.report.needsTimeline()};
  const auto session = openShowingProgress(invocation.session, options);
  try {
    return reporter.report(*session);
  } catch (const Damaged&) {
    // Opening a large file looks at little of it.
    options.isDamaged = true;
    return reporter.report(*openShowingProgress(invocation.session, options));
  }
}

int replayLaunches(const Invocation& invocation) {
  Reporter reporter(invocation.report, STDOUT_FILENO);
  const auto session =
      openShowingProgress(invocation.session, {.symbols = invocation.record.symbols});
  std::optional<Progress> progress("replaying");
  ReplayOptions options{.replayer = findHelper("bufscope-replay"),
                        .device = invocation.device,
                        .tolerance = {invocation.report.tolerance},
                        .progress = progress->inPercent()};
  if (invocation.timeLimit)
    options.timeLimit = std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::nanoseconds(*invocation.timeLimit));
  const Replay replayed = replay(*session, options);
  progress.reset();
  return reporter.report(*session, replayed);
}

int diff(const Invocation& invocation) {
  Reporter reporter(invocation.report, STDOUT_FILENO);
  const OpenOptions options{.symbols = invocation.record.symbols};
  const auto before = openShowingProgress(invocation.baseline, options);
  return reporter.compare(*before, *openShowingProgress(invocation.session, options));
}

}  // namespace bufscope
