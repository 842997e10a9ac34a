#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/query/session.h"
#include "model/report/identity.h"
#include "model/suppress/suppression.h"

namespace bufscope {

struct SuppressedFinding {
  Finding finding;
  Suppression entry;  ///< The first that covers it.
};

/// What every format of report is made from.
struct Report {
  explicit Report(Session& source, const std::vector<Suppression>& suppressions = {});

  /// How many findings are of this severity or a more severe one.
  std::size_t countFrom(Severity severity) const;
  /// The user's own frame, or null.
  const Frame* location(StackId stack) const { return session.stack(stack).location(); }
  /// A source path, relative if it lies under the folder in which the program was started.
  std::string shortPath(const std::string& path) const;
  Subject subjectOf(const Finding& finding) const;

  std::set<BufferKind> kinds() const;

  Session& session;
  Summary summary;
  std::vector<Finding> findings;  ///< Those that are not suppressed.
  std::vector<SuppressedFinding> suppressed;
  std::vector<Suppression> unusedSuppressions;
  std::map<BufferId, BufferInfo> buffers;
  std::map<FindingId, Identity> identities;  ///< Of suppressed findings, and of callers, too.
};

/// Reads like a compiler's messages.
std::string textReport(const Report& report, bool colour);
/// One page that needs no other file, with a picture of each finding. Those need the timeline.
std::string htmlReport(const Report& report);
/// As docs/ci.md describes it.
void writeJsonReport(const Report& report, const std::function<void(std::string_view)>& write);

}  // namespace bufscope
