#pragma once

#include <optional>
#include <set>
#include <span>
#include <unordered_set>
#include <vector>

#include "model/rules/occurrence.h"
#include "model/track/stack_catalog.h"

namespace bufscope {

/// What one rule has found on one path. Marks on the timeline have its id.
struct PathFinding {
  Finding finding;
  const PathNode* path = nullptr;
  wire::Api api{};
  /// The calls that it involves besides its own, those that only create something aside.
  std::vector<StackId> causes;
  std::vector<StackId> creations;
  const PathFinding* sameMistakeAs = nullptr;
};

/// What a rule may know better about its own findings.
class GroupingHints {
 public:
  virtual ~GroupingHints() = default;

  /// For a stack with no occurrence. False if it only had no chance to show the mistake.
  virtual bool ranCorrectly(StackId) const { return true; }
  /// Whether the mistake is that of whoever is handed the object that the call makes.
  virtual bool blamesOwner() const { return false; }

  struct Account {
    Explanation text;
    std::uint64_t count = 0;
    Evidence evidence{};
  };
  /// For words that have to count over all paths of a finding.
  virtual std::optional<Account> accountOf(std::span<const StackId>) const { return std::nullopt; }
};

struct GroupedFinding {
  Finding finding;
  std::vector<const PathFinding*> parts;
  std::size_t depth = 0;  ///< Of the line that it blames.
};

/// Folds what one rule has found at one line of an OpenCL call into a finding for each mistake.
/// `parts` are in order of id. `isUndecided` tells the paths whose evidence is still to come.
std::vector<GroupedFinding> groupByMistake(std::span<const PathFinding* const> parts,
                                           const GroupingHints& hints,
                                           const std::function<bool(const PathNode&)>& isUndecided,
                                           StackCatalog& stacks);

/// Takes the words and the related calls from `explanation`.
void describe(Finding& finding, Explanation explanation);

}  // namespace bufscope
