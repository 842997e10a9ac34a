#pragma once

#include "model/report/report.h"
#include "model/report/source_root.h"

namespace bufscope {

struct SarifResult {
  const Report* report = nullptr;  ///< The one that the finding is from.
  const Finding* finding = nullptr;
  const Suppression* suppression = nullptr;
  std::string baselineState;  ///< Empty unless two sessions are compared.
};

/// A SARIF 2.1.0 log of the run in `report`. `warnings` say what limits the results.
std::string sarifLog(const Report& report, const std::vector<SarifResult>& results,
                     const std::vector<std::string>& warnings, const SourceRoot& root);

std::string sarifReport(const Report& report, const SourceRoot& root);

}  // namespace bufscope
