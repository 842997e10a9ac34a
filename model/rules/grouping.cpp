#include "model/rules/grouping.h"

#include <algorithm>
#include <map>

#include "model/rules/blame.h"

namespace bufscope {
namespace {

using Parts = std::vector<const PathFinding*>;

/// Keeps the order of the first of each.
template <typename KeyOf>
std::vector<Parts> partitioned(std::span<const PathFinding* const> parts, KeyOf keyOf) {
  std::vector<Parts> groups;
  std::map<const PathNode*, std::size_t> indices;
  for (const PathFinding* part : parts) {
    const auto [index, isNew] = indices.try_emplace(keyOf(*part), groups.size());
    if (isNew) groups.emplace_back();
    groups[index->second].push_back(part);
  }
  return groups;
}

class Grouping {
 public:
  Grouping(std::span<const PathFinding* const> parts, const GroupingHints& hints,
           const std::function<bool(const PathNode&)>& isUndecided, StackCatalog& stacks)
      : parts_(parts),
        hints_(hints),
        stacks_(stacks),
        blame_(wrongPaths(),
               [&](const PathNode& path) { return ranCorrectly(path) && !isUndecided(path); }) {}

  std::vector<GroupedFinding> run() const {
    const PathNode* line = nullptr;  // Two calls on the line of the OpenCL call count as one.
    const auto mistakeOf = [&](const PathFinding& part) {
      const PathNode& node =
          blame_.nodeFor(*(part.sameMistakeAs != nullptr ? *part.sameMistakeAs : part).path);
      if (node.depth == 0 && line == nullptr) line = &node;
      return node.depth == 0 ? line : &node;
    };
    std::vector<GroupedFinding> findings;
    for (Parts& group : partitioned(parts_, mistakeOf)) {
      const PathNode& blamed = blame_.nodeFor(*worstOf(group).path);
      const PathNode* shared = group.front()->path;
      for (const PathFinding* part : group)
        if (shared != nullptr) shared = lastShared(*shared, *part->path);
      const std::size_t depth = shared != nullptr ? depthFor(group, blamed, *shared) : blamed.depth;
      Finding finding = merged(group, depth);
      if (shared != nullptr && shared->depth >= depth) addCallers(finding, group, *shared);
      findings.push_back({std::move(finding), std::move(group), depth});
    }
    return findings;
  }

 private:
  std::set<const PathNode*> wrongPaths() const {
    std::set<const PathNode*> paths;
    for (const PathFinding* part : parts_) paths.insert(part->path);
    return paths;
  }

  /// A helper that leaves things wrong for its next call looks right only in its first.
  bool leftCause(const PathNode& path, const PathFinding& part) const {
    const PathNode* shared = lastShared(path, *part.path);
    return shared != nullptr && std::ranges::any_of(part.causes, [&](StackId stack) {
             const PathNode& cause = stacks_.pathOf(stack);
             return sharedCallers(path, cause) >= path.depth - shared->depth &&
                    liesWithin(cause, *shared);
           });
  }

  bool ranCorrectly(const PathNode& path) const {
    // Only the first mistakes can follow a call that looked right.
    constexpr std::size_t kFirst = 4;
    const auto first = parts_.first(std::min(parts_.size(), kFirst));
    const auto ranWell = [&](StackId stack) {
      return hints_.ranCorrectly(stack) && std::ranges::any_of(first, [&](const PathFinding* part) {
               return stacks_.hasCalled(stack, part->api);
             });
    };
    return std::ranges::any_of(path.stacks, ranWell) &&
           std::ranges::none_of(first, [&](auto* part) { return leftCause(path, *part); });
  }

  static const PathFinding& worstOf(const Parts& group) {
    return **std::ranges::max_element(
        group, {}, [](const PathFinding* part) { return part->finding.severity; });
  }

  std::size_t depthFor(const Parts& group, const PathNode& blamed, const PathNode& shared) const {
    if (!hints_.blamesOwner()) return blamed.depth;
    const std::size_t owner = stacks_.ownerDepthOf(group.front()->finding.stack);
    return std::max(blamed.depth, std::min(owner, shared.depth));
  }

