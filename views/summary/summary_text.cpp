#include "views/summary/summary_text.h"

#include <algorithm>

#include "model/data/program_name.h"
#include "model/data/wording.h"
#include "model/query/checks_text.h"
#include "model/query/zero_copy_text.h"
#include "views/shared/text.h"

namespace bufscope {

QString programText(const Overview& overview) { return toQt(programName(overview.summary.argv)); }

QString stateText(const Overview& overview) {
  const Summary& summary = overview.summary;
  if (summary.detached) return "left running";
  if (summary.timeRanOut) return "stopped by --duration";
  if (summary.signal) return "ended by " + toQt(signalText(*summary.signal));
  if (summary.exitCode) return QString("exited with status %1").arg(*summary.exitCode);
  return summary.finished ? "capture cut short" : "running";
}

QString factsText(const Overview& overview) {
  const Summary& summary = overview.summary;
  const std::uint64_t lost = summary.lostRecords;
  return dotted({toQt(durationText(summary.duration)), toQt(counted(summary.calls, "call")),
                 lost > 0               ? toQt(counted(lost, "record")) + " lost"
                 : summary.lacksCalls() ? "some missing"
                                        : "none lost"});
}

QString zeroCopyText(const Overview& overview) {
  ZeroCopyTally tally;
  for (const BufferInfo& buffer : overview.buffers) tally.add(buffer);
  QString sentence = toQt(tally.sentence(overview.summary));
  if (!sentence.isEmpty() || overview.buffers.empty() || !overview.summary.complete)
    return sentence;
  return "Zero-copy: not used. The host neither maps a buffer nor shares memory with one.";
}

QString checkedText(const Overview& overview) {
  const QString share = toQt(coverageShareText(overview.summary));
  return dotted({"Checked " + toQt(checkLevelText(overview.summary)),
                 share.isEmpty() ? share : share + " of bytes compared"});
}

QString findingCountText(const Overview& overview, Severity severity) {
  const auto count =
      std::count_if(overview.findings.begin(), overview.findings.end(),
                    [severity](const Finding& finding) { return finding.severity == severity; });
  return count == 0 ? QString() : toQt(counted(count, nameOf(severity)));
}

QStringList remarkLines(const Overview& overview) {
  QStringList lines;
  if (overview.summary.emulated) lines << toQt(kEmulationRemark);
  if (overview.summary.snapshots != 0)
    lines << "This session holds buffer contents and kernel source, for anyone who gets the file.";
  // While the program runs, some call is always in progress.
  if (overview.summary.finished && !overview.summary.detached) {
    for (const UnfinishedCall& call : overview.unfinishedCalls) {
      const ThreadInfo* thread = overview.thread(call.thread);
      const QString process = thread ? overview.processText(thread->process) : QString();
      const QString place = overview.places.at(call.stack);
      lines << (thread ? toQt(thread->name) : "A thread") +
                   (process.isEmpty() ? "" : " of " + process) + " was in " + toQt(call.function) +
                   (place.isEmpty() ? "" : " at " + place) + '.';
    }
  }
  for (const Unjudged& each : overview.summary.unjudged)
    if (each.callsMissing) lines << toQt(each.reason);
  for (const std::string& remark : otherRemarks(overview.summary)) lines << toQt(remark);
  return lines;
}

}  // namespace bufscope
