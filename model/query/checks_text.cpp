#include "model/query/checks_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/wording.h"

namespace bufscope {

std::string checkLevelText(const Summary& summary) {
  if (summary.check == "access") return "calls, contents and accesses";
  if (summary.check == "kernels") return "calls, contents and kernels";
  return summary.check == "contents" ? "calls and contents" : "calls only";
}

std::string coverageShareText(const Summary& summary) {
  if (summary.handedOverBytes == 0) return {};
  if (summary.comparedBytes == 0) return "0%";
  if (summary.comparedBytes >= summary.handedOverBytes) return "100%";
  // Rounded down, so that a part never reads as the whole.
  const auto percent = static_cast<int>(100 * static_cast<double>(summary.comparedBytes) /
                                        static_cast<double>(summary.handedOverBytes));
  return percent == 0 ? "under 1%" : fmt::format("{}%", std::min(percent, 99));
}

std::string checksText(const Summary& summary) {
  std::string level = fmt::format("Checked {}.", checkLevelText(summary));
  if (summary.handedOverBytes == 0) return level;
  return fmt::format("{} Checksums covered {} of the {} passed between host and device.", level,
                     coverageShareText(summary), bytesText(summary.handedOverBytes));
}

std::string unjudgedSubjects(const Summary& summary) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> subjects;
  for (const Unjudged& each : summary.unjudged)
    if (std::ranges::count(subjects, each.subject) == 0) subjects.push_back(each.subject);
  if (subjects.size() > kMostNamed) {
    subjects[kMostNamed - 1] = countText(subjects.size() - kMostNamed + 1) + " more";
    subjects.resize(kMostNamed);
  }
  return listText(subjects);
}

std::string unjudgedText(const Unjudged& entry) {
  return entry.count > 1 ? fmt::format("{} ({})", entry.reason, counted(entry.count, "time"))
                         : entry.reason;
}

std::vector<std::string> otherRemarks(const Summary& summary) {
  std::vector<std::string> remarks = summary.remarks;
  std::erase_if(remarks, [&](const std::string& remark) {
    return std::ranges::count(summary.unjudged, remark, &Unjudged::reason) != 0;
  });
  return remarks;
}

}  // namespace bufscope
