#include "model/report/generated_suppressions.h"

#include <fmt/format.h>

#include <span>

#include "model/data/wording.h"
#include "model/rules/rule_kind.h"

namespace bufscope {

Subject lastingSubjectOf(const Report& report, const Finding& finding, const SourceRoot& root) {
  Subject subject = report.subjectOf(finding);
  subject.module = subject.file.empty() ? std::string(baseName(subject.module)) : "";
  const std::string name(baseName(subject.file));
  const std::string relative = root.relative(subject.file).value_or(name);
  // Through a link, the path in the repository need not be an end of the recorded one.
  const std::string recorded = std::filesystem::path("/" + subject.file).lexically_normal();
  subject.file = recorded.ends_with("/" + relative) ? relative : name;

  subject.buffers.clear();
  for (const BufferId id : finding.buffers) {
    const auto buffer = report.buffers.find(id);
    if (buffer != report.buffers.end() && buffer->second.hasOwnName)
      subject.buffers.push_back(buffer->second.name);
  }
  return subject;
}

std::string generateSuppressions(const Report& report, const std::vector<Finding>& findings,
                                 const SourceRoot& root) {
  // Sorted, so that a file which is generated again changes little.
  std::map<std::string, std::set<std::string>> entriesByRule;
  for (const Finding& finding : findings) {
    if (findRule(finding.rule) == nullptr) continue;
    for (const Finding& each : finding.callersDiffer ? finding.callers : std::span(&finding, 1))
      entriesByRule[finding.rule].insert(entryFor(lastingSubjectOf(report, each, root)));
  }

  std::string text = std::string(kGeneratedHeading) + '\n';
  for (const auto& [rule, entries] : entriesByRule) {
    text += fmt::format("\n# {}\n", findRule(rule)->summary);
    for (const std::string& entry : entries) text.append(entry).append("\n");
  }
  return text;
}

}  // namespace bufscope
