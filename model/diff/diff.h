#pragma once

#include <set>

#include "model/diff/contents_diff.h"
#include "model/report/report.h"
#include "model/report/source_root.h"

namespace bufscope {

/// How the findings and the results of two sessions differ. Its lists leave out what is suppressed.
struct Diff {
  Diff(const Report& earlier, const Report& later, const Tolerance& tolerance = {},
       const std::stop_token& stop = {});

  const Report& before;
  const Report& after;
  std::vector<Finding> added;  ///< Of `after`: those that are new, or more severe than they were.
  std::vector<Finding> fixed;  ///< Of `before`.
  /// Of `before`: those that `after` lacks, but might have had if it had seen as much.
  std::vector<Finding> unseen;
  /// Of `after`: those that may seem new only because one session does not know a kernel's code.
  std::vector<Finding> uncertain;
  std::vector<Finding> unchanged;       ///< Of `after`.
  std::set<FindingId> knownSuppressed;  ///< Of `after`: those that are suppressed and unchanged.
  /// Sentences on why the comparison may mislead.
  std::vector<std::string> warnings;
  ContentsDiff contents;
};

/// One of the totals of both sessions, in words.
struct TotalChange {
  std::string name;
  std::string before;
  std::string after;
  std::string change;  ///< "-3 MiB (-75.0%)", or empty if there is none.
};
std::vector<TotalChange> totalChanges(const Diff& diff);

std::string textDiff(const Diff& diff, bool colour);
std::string jsonDiff(const Diff& diff);
std::string sarifDiff(const Diff& diff, const SourceRoot& root);

}  // namespace bufscope
