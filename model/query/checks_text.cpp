#include "model/query/checks_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/wording.h"

namespace bufscope {

std::string checkLevelText(const Summary& summary) {
  if (summary.check == "access") return "calls, contents and accesses";
  return summary.check == "contents" ? "calls and contents" : "calls only";
}

std::string coverageShareText(const Summary& summary) {
  if (summary.handedOverBytes == 0) return {};
  if (summary.fingerprintedBytes == 0) return "0%";
  if (summary.fingerprintedBytes >= summary.handedOverBytes) return "100%";
  // Rounded down, so that a part never reads as the whole.
  const auto percent = static_cast<int>(100 * static_cast<double>(summary.fingerprintedBytes) /
                                        static_cast<double>(summary.handedOverBytes));
  return percent == 0 ? "under 1%" : fmt::format("{}%", std::min(percent, 99));
}

std::string checksText(const Summary& summary) {
  std::string level = fmt::format("Checked {}.", checkLevelText(summary));
  if (summary.handedOverBytes == 0) return level;
  const bool sampled = summary.fingerprintedBytes < summary.handedOverBytes;
  return fmt::format("{} Fingerprints covered {} of the {} handed over{}.", level,
                     coverageShareText(summary), bytesText(summary.handedOverBytes),
                     sampled ? ", so they may miss a change or count too few" : "");
}

}  // namespace bufscope
