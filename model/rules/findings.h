#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <unordered_set>

#include "model/data/finding.h"
#include "model/rules/grouping.h"
#include "model/rules/rule_kind.h"
#include "model/track/observation.h"
#include "model/track/stack_catalog.h"

namespace bufscope {

/// Gathers the occurrences of each rule by path, and folds those into a finding for each mistake.
class Findings {
 public:
  using OnOccurrence = std::function<void(const Finding&, const Occurrence&)>;
  Findings(StackCatalog& stacks, OnOccurrence onOccurrence)
      : stacks_(stacks), onOccurrence_(std::move(onOccurrence)) {}

  void registerRule(const RuleKind& rule, const GroupingHints& hints) { hints_[&rule] = &hints; }

  void add(const RuleKind& rule, const Occurrence& occurrence,
           const std::function<Explanation()>& explain);
  /// For a mistake that the rest of the run may yet clear. It is listed, in the words of the rule's
  /// GroupingHints, but gets no marks until add() confirms it.
  void addProvisional(const RuleKind& rule, const Occurrence& occurrence);
  /// Takes back what is only supposed on that stack's path.
  void withdraw(const RuleKind& rule, StackId stack);

  /// Puts a consequence on the finding that blames `blamed`, in place of a finding of its own.
  /// Each role is kept once.
  void attach(CallId blamed, const Explanation::Cause& consequence);
  /// Whether a rule other than `asking` has an error or a warning on this recent call.
  bool isBlamed(CallId call, const RuleKind& asking) const;

  /// Counts the call as blamed by `rule`, whose finding is elsewhere or is still to come.
  void suspect(const RuleKind& rule, CallId call);

  /// Has `attempt` run now and then again, in order for each path, until it gives true.
  using Attempt = std::function<bool(const EvidenceWait&)>;
  void postpone(const RuleKind& rule, const Moment& at, Attempt attempt);
  /// After each frame of the stream, and at its end.
  void reconsider(const EvidenceWait& waited);
  /// For when records are lost: what would have cleared a suspect may be among them.
  void dropPostponed() { postponed_.clear(); }
  /// Has the finding on this path say what `message` gives at the end of the stream.
  void rewordAtEnd(const RuleKind& rule, const Moment& at, std::function<std::string()> message);

  /// Whether an error on this recent call is about the object already, and not about its contents.
  bool isBlamedOn(CallId call, const Memory& memory) const;
  bool hasFinding(const RuleKind& rule, const Moment& at) const;
  /// Whether a finding of that rule lists the buffer.
  bool concerns(std::string_view rule, BufferId buffer) const;

  /// What the rules have left unjudged.
  UnjudgedTally& unjudged() { return unjudged_; }

  const StackCatalog& stacks() const { return stacks_; }
  StackCatalog& stacks() { return stacks_; }
  /// One rule at one line of an OpenCL call.
  using Line = std::pair<std::uint32_t, const RuleKind*>;
  /// All findings of each line whose findings may have changed since the last time.
  std::map<Line, std::vector<GroupedFinding>> takeChanged();

 private:
  static constexpr std::size_t kRememberedCalls = 4096;
  static constexpr std::size_t kMaxConsequences = 8;
  /// On one path. Further ones share the fate of the last, and are counted but not marked.
  static constexpr std::size_t kMaxPostponed = 4096;

  using Site = std::pair<const RuleKind*, std::uint32_t>;  ///< With the id of a path.
  struct Postponed {
    Attempt attempt;
    std::uint64_t repeats = 0;
  };

  struct Entry : PathFinding {
    Line line;
    std::unordered_set<BufferId> buffers;
    std::set<Site> consequences;
    bool isSupposed = false;
    std::optional<std::size_t> blamedDepth;
  };

  Site siteOf(const RuleKind& rule, StackId stack) const {
    return {&rule, stacks_.pathOf(stack).id};
  }
  Line lineOf(const RuleKind& rule, StackId stack) const {
    return {stacks_.pathOf(stack).at(0).call->line, &rule};
  }
  /// Null unless it has a confirmed occurrence.
  Entry* entryAt(Site site) const;
  Entry& open(const RuleKind& rule, const Occurrence& occurrence);
  void addBuffers(Entry& entry, const Occurrence& occurrence);
  void moveLinesToBlame(std::uint32_t line);
  void addConsequence(Entry& entry, const RuleKind& rule, const Occurrence& occurrence);
  /// False if this finding had that call already.
  bool blame(Entry& entry, const Occurrence& occurrence);

  StackCatalog& stacks_;
  OnOccurrence onOccurrence_;
  std::deque<Entry> entries_;
  std::map<Site, Entry*> bySite_;
  std::map<Line, std::vector<Entry*>> byLine_;
  std::map<const RuleKind*, const GroupingHints*> hints_;
  std::map<StackId, Entry*> byCause_;
  std::map<Site, Entry*> notesBySite_;  ///< With StackCatalog::siteOf().
  std::map<CallId, Entry*> blamed_;
  std::map<CallId, const RuleKind*> suspected_;
  std::map<Site, std::deque<Postponed>> postponed_;
  std::map<Site, std::function<std::string()>> rewordings_;
  UnjudgedTally unjudged_;
  Time now_ = 0;
  std::set<Line> changed_;
  std::size_t groupedVersion_ = 0;
};

}  // namespace bufscope
