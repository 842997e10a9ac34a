#include "views/timeline/arrangement.h"

#include <QHash>
#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "views/timeline/folds.h"
#include "views/timeline/lane_painter.h"
#include "views/timeline/peers.h"

namespace bufscope {
namespace {

/// So many buffers of one site and one name fold.
constexpr std::size_t kFewestNamesakes = 4;
/// So many of one site fold whatever their names. Fewer may be all that a helper function made.
constexpr std::size_t kFewestOfSite = 13;
/// An image of a sub-buffer is as deep as OpenCL goes, but a damaged file may say otherwise.
constexpr int kDeepestChild = 3;

using Indices = std::vector<std::size_t>;

/// Asks Overview::matches() once for a run of like buffers from one stack.
std::vector<bool> matchesOf(const Overview& overview, const QString& filter) {
  std::vector<bool> matches(overview.buffers.size(), true);
  if (filter.isEmpty()) return matches;
  const auto kernels = [&overview](const BufferInfo& buffer) {
    const auto found = overview.kernelsOfBuffer.find(buffer.id);
    return found == overview.kernelsOfBuffer.end() ? QStringList() : found->second;
  };
  std::unordered_map<StackId, std::size_t> lastOfStack;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const BufferInfo& buffer = overview.buffers[i];
    const std::size_t last =
        std::exchange(lastOfStack.try_emplace(buffer.createdAt, i).first->second, i);
    const BufferInfo& before = overview.buffers[last];
    const bool alike = !filter.startsWith('#') && last != i && before.name == buffer.name &&
                       kernels(before) == kernels(buffer);
    matches[i] = alike ? static_cast<bool>(matches[last]) : overview.matches(buffer, filter);
  }
  return matches;
}

class Arranger {
 public:
  Arranger(const Overview& overview, const LaneChoices& choices)
      : overview_(overview), choices_(choices), shown_(matchesOf(overview, choices.filter)) {}

  Arrangement run() {
    result_.matchingBuffers = std::count(shown_.begin(), shown_.end(), true);
    findFamilies();
    const std::vector<LaneId> threads = peerRows(LaneKind::Thread, LaneKind::ThreadFold);
    const std::vector<LaneId> queues = peerRows(LaneKind::Queue, LaneKind::QueueFold);
    const std::vector<LaneId> roots = rowsOf(roots_);
    for (const auto& [parent, children] : children_) {
      const LaneId id{LaneKind::Buffer, parent};
      nested_[id] = rowsOf(children);
      members_[id] = std::make_shared<const Indices>(children);
    }

    for (const LaneId id : choices_.pinned)
      if (!id.isFold() || members_.contains(id)) add(id, 0, !id.isFold() && choices_.buffersOpen);
    result_.pinnedLanes = result_.layout.lanes().size();
    addUnpinned(threads, 0, true);
    addUnpinned(queues, 0, true);
    addUnpinned(roots, 0, choices_.buffersOpen);
    if (roots.empty() && !overview_.threads.empty()) add({LaneKind::NoBuffers}, 0, true);
    if (overview_.hasEvents) addUnpinned({{LaneKind::LiveEvents}}, 0, true);
    return std::move(result_);
  }

 private:
  void findFamilies() {
    const std::size_t count = overview_.buffers.size();
    if (choices_.revealed && choices_.revealed->kind == LaneKind::Buffer &&
        choices_.revealed->index < count)
      shown_.at(choices_.revealed->index) = true;
    Indices parents(count, count);
    std::vector<int> depths(count);
    for (std::size_t i = 0; i < count; ++i) {
      const BufferId id = overview_.buffers[i].parent;
      const BufferInfo* parent = id == BufferId{} ? nullptr : overview_.buffer(id);
      const auto index = parent ? static_cast<std::size_t>(parent - overview_.buffers.data()) : i;
      if (index >= i || depths[index] >= kDeepestChild) continue;
      parents[i] = index;
      depths[i] = depths[index] + 1;
    }
    for (std::size_t i = count; i-- > 0;)
      if (shown_[i] && parents[i] != count) shown_[parents[i]] = true;

    const Indices& order = *choices_.order;
    for (std::size_t position = 0; position < count; ++position) {
      const std::size_t i = position < order.size() ? order[position] : position;
      (parents[i] == count ? roots_ : children_[parents[i]]).push_back(i);
    }
  }

  /// Stacks that differ only in their callers are one site.
  std::size_t siteOf(StackId stack) {
    const auto [known, isNew] = siteOfStack_.try_emplace(stack);
    if (!isNew) return known->second;
    const QString place = overview_.places.at(stack);
    if (!sites_.contains(place)) sites_.insert(place, static_cast<std::size_t>(sites_.size()));
    return known->second = sites_.value(place);
  }

