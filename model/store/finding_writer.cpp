#include "model/store/finding_writer.h"

#include <algorithm>

#include "model/data/wording.h"

namespace bufscope {

struct FindingWriter::Table {
  const char* put;
  const char* putBuffer;
  const char* putStep;
  const char* drop;
  const char* dropBuffers;
  const char* dropSteps;
};

namespace {

std::vector<const Finding*> findingsOf(const std::vector<GroupedFinding>& groups) {
  std::vector<const Finding*> findings;
  findings.reserve(groups.size());
  for (const GroupedFinding& group : groups) findings.push_back(&group.finding);
  return findings;
}

std::vector<const Finding*> callersOf(const std::vector<GroupedFinding>& groups) {
  std::vector<const Finding*> callers;
  for (const GroupedFinding& group : groups)
    for (const Finding& caller : group.finding.callers) callers.push_back(&caller);
  return callers;
}

std::vector<std::pair<FindingId, Severity>> faultsOf(const std::vector<GroupedFinding>& groups) {
  std::vector<std::pair<FindingId, Severity>> faults;
  for (const GroupedFinding& group : groups)
    for (const PathFinding* part : group.parts)
      if (group.finding.severity != Severity::Note)
        faults.emplace_back(part->finding.id, group.finding.severity);
  return faults;
}

}  // namespace

void FindingWriter::write(const Table& table, const Finding& finding, const Finding* before) {
  database_.run(table.put, finding.id, finding.rule, nameOf(finding.severity),
                nameOf(finding.evidence), finding.count, finding.title, finding.message,
                finding.fix, finding.drivers, finding.spec, finding.thread, finding.stack,
                finding.call, finding.time);
  const std::size_t kept =
      before == nullptr
          ? 0
          : std::ranges::mismatch(finding.buffers, before->buffers).in1 - finding.buffers.begin();
  database_.run(table.dropBuffers, finding.id, kept);
  for (std::size_t position = kept; position < finding.buffers.size(); ++position)
    database_.run(table.putBuffer, finding.id, position, finding.buffers[position]);
  database_.run(table.dropSteps, finding.id);
  int position = 0;
  for (const Step& step : finding.related)
    database_.run(table.putStep, finding.id, position++, step.role, step.stack, step.call,
                  step.time);
}

void FindingWriter::erase(const Table& table, FindingId id) {
  database_.run(table.drop, id);
  database_.run(table.dropBuffers, id, 0);
  database_.run(table.dropSteps, id);
}

void FindingWriter::replace(const Table& table, const std::vector<const Finding*>& old,
                            const std::vector<const Finding*>& current) {
  std::map<FindingId, const Finding*> gone;
  for (const Finding* finding : old) gone[finding->id] = finding;
  for (const Finding* finding : current) {
    const auto before = gone.extract(finding->id);
    write(table, *finding, before ? before.mapped() : nullptr);
  }
  for (const auto& [id, finding] : gone) erase(table, id);
}

bool FindingWriter::flush(Findings& findings) {
#define BUFSCOPE_FINDING_TABLE(name)                                           \
  {                                                                            \
    "REPLACE INTO " name "s VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", \
        "INSERT INTO " name "_buffers VALUES(?, ?, ?)",                        \
        "INSERT INTO " name "_steps VALUES(?, ?, ?, ?, ?, ?)",                 \
        "DELETE FROM " name "s WHERE id = ?",                                  \
        "DELETE FROM " name "_buffers WHERE finding = ? AND position >= ?",    \
        "DELETE FROM " name "_steps WHERE finding = ?"                         \
  }
  static constexpr Table kFindings = BUFSCOPE_FINDING_TABLE("finding");
  static constexpr Table kCallers = BUFSCOPE_FINDING_TABLE("caller");
#undef BUFSCOPE_FINDING_TABLE

  bool hasNews = false;
  for (auto& [line, groups] : findings.takeChanged()) {
    std::vector<GroupedFinding>& old = written_[line];
    hasNews |= faultsOf(old) != faultsOf(groups);
    replace(kFindings, findingsOf(old), findingsOf(groups));
    replace(kCallers, callersOf(old), callersOf(groups));
    for (const Finding* caller : callersOf(old))
      database_.run("DELETE FROM finding_callers WHERE caller = ?", caller->id);
    for (const auto& [finding, parts, depth] : groups) {
      for (const Finding& caller : finding.callers)
        database_.run("INSERT INTO finding_callers VALUES(?, ?, ?)", caller.id, finding.id,
                      finding.callersDiffer);
      for (const PathFinding* part : parts)
        database_.run("REPLACE INTO finding_marks VALUES(?, ?)", part->finding.id, finding.id);
    }
    old = std::move(groups);
  }
  return hasNews;
}

}  // namespace bufscope
