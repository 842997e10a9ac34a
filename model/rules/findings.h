#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <unordered_set>

#include "model/data/finding.h"
#include "model/rules/rule_kind.h"
#include "model/track/observation.h"
#include "model/track/stack_catalog.h"

namespace bufscope {

/// One time that a mistake was made.
struct Occurrence {
  Severity severity{};
  Moment at;
  std::vector<const Memory*> buffers;
  Evidence evidence = Evidence::Observed;
  /// The call that left things wrong, such as a map that stays open. What it spoils at further
  /// lines is added to the first finding.
  StackId cause{};
  /// A host access that is certain only now, and so is drawn with the finding.
  const Observation* access = nullptr;
};

/// How long a rule has waited for evidence.
struct Patience {
  Time now = 0;
  bool over = false;  ///< The stream has ended.
};

struct Explanation {
  struct Cause {
    std::string role;
    Moment at;
  };
  std::string title;
  std::string message;
  std::string fix;
  std::vector<Cause> related;
};

/// Folds the occurrences of one rule at one call site into one finding.
class Findings {
 public:
  using OnOccurrence = std::function<void(const Finding&, const Occurrence&)>;
  Findings(const StackCatalog& stacks, OnOccurrence onOccurrence)
      : stacks_(stacks), onOccurrence_(std::move(onOccurrence)) {}

  void add(const RuleKind& rule, const Occurrence& occurrence,
           const std::function<Explanation()>& explain);
  /// Puts a consequence on the finding that blames `blamed`, in place of a finding of its own.
  /// Each role is kept once.
  void attach(CallId blamed, const Explanation::Cause& consequence);
  /// Whether a rule other than `asking` has an error or a warning on this recent call.
  bool isBlamed(CallId call, const RuleKind& asking) const;

  /// Counts the call as blamed by `rule`, whose finding is elsewhere or is still to come.
  void suspect(const RuleKind& rule, CallId call);

  /// Has `attempt` run now and then again, in order for each site, until it gives true.
  using Attempt = std::function<bool(const Patience&)>;
  void postpone(const RuleKind& rule, const Moment& at, Attempt attempt);
  /// After each frame of the stream, and at its end.
  void reconsider(const Patience& patience);
  /// For when records are lost: what would have cleared a suspect may be among them.
  void dropPostponed() { postponed_.clear(); }
  /// Has the finding at this site say what `message` gives at the end of the stream.
  void rewordAtEnd(const RuleKind& rule, const Moment& at, std::function<std::string()> message);

  /// Whether an error on this recent call is about the object already, and not about its contents.
  bool isBlamedOn(CallId call, const Memory& memory) const;
  bool hasFinding(const RuleKind& rule, const Moment& at) const;
  /// Whether a finding of that rule lists the buffer.
  bool concerns(std::string_view rule, BufferId buffer) const;

  const StackCatalog& stacks() const { return stacks_; }
  /// Those that are new or have changed since the last time.
  std::vector<const Finding*> takeChanged();

 private:
  static constexpr std::size_t kRememberedCalls = 4096;
  static constexpr std::size_t kMaxConsequences = 8;
  /// At one site. Further ones share the fate of the last, and are counted but not marked.
  static constexpr std::size_t kMaxPostponed = 4096;

  using Site = std::pair<const RuleKind*, std::uint32_t>;
  struct Postponed {
    Attempt attempt;
    std::uint64_t repeats = 0;
  };

  struct Entry {
    Finding finding;
    std::unordered_set<BufferId> buffers;
    std::set<Site> consequences;
  };

  Site siteOf(const RuleKind& rule, const Moment& at) const {
    return {&rule, stacks_.siteOf(at.stack)};
  }
  void addConsequence(Entry& entry, const RuleKind& rule, const Occurrence& occurrence);
  /// False if this finding had that call already.
  bool blame(Entry& entry, const Occurrence& occurrence);

  const StackCatalog& stacks_;
  OnOccurrence onOccurrence_;
  std::deque<Entry> entries_;
  std::map<Site, Entry*> bySite_;
  std::map<StackId, Entry*> byCause_;
  std::map<CallId, Entry*> blamed_;
  std::map<CallId, const RuleKind*> suspected_;
  std::map<Site, std::deque<Postponed>> postponed_;
  std::map<Site, std::function<std::string()>> rewordings_;
  Time now_ = 0;
  std::set<FindingId> changed_;
};

}  // namespace bufscope
