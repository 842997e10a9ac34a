#include "model/query/finding_reader.h"

#include <algorithm>
#include <unordered_map>

#include "model/query/collect.h"

namespace bufscope {
namespace {

#define BUFSCOPE_FINDING_QUERIES(name)                                                       \
  "SELECT severity, evidence, id, rule, count, title, message, fix, drivers, spec, thread, " \
  "stack, "                                                                                  \
  "call, time FROM " name "s ORDER BY time, id",                                             \
      "SELECT buffer FROM " name "_buffers WHERE finding = ? ORDER BY position",             \
      "SELECT role, stack, call, time FROM " name "_steps WHERE finding = ? ORDER BY position"

std::vector<Finding> readTable(Database& database, const char* all, const char* buffers,
                               const char* steps) {
  std::vector<Finding> findings =
      collect<Finding>(database.query(all), [](Rows& row, Finding& finding) {
        finding.severity = fromName(row.take<std::string>(), Severity::Error);
        finding.evidence = fromName(row.take<std::string>(), Evidence::Measured);
        row.into(finding.id, finding.rule, finding.count, finding.title, finding.message,
                 finding.fix, finding.drivers, finding.spec, finding.thread, finding.stack,
                 finding.call, finding.time);
      });
  std::unordered_map<FindingId, int> uses;
  for (Finding& finding : findings) {
    if (++uses[finding.id] > 1) database.refuse("it has a finding twice");
    finding.buffers = column<BufferId>(database.query(buffers, finding.id));
    finding.related = collect<Step>(database.query(steps, finding.id), [](Rows& row, Step& step) {
      row.into(step.role, step.stack, step.call, step.time);
    });
  }
  return findings;
}

}  // namespace

std::vector<Finding> readFindings(Database& database) {
  const Snapshot snapshot(database);
  std::vector<Finding> findings = readTable(database, BUFSCOPE_FINDING_QUERIES("finding"));
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);

  std::unordered_map<FindingId, Finding*> byId;
  std::uint32_t lastId = 0;
  for (Finding& finding : findings) {
    byId[finding.id] = &finding;
    lastId = std::max(lastId, number(finding.id));
  }
  for (Finding& caller : readTable(database, BUFSCOPE_FINDING_QUERIES("caller"))) {
    Rows row =
        database.query("SELECT finding, differs FROM finding_callers WHERE caller = ?", caller.id);
    Finding* whole = row.next() ? byId[row.take<FindingId>()] : nullptr;
    if (whole == nullptr) database.refuse("it has a caller with no finding");
    row.into(whole->callersDiffer);
    caller.id = FindingId{++lastId};
    whole->callers.push_back(std::move(caller));
  }
  return findings;
}

}  // namespace bufscope
