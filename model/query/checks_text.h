#pragma once

#include <string>
#include <string_view>

#include "model/data/entities.h"

// How a run was checked, alike in reports and in the window.
namespace bufscope {

/// "calls only", "calls and contents", "calls, contents and accesses".
std::string checkLevelText(const Summary& summary);
/// "40%" of the bytes handed over were compared. Empty if none was handed over.
std::string coverageShareText(const Summary& summary);
/// The level and the coverage, as sentences.
std::string checksText(const Summary& summary);

/// "lost records, sampled contents". Empty if the rules judged all.
std::string unjudgedSubjects(const Summary& summary);
/// Its reason, and how often it came up.
std::string unjudgedText(const Unjudged& entry);
/// Those that no unjudged entry repeats.
std::vector<std::string> otherRemarks(const Summary& summary);

inline constexpr std::string_view kEmulationRemark =
    "This run emulated a non-coherent driver. Its copies, its timing and any wrong results are "
    "not those of the real driver.";

}  // namespace bufscope
