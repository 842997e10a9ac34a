#include "model/report/memory_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/wording.h"
#include "model/report/plain_text.h"

namespace bufscope {

std::string memorySection(const Report& report,
                          const std::function<std::string(StackId)>& placeOf) {
  constexpr std::size_t kMostSites = 5;
  const std::uint64_t peak = report.session.totals().peakBytes;
  if (peak == 0) return "";
  std::vector<MemorySite> sites = report.session.memorySites();
  std::erase_if(sites, [](const MemorySite& site) { return site.bytesAtPeak == 0; });
  std::ranges::stable_sort(sites, std::greater(), &MemorySite::bytesAtPeak);

  std::string text =
      fmt::format("Buffers held {} at their peak{}\n", bytesText(peak), sites.empty() ? '.' : ':');
  std::uint64_t others = 0;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const MemorySite& site = sites[i];
    if (i >= kMostSites)
      others += site.bytesAtPeak;
    else
      text += fmt::format(
          "{:>11}  {}: {}{}\n", bytesText(site.bytesAtPeak), placeOf(site.stack),
          printable(site.name),
          site.buffers > 1 ? fmt::format(" ({} created)", countText(site.buffers)) : "");
  }
  if (others > 0)
    text += fmt::format("{:>11}  {}\n", bytesText(others),
                        counted(sites.size() - kMostSites, "other line"));
  return text + '\n';
}

Json memoryAsJson(const Report& report, const std::function<Json(StackId)>& locationOf) {
  Json sites = Json::array();
  for (const MemorySite& site : report.session.memorySites())
    sites.push_back({{"location", locationOf(site.stack)},
                     {"name", site.name},
                     {"buffers", site.buffers},
                     {"peak_bytes", site.peakBytes},
                     {"bytes_at_peak", site.bytesAtPeak},
                     {"final_bytes", site.finalBytes}});
  return {{"sites", sites}};
}

}  // namespace bufscope