  /// No further out than where its path parts from the finding's, or both would show one line.
  StackId pinnedStep(StackId step, StackId own, std::size_t ownDepth) const {
    const PathNode& path = stacks_.pathOf(step);
    const PathNode& ownPath = stacks_.pathOf(own);
    if (&path == &ownPath) return stacks_.pinned(step, ownDepth);
    return stacks_.pinned(
        step, std::min(stacks_.nodeOf(step).depth, path.depth - sharedCallers(path, ownPath)));
  }

  Finding merged(const Parts& group, std::size_t depth) const {
    const PathFinding& worst = worstOf(group);
    Finding finding = worst.finding;
    finding.id = group.front()->finding.id;
    std::vector<StackId> stacks;
    std::unordered_set<BufferId> listed;
    if (group.size() > 1) listed.insert(finding.buffers.begin(), finding.buffers.end());
    for (const PathFinding* part : group) {
      stacks.insert(stacks.end(), part->path->stacks.begin(), part->path->stacks.end());
      if (part == &worst) continue;
      finding.count += part->finding.count;
      for (const BufferId buffer : part->finding.buffers)
        if (finding.buffers.size() < Finding::kMaxBuffers && listed.insert(buffer).second)
          finding.buffers.push_back(buffer);
    }
    if (auto account = hints_.accountOf(stacks)) {
      finding.count = account->count;
      finding.evidence = account->evidence;
      describe(finding, std::move(account->text));
    }
    depth = std::min(depth, worst.path->depth);
    for (Step& step : finding.related) step.stack = pinnedStep(step.stack, finding.stack, depth);
    finding.stack = stacks_.pinned(finding.stack, depth);
    return finding;
  }

  /// Whether all that makes up the mistake lies in `helper`, whoever calls that.
  bool isHelpersOwn(const PathFinding& part, const PathNode& helper) const {
    if (hints_.blamesOwner()) return stacks_.ownerDepthOf(part.finding.stack) <= helper.depth;
    if (part.sameMistakeAs != nullptr) return true;
    const std::vector<StackId>& involved = part.causes.empty() ? part.creations : part.causes;
    return !involved.empty() && std::ranges::all_of(involved, [&](StackId stack) {
      return liesWithin(stacks_.pathOf(stack), helper) || &stacks_.pathOf(stack) == part.path;
    });
  }

  void addCallers(Finding& finding, const Parts& group, const PathNode& helper) const {
    if (group.size() == 1) return;
    const std::size_t depth = helper.depth + 1;
    for (const Parts& ofCaller :
         partitioned(group, [depth](const PathFinding& part) { return &part.path->at(depth); }))
      finding.callers.push_back(merged(ofCaller, depth));
    const auto isOwn = [&](const PathFinding* part) { return isHelpersOwn(*part, helper); };
    finding.callersDiffer = !std::all_of(group.begin() + 1, group.end(), isOwn);
  }

  std::span<const PathFinding* const> parts_;
  const GroupingHints& hints_;
  StackCatalog& stacks_;
  Blame blame_;
};

}  // namespace

std::vector<GroupedFinding> groupByMistake(std::span<const PathFinding* const> parts,
                                           const GroupingHints& hints,
                                           const std::function<bool(const PathNode&)>& isUndecided,
                                           StackCatalog& stacks) {
  return Grouping(parts, hints, isUndecided, stacks).run();
}

void describe(Finding& finding, Explanation explanation) {
  finding.title = std::move(explanation.title);
  finding.message = std::move(explanation.message);
  finding.fix = std::move(explanation.fix);
  finding.related.clear();
  for (const Explanation::Cause& cause : explanation.related)
    if (cause.at.call != CallId{} && cause.at.call != finding.call)
      finding.related.push_back(cause.step());
  std::ranges::stable_sort(finding.related, {}, &Step::time);
}

}  // namespace bufscope
