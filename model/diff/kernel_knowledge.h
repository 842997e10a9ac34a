#pragma once

#include <map>
#include <set>
#include <string>

#include "model/report/report.h"

namespace bufscope {

/// Which kernels' code one session has. A warm cache can take that away from the very same program.
class KernelKnowledge {
 public:
  explicit KernelKnowledge(Session& session);

  /// Whether the other session may lack this one's finding, or have it in a milder form, only
  /// because one of the two does not know a kernel.
  bool explains(const Finding& finding, bool otherHasItMilder, const KernelKnowledge& other) const;

 private:
  std::set<std::string> known_;
  std::set<std::string> unknown_;
  std::set<std::string> withUnusedArguments_;
  std::multimap<BufferId, std::string> users_;
};

}  // namespace bufscope
