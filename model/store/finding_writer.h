#pragma once

#include <map>
#include <vector>

#include "model/database/sqlite.h"
#include "model/rules/findings.h"

namespace bufscope {

/// Keeps the tables of findings up to date while those grow, merge, split and are taken back.
class FindingWriter {
 public:
  explicit FindingWriter(Database& database) : database_(database) {}

  /// Says whether an error or a warning has come or gone.
  bool flush(Findings& findings);

 private:
  struct Table;

  /// `before` is what the tables have under its id, or null.
  void write(const Table& table, const Finding& finding, const Finding* before);
  void erase(const Table& table, FindingId id);
  void replace(const Table& table, const std::vector<const Finding*>& old,
               const std::vector<const Finding*>& current);

  Database& database_;
  std::map<Findings::Line, std::vector<GroupedFinding>> written_;
};

}  // namespace bufscope
