#pragma once

#include <unordered_map>
#include <vector>

#include "model/rules/rule.h"

namespace bufscope {

/// How many from one call stack make a leak.
inline constexpr std::size_t kPile = 10;

/// Tells objects that pile up from those that a program keeps on purpose.
class PileUp {
 public:
  /// For Observer::onEnqueue, Observer::onCreate and Observer::onRelease.
  void launched() { ++launches_; }
  void created(const Object& object);
  void released(const Object& object);

  /// Objects that an ended process still holds, by call site, each list in order of creation.
  struct Leftovers {
    std::vector<std::vector<const Object*>> piles;
    std::vector<std::vector<const Object*>> kept;
  };
  Leftovers sort(const Process& process, ObjectType type, const StackCatalog& stacks) const;

 private:
  bool pilesUp(const std::vector<const Object*>& unreleased, const Process& process) const;

  struct History {
    std::uint64_t launchesAtFirst = 0;
    bool spansLaunches = false;     ///< Its objects were not all made in one burst.
    std::uint64_t longestLife = 0;  ///< From a creation to its release, counted in calls.
  };
  std::unordered_map<StackId, History> histories_;
  std::uint64_t launches_ = 0;
};

/// What the rules on leaks share: each hears of the piles of some types when a process ends.
class LeakRule : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->action() == wire::Action::Launch) pileUp_.launched();
  }
  void onOffload(const Offload&) override { pileUp_.launched(); }
  void onCreate(Object& object) override { pileUp_.created(object); }
  void onRelease(Object& object, const Moment&) override { pileUp_.released(object); }

 protected:
  using Pile = std::vector<const Object*>;

  PileUp::Leftovers leftovers(const Process& process, ObjectType type) const {
    return pileUp_.sort(process, type, findings().stacks());
  }
  /// One occurrence for each object, at its creation.
  void reportPile(const Process& process, const Pile& pile, Explanation explanation);
  /// "are never released", or what can be said of a process that did not run to its end.
  static std::string_view neverReleased(const Process& process);

 private:
  PileUp pileUp_;
};

/// The memory objects that a leaked object is, or keeps alive on some drivers.
std::vector<const Memory*> memoriesOf(const Object& object);

}  // namespace bufscope
