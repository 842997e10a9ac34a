#pragma once

#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/rules/evidence.h"
#include "model/rules/phrases.h"
#include "model/rules/rule_kind.h"
#include "model/track/observer.h"
#include "model/track/process.h"

namespace bufscope {

/// A rule overrides what it needs of Observer, and calls report().
class Rule : public Observer, public GroupingHints {
 public:
  Rule(const RuleKind& kind, Findings& findings) : kind_(kind), findings_(findings) {
    findings.registerRule(kind, *this);
  }

 protected:
  /// `explain` runs only for an occurrence whose words are kept.
  void report(const Occurrence& occurrence, const std::function<Explanation()>& explain) {
    findings_.add(kind_, occurrence, explain);
  }
  /// Whether another rule has a finding on this recent call, so that what follows is no news.
  bool isBlamed(const Moment& call) const { return findings_.isBlamed(call.call, kind_); }

  /// For a mistake at `at` that later evidence will prove or clear. See Findings::postpone().
  void postpone(const Moment& at, Findings::Attempt attempt) {
    findings_.postpone(kind_, at, std::move(attempt));
  }
  void suspect(const Moment& call) { findings_.suspect(kind_, call.call); }
  bool hasReported(const Moment& at) const { return findings_.hasFinding(kind_, at); }
  void rewordAtEnd(const Moment& at, std::function<std::string()> message) {
    findings_.rewordAtEnd(kind_, at, std::move(message));
  }
  /// Whether its host memory is another buffer's too, which explains any change in it.
  bool sharesHostMemory(const Memory& memory) const {
    return findings_.concerns("overlapping-host-memory", memory.root().info.id);
  }

  /// Puts a consequence on the finding of that call.
  void attach(const Moment& blamed, std::string role, const Moment& at) {
    findings_.attach(blamed.call, {std::move(role), at});
  }

  /// Counts something that a limit of the rule leaves unjudged.
  void omit(Omission why) const { findings_.unjudged().add(why); }

  const RuleKind& kind() const { return kind_; }
  Findings& findings() const { return findings_; }
  /// "camera.c:88".
  std::string place(const Moment& call) const { return findings_.stacks().place(call.stack); }
  std::uint32_t siteOf(const Moment& call) const { return findings_.stacks().siteOf(call.stack); }

 private:
  const RuleKind& kind_;
  Findings& findings_;
};

template <typename R>
std::unique_ptr<Rule> makeRule(const RuleKind& kind, Findings& findings, Observers& observers) {
  auto rule = std::make_unique<R>(kind, findings);
  observers.subscribe(*rule, Observers::Role::Rule);
  return rule;
}

}  // namespace bufscope
