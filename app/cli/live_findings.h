#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/report/report.h"

namespace bufscope {

/// Prints a line to stderr for each error and warning as it is found, and as one is taken back.
class LiveFindings {
 public:
  explicit LiveFindings(const std::vector<Suppression>& suppressions)
      : suppressions_(suppressions) {}

  void print(const std::filesystem::path& file);

 private:
  struct Printed {
    Severity severity{};
    std::string withdrawal;  ///< What to say if it goes.
  };

  const std::vector<Suppression>& suppressions_;
  /// By rule and whole stack, which stay when the blame moves to another line.
  std::map<std::string, Printed> printed_;
};

}  // namespace bufscope
