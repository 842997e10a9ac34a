#include "views/timeline/peers.h"

#include <algorithm>
#include <map>

#include "model/data/wording.h"

namespace bufscope {
namespace {

/// So many of a kind, or of one family, never fold.
constexpr std::size_t kMostUnfolded = 3;
constexpr std::size_t kMostFamilies = 16;
constexpr std::size_t kMostBusy = 2;

/// Takes the busiest out of a family, if they do a twentieth of what the busiest of all does.
std::vector<std::size_t> takeBusy(std::vector<std::size_t>& family,
                                  const std::vector<std::uint64_t>& counts) {
  const auto countOf = [&counts](std::size_t i) { return i < counts.size() ? counts[i] : 0; };
  const std::uint64_t least = counts.empty() ? 0 : std::ranges::max(counts) / 20;
  std::vector<std::size_t> busy;
  while (busy.size() < kMostBusy && !family.empty()) {
    const auto busiest = std::ranges::max_element(family, {}, countOf);
    if (countOf(*busiest) <= least) break;
    busy.push_back(*busiest);
    family.erase(busiest);
  }
  return busy;
}

}  // namespace

std::string familyOf(const Overview& overview, LaneKind kind, std::size_t index) {
  if (kind == LaneKind::Queue)
    return hasTellingName(overview.queues[index]) ? overview.queues[index].name : "";
  const std::string& name = overview.threads[index].name;
  const std::string family = name.substr(0, name.find_last_not_of("0123456789 -_:#") + 1);
  return family == "Thread" ? "" : family;
}

std::vector<std::vector<std::size_t>> rowsOfPeers(const Overview& overview, LaneKind kind) {
  const bool areThreads = kind == LaneKind::Thread;
  const std::size_t count = areThreads ? overview.threads.size() : overview.queues.size();
  std::map<std::string, std::vector<std::size_t>> families;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string name = familyOf(overview, kind, i);
    families[families.size() < kMostFamilies || families.contains(name) ? name : ""].push_back(i);
  }
  std::vector<std::vector<std::size_t>> rows;
  for (auto& [name, family] : families) {
    const bool folds = (name.empty() ? count : family.size()) > kMostUnfolded;
    for (const std::size_t i :
         folds ? takeBusy(family, areThreads ? overview.callsOfThreads : overview.commandsOfQueues)
               : std::exchange(family, {}))
      rows.push_back({i});
    if (!family.empty()) rows.push_back(std::move(family));
  }
  std::ranges::sort(rows, {},
                    [](const auto& row) { return std::pair(row.size() > 1, row.front()); });
  return rows;
}

}  // namespace bufscope
