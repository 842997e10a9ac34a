#include "model/rules/recent_uses.h"

#include <algorithm>
#include <span>
#include <utility>

namespace bufscope {
namespace {

/// For one storage. Further uses go into a group with no order.
constexpr std::size_t kMaxChains = 16;
constexpr std::size_t kMostSpare = 1024;
constexpr std::int64_t kLooksPerSearch = 512;

constexpr std::size_t entriesPerExtent(std::size_t level) { return std::size_t{16} << 4 * level; }

}  // namespace

void RecentUses::Extent::add(const Use& use) {
  for (std::size_t kind = 0; kind < (use.writes() ? 2 : 1); ++kind) {
    begins[kind] = std::min(begins[kind], use.region.offset);
    ends[kind] = std::max({ends[kind], use.region.end(), use.region.offset + 1});
  }
}

bool RecentUses::Extent::has(const Wanted& wanted) const {
  return begins[wanted.writersOnly] < wanted.end && wanted.begin < ends[wanted.writersOnly];
}

void RecentUses::Group::push(Entry entry) {
  entries.push_back(std::move(entry));
  for (std::size_t level = 0; level < extents.size(); ++level) {
    const std::size_t count = entriesPerExtent(level);
    if (entries.size() % count != 0) return;
    Extent& extent = extents[level].emplace_back();
    for (const Entry& each : std::span(entries).last(count))
      if (each.command) extent.add(*each.use);
  }
}

void RecentUses::Group::dropComplete() {
  for (; first < entries.size() && entries[first].command->isComplete(); ++first)
    entries[first].command = nullptr;
  if (entries.size() < sweepAt) return;
  extents = {};
  first = 0;
  for (Entry& entry : std::exchange(entries, {}))
    if (entry.command && !entry.command->isComplete()) push(std::move(entry));
  sweepAt = 2 * entries.size() + 64;
}

std::size_t RecentUses::Group::skippable(std::size_t end, const Wanted& wanted) const {
  for (std::size_t level = extents.size(); level-- > 0;) {
    const std::size_t count = entriesPerExtent(level);
    if (end % count == 0 && !extents[level][end / count - 1].has(wanted)) return count;
  }
  return 0;
}

void RecentUses::add(const CommandPtr& command, const Use& use) {
  if (command->isComplete()) return;
  Groups& groups = byRoot_[&use.memory->root()];
  auto group = std::ranges::find_if(groups, [&](const auto& each) {
    const CommandPtr& last = each->entries.back().command;
    return each->isChain && (last == command || surelyPrecedes(*last, *command));
  });
  if (group == groups.end()) {
    const bool isChain =
        std::cmp_less(std::ranges::count(groups, true, &Group::isChain), kMaxChains);
    if (!isChain) group = std::ranges::find(groups, false, &Group::isChain);
    if (group == groups.end()) {
      if (spare_.empty()) spare_.push_back(std::make_unique<Group>());
      group = groups.insert(group, std::move(spare_.back()));
      spare_.pop_back();
      (*group)->isChain = isChain;
    }
  }
  (*group)->push({command, &use});
}

void RecentUses::forget(const Command& completed) {
  for (const Use& use : completed.uses) {
    const auto found = byRoot_.find(&use.memory->root());
    if (found == byRoot_.end()) continue;
    Groups& groups = found->second;
    for (auto group = groups.begin(); group != groups.end();) {
      (*group)->dropComplete();
      if ((*group)->first < (*group)->entries.size()) {
        ++group;
        continue;
      }
      if (spare_.size() < kMostSpare && (*group)->entries.capacity() <= entriesPerExtent(0)) {
        (*group)->entries.clear();
        (*group)->extents[0].clear();
        (*group)->first = 0;
        spare_.push_back(std::move(*group));
      }
      group = groups.erase(group);
    }
    if (groups.empty()) byRoot_.erase(found);
  }
}

void RecentUses::findUnordered(const Command& command, const Memory& memory, Wanted wanted,
                               const std::function<bool(const Entry&)>& visit) {
  const auto found = byRoot_.find(&memory.root());
  if (found == byRoot_.end()) return;
  credit_ += kLooksPerSearch;
  for (const auto& each : found->second) {
    const Group& group = *each;
    for (std::size_t end = group.entries.size(); end > group.first;) {
      const Entry& entry = group.entries[end - 1];
      const Command& other = *entry.command;
      if (group.isChain && &other != &command && surelyPrecedes(other, command)) break;
      if (credit_ <= 0) return unjudged_.add(Omission::ManyUnordered);
      --credit_;
      const std::size_t skipped = group.skippable(end, wanted);
      end -= std::clamp<std::size_t>(skipped, 1, end);
      Extent own;
      own.add(*entry.use);
      if (skipped > 0 || &other == &command || !own.has(wanted) || areOrdered(other, command))
        continue;
      // Rectangles are compared row by row.
      credit_ -= static_cast<std::int64_t>(
          std::min<std::uint64_t>(entry.use->region.rows * entry.use->region.slices, 1 << 20) / 8);
      if (visit(entry)) return;
    }
  }
}

}  // namespace bufscope
