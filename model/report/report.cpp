#include "model/report/report.h"

#include <algorithm>

namespace bufscope {

Report::Report(Session& source, const std::vector<Suppression>& suppressions)
    : session(source), summary(source.summary()) {
  for (BufferInfo& buffer : source.buffers()) buffers[buffer.id] = std::move(buffer);
  std::vector<Finding> all = source.findings();
  identities = identify(source, all, buffers);

  std::vector<bool> used(suppressions.size());
  for (Finding& finding : all) {
    const Subject subject = subjectOf(finding);
    const Suppression* first = nullptr;
    for (std::size_t i = 0; i < suppressions.size(); ++i) {
      if (!suppressions[i].covers(subject)) continue;
      used[i] = true;
      if (first == nullptr) first = &suppressions[i];
    }
    if (first != nullptr)
      suppressed.push_back({std::move(finding), *first});
    else
      findings.push_back(std::move(finding));
  }
  for (std::size_t i = 0; i < suppressions.size(); ++i)
    if (!used[i]) unusedSuppressions.push_back(suppressions[i]);
}

Subject Report::subjectOf(const Finding& finding) const {
  Subject subject{.rule = finding.rule};
  if (const Frame* frame = location(finding.stack))
    subject = {finding.rule, frame->file, frame->function, frame->module};
  for (const BufferId id : finding.buffers)
    if (const auto buffer = buffers.find(id); buffer != buffers.end())
      subject.buffers.push_back(buffer->second.name);
  return subject;
}

std::size_t Report::countFrom(Severity severity) const {
  return std::ranges::count_if(
      findings, [severity](const Finding& each) { return each.severity >= severity; });
}

std::string Report::shortPath(const std::string& path) const {
  const std::string prefix = summary.directory + "/";
  return prefix.size() > 1 && path.starts_with(prefix) ? path.substr(prefix.size()) : path;
}

}  // namespace bufscope
