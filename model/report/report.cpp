#include "model/report/report.h"

#include <algorithm>

#include "model/suppress/subject.h"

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
  return subjectAt(finding, location(finding.stack), [this](BufferId id) {
    const auto buffer = buffers.find(id);
    return buffer != buffers.end() ? &buffer->second : nullptr;
  });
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
