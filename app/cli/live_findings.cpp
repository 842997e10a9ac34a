#include "app/cli/live_findings.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "capture/posix/files.h"
#include "model/data/wording.h"
#include "model/report/plain_text.h"
#include "model/report/text_report.h"

namespace bufscope {

namespace {

std::string keyOf(Session& session, const Finding& finding) {
  std::string key = finding.rule;
  for (const Frame& frame : session.stack(finding.stack).frames)
    key += isScriptFrame(frame) ? fmt::format(" {}:{}", frame.file, frame.line)
                                : fmt::format(" {}", frame.offset);
  return key;
}

}  // namespace

void LiveFindings::print(const std::filesystem::path& file) {
  Session session(file);
  const Report report(session, suppressions_);
  std::string text;
  std::map<std::string, Printed> gone = printed_;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::Note) continue;
    const std::string key = keyOf(session, finding);
    gone.erase(key);
    for (const Finding& caller : finding.callers) gone.erase(keyOf(session, caller));
    const auto [known, isNew] = printed_.try_emplace(key);
    if (!isNew && finding.severity <= known->second.severity) continue;
    known->second.severity = finding.severity;
    if (const Frame* place = report.location(finding.stack);
        place && finding.rule.ends_with("-leak"))
      known->second.withdrawal =
          fmt::format("bufscope: {}: the growth there has stopped, so that warning is withdrawn\n",
                      printable(placeText(*place)));
    text += "bufscope: " + headlineText(report, finding, false);
  }
  for (const auto& [key, printed] : gone) {
    printed_.erase(key);
    text += printed.withdrawal;
  }
  posix::writeQuietly(STDERR_FILENO, text);
}

}  // namespace bufscope
