#include "model/rules/recent_uses.h"

#include <algorithm>

namespace bufscope {

void RecentUses::Lane::dropFirst() {
  entries[first++].command = nullptr;
  if (first < kMaxLooks && first < entries.size()) return;
  entries.erase(entries.begin(), entries.begin() + static_cast<std::ptrdiff_t>(first));
  first = 0;
}

void RecentUses::add(const CommandPtr& command, const Use& use) {
  if (command->isComplete()) return;
  std::vector<Lane>& lanes = byRoot_[&use.memory->root()];
  auto lane = std::ranges::find(lanes, command->queue.get(), &Lane::queue);
  if (lane == lanes.end()) lane = lanes.insert(lane, {command->queue.get()});
  lane->entries.reserve(8);
  lane->entries.push_back({command, &use});
  if (lane->entries.size() - lane->first > kMaxLooks) lane->dropFirst();
}

void RecentUses::forget(const Command& completed) {
  for (const Use& use : completed.uses) {
    const auto found = byRoot_.find(&use.memory->root());
    if (found == byRoot_.end()) continue;
    std::vector<Lane>& lanes = found->second;
    const auto lane = std::ranges::find(lanes, completed.queue.get(), &Lane::queue);
    if (lane == lanes.end()) continue;
    while (!lane->entries.empty() && lane->entries[lane->first].command->isComplete())
      lane->dropFirst();
    if (lane->entries.empty()) lanes.erase(lane);
    if (lanes.empty()) byRoot_.erase(found);
  }
}

}  // namespace bufscope
