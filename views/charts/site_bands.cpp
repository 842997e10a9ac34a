#include "views/charts/site_bands.h"

#include <algorithm>

#include "views/shared/text.h"

namespace bufscope {

std::vector<SiteBand> bandsOf(const Overview& overview, std::span<const MemorySite> sites,
                              Time width) {
  std::unordered_map<StackId, std::size_t> siteOfStack;
  for (std::size_t site = 0; site < sites.size(); ++site)
    for (const StackId stack : sites[site].stacks) siteOfStack[stack] = site;
  std::unordered_map<ProcessId, Time> ends;
  for (const ProcessInfo& process : overview.processes) ends[process.id] = process.ended;

  std::vector<std::vector<std::pair<Time, std::int64_t>>> changes(sites.size());
  for (const BufferInfo& buffer : overview.buffers) {
    const auto site = siteOfStack.find(buffer.createdAt);
    if (site == siteOfStack.end() || buffer.adopted || buffer.parent != BufferId{}) continue;
    const auto bytes = static_cast<std::int64_t>(std::min<std::uint64_t>(buffer.bytes, 1ULL << 40));
    changes[site->second].emplace_back(buffer.created, bytes);
    changes[site->second].emplace_back(std::min(buffer.released, ends[buffer.process]), -bytes);
  }

  std::vector<SiteBand> bands;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    SiteBand& band = bands.emplace_back(SiteBand{toQt(sites[site].name)});
    std::ranges::sort(changes[site]);
    auto change = changes[site].begin();
    std::int64_t held = 0;
    for (Time start = 0; start <= overview.summary.duration; start += width) {
      std::int64_t most = held;
      for (; change != changes[site].end() && change->first < start + width; ++change)
        most = std::max(most, held += change->second);
      // --max-size has dropped the buffers that came and went before that.
      band.bytes.push_back(start < overview.summary.detailFrom ? 0 : most);
    }
  }
  return bands;
}

}  // namespace bufscope
