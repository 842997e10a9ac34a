#pragma once

#include "model/report/report.h"
#include "model/report/source_root.h"

namespace bufscope {

/// What an entry should name of a finding, to hold in a later build and in another checkout.
Subject lastingSubjectOf(const Report& report, const Finding& finding, const SourceRoot& root);

/// A suppression file that covers `findings` in later builds too, wherever their lines move.
std::string generateSuppressions(const Report& report, const std::vector<Finding>& findings,
                                 const SourceRoot& root);

}  // namespace bufscope
