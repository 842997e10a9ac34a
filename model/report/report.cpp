#include "model/report/report.h"

#include <algorithm>

#include "model/report/suppressor.h"

namespace bufscope {
namespace {

Suppressor::BufferLookup lookupIn(const std::map<BufferId, BufferInfo>& buffers) {
  return [&buffers](BufferId id) {
    const auto buffer = buffers.find(id);
    return buffer != buffers.end() ? &buffer->second : nullptr;
  };
}

}  // namespace

Report::Report(Session& source, const std::vector<Suppression>& suppressions)
    : session(source), summary(source.summary()) {
  for (BufferInfo& buffer : source.buffers()) buffers[buffer.id] = std::move(buffer);
  std::vector<Finding> all = source.findings();
  identities = identify(source, all, buffers);

  Suppressor suppressor(source, lookupIn(buffers), suppressions, all);
  const auto sort = [&](Finding& finding) {
    if (const Suppression* entry = suppressor.entryFor(finding))
      suppressed.push_back({std::move(finding), *entry});
    else
      findings.push_back(std::move(finding));
  };
  for (Finding& finding : all) {
    if (suppressor.entryFor(finding) == nullptr && suppressor.coversSomeCaller(finding))
      std::ranges::for_each(finding.callers, sort);
    else
      sort(finding);
  }
  unusedSuppressions = suppressor.unused();
}

Subject Report::subjectOf(const Finding& finding) const {
  return bufscope::subjectOf(session, finding, lookupIn(buffers));
}

std::size_t Report::countFrom(Severity severity) const {
  return std::ranges::count_if(
      findings, [severity](const Finding& each) { return each.severity >= severity; });
}

std::set<BufferKind> Report::kinds() const {
  std::set<BufferKind> all;
  for (const auto& [id, buffer] : buffers) all.insert(buffer.kind);
  return all;
}

std::string Report::shortPath(const std::string& path) const {
  const std::string prefix = summary.directory + "/";
  return prefix.size() > 1 && path.starts_with(prefix) ? path.substr(prefix.size()) : path;
}

}  // namespace bufscope