  /// The lanes of some siblings. A fold stands where the first of its members would.
  std::vector<LaneId> rowsOf(const Indices& siblings) {
    std::unordered_map<std::size_t, std::size_t> countOfSite;
    for (const std::size_t i : siblings) ++countOfSite[siteOf(overview_.buffers[i].createdAt)];

    std::map<std::pair<std::size_t, std::string_view>, Indices> groups;
    std::vector<const Indices*> groupOf;
    groupOf.reserve(siblings.size());
    for (const std::size_t i : siblings) {
      const BufferInfo& buffer = overview_.buffers[i];
      const std::size_t site = siteOf(buffer.createdAt);
      const bool anyName = countOfSite[site] >= kFewestOfSite;
      Indices& group = groups[{site, anyName ? std::string_view() : buffer.name}];
      group.push_back(i);
      groupOf.push_back(&group);
    }

    std::vector<LaneId> rows;
    for (std::size_t position = 0; position < siblings.size(); ++position) {
      const std::size_t i = siblings[position];
      const Indices& group = *groupOf[position];
      if (group.size() < kFewestNamesakes) {
        if (shown_[i]) rows.push_back({LaneKind::Buffer, i});
      } else if (group.front() == i) {
        addFold(group, rows);
      }
    }
    return rows;
  }

  void addFold(const Indices& group, std::vector<LaneId>& rows) {
    Indices members = group;
    std::erase_if(members, [this](std::size_t i) { return !shown_[i]; });
    if (members.size() < kFewestNamesakes) {
      for (const std::size_t i : members) rows.push_back({LaneKind::Buffer, i});
      return;
    }
    rows.push_back({LaneKind::BufferFold, *std::min_element(group.begin(), group.end())});
    setMembers(rows.back(), LaneKind::Buffer, std::move(members));
  }

  void setMembers(LaneId fold, LaneKind kind, Indices members) {
    std::vector<LaneId>& nested = nested_[fold];
    nested.reserve(members.size());
    for (const std::size_t i : members) nested.push_back({kind, i});
    members_[fold] = std::make_shared<const Indices>(std::move(members));
  }

  std::vector<LaneId> peerRows(LaneKind kind, LaneKind fold) {
    std::vector<LaneId> rows;
    for (Indices& members : rowsOfPeers(overview_, kind)) {
      rows.push_back({members.size() > 1 ? fold : kind, members.front()});
      if (members.size() > 1) setMembers(rows.back(), kind, std::move(members));
    }
    return rows;
  }

  bool isPinned(LaneId id) const {
    return std::find(choices_.pinned.begin(), choices_.pinned.end(), id) != choices_.pinned.end();
  }

  void addUnpinned(const std::vector<LaneId>& rows, int depth, bool startOpen) {
    for (const LaneId id : rows)
      if (!isPinned(id)) add(id, depth, startOpen && !id.isFold());
  }

  void add(LaneId id, int depth, bool startsOpen) {
    Lane lane{.id = id, .depth = depth, .pinned = isPinned(id)};
    if (lane.opens()) {
      const auto chosen = choices_.open.find(id);
      lane.open = chosen == choices_.open.end() ? startsOpen : chosen->second;
    }
    lane.showsEvents = choices_.showingEvents.contains(id);
    if (const auto members = members_.find(id); members != members_.end())
      lane.members = members->second;
    if (id.kind == LaneKind::BufferFold) lane.index = std::make_shared<FoldIndex>();
    lane.height = painterFor(id.kind).height(overview_, lane);
    result_.layout.append(lane);
    if (!lane.members) return;
    if (lane.open)
      addUnpinned(nested_.at(id), depth + 1, !id.isFold() && choices_.buffersOpen);
    else
      hideUnder(id);
  }

  void hideUnder(LaneId holder) {
    const auto nested = nested_.find(holder);
    if (nested == nested_.end()) return;
    for (const LaneId id : nested->second) {
      if (isPinned(id)) continue;
      result_.layout.hide(id);
      hideUnder(id);
    }
  }

  const Overview& overview_;
  const LaneChoices& choices_;
  std::vector<bool> shown_;
  Indices roots_;
  std::map<std::size_t, Indices> children_;
  std::unordered_map<StackId, std::size_t> siteOfStack_;
  QHash<QString, std::size_t> sites_;
  std::map<LaneId, std::vector<LaneId>> nested_;
  std::map<LaneId, std::shared_ptr<const Indices>> members_;
  Arrangement result_;
};

}  // namespace

Arrangement arrangeLanes(const Overview& overview, LaneChoices& choices) {
  if (const auto wanted = std::exchange(choices.toSortBy, {}))
    choices.order = std::make_shared<const Indices>(sortedBuffers(overview, *wanted));
  Arrangement result = Arranger(overview, choices).run();
  const std::optional<LaneId> id = std::exchange(choices.toReveal, {});
  if (!id) return result;
  // So that it opens together with the fold that hides it.
  choices.open[*id] = true;
  if (!result.layout.holderOf(*id)) {
    choices.revealed = id;
    result = Arranger(overview, choices).run();
  }
  for (const Lane* lane = result.layout.holderOf(*id); lane != nullptr && !lane->open;
       lane = result.layout.holderOf(*id)) {
    choices.open[lane->id] = true;
    result = Arranger(overview, choices).run();
  }
  return result;
}

}  // namespace bufscope
