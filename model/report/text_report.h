#pragma once

#include "model/report/report.h"

// The parts of a text report that a comparison of two sessions shares.
namespace bufscope {

/// Each in full.
std::string findingsText(const Report& report, const std::vector<Finding>& findings, bool colour);
/// "src/camera.c:88", as printable text.
std::string reportedPlace(const Report& report, StackId stack);
/// A finding's first line.
std::string headlineText(const Report& report, const Finding& finding, bool colour);
std::string unusedSuppressionsText(const Report& report);
std::string unjudgedLines(const Summary& summary);
/// " Unjudged: sampled contents.", for a last line, or nothing.
std::string unjudgedClosing(const Summary& summary);

/// "camera exited with 0 after 1.20 s: 900 calls, 4 buffers, nothing lost."
std::string outcomeText(const Report& report);
/// "1 error, 0 warnings, 2 notes.", and what was suppressed or not checked.
std::string totalsText(const Report& report);
/// "; 2 suppressed", or nothing.
std::string suppressedText(const Report& report);

}  // namespace bufscope
