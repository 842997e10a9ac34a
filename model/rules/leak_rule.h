#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/rules/growth.h"
#include "model/rules/rule.h"

namespace bufscope {

/// One thing that the program holds: an object, or a map of a memory object.
struct Held {
  Moment made;
  const Object* object = nullptr;
};

/// What is known of those that one finding is about.
struct Pile {
  enum class State : std::uint8_t { Growing, Interrupted, CutOff, Exited };

  /// Whether nothing will release them any more.
  bool isFinal() const { return state >= State::CutOff; }
  /// "are never released", or what can be said of a process that did not run to its end.
  std::string fate(std::string_view released) const;

  State state{};
  LocalPtr<const Object> first;
  Moment begun;
  Time latest = 0;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::vector<LocalPtr<const Memory>> pinned;  ///< By events.
  std::set<std::string> kernels;               ///< Whose launches gave those events.
};

/// What the rules on leaks share. A pile that keeps growing is supposed to be a leak while the
/// program runs, and is one if the run is interrupted meanwhile. Whatever a process leaves behind
/// is judged when it ends.
class LeakRule : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override;
  void onOffload(const Offload&) override;
  void onTick(const Process& process, const Moment& now) override;
  void onInterrupt(const Process& process, const Moment& now) override;
  void onProcessEnd(const Process& process) override;

  bool ranCorrectly(StackId stack) const override;
  std::optional<Account> accountOf(std::span<const StackId> stacks) const override;

 protected:
  /// The buffer keeps the maps of one stack apart, and is none for objects.
  using Key = std::tuple<ProcessId, StackId, BufferId>;
  using Holdings = std::map<Key, std::vector<Held>>;

  struct Activity {
    std::uint64_t commands = 0;
    std::uint64_t launches = 0;
    std::uint64_t results = 0;  ///< Commands that bring data to the host.
  };
  struct History {
    Growth growth;
    Activity atLatest;
    /// A kernel ran, or a result was fetched, between two of them: they were not just set up.
    bool spansWork = false;
    std::uint64_t mostCommandsBetween = 0;
    std::uint64_t longestLife = 0;  ///< From a creation to its release, counted in calls.
    CallId reportedUpTo{};
    std::uint64_t heldWhenCounted = 0;
  };

  Key keyOf(const Moment& made, BufferId buffer = {}) const {
    return {made.process, findings().stacks().firstAlike(made.stack), buffer};
  }
  void noteMade(const Key& key, const Moment& made);
  void noteLetGo(const Key& key, const Moment& made, const Moment& release);
  const Activity& activity() const { return activity_; }
  const Moment& now() const { return now_; }

  /// Adds what the process holds to the lists that `holdings` has already.
  virtual void gather(const Process& process, Holdings& holdings) const = 0;
  /// For a list in order of creation, whose number keeps rising.
  virtual bool isGrowthALeak(const std::vector<Held>&, const History&) const { return true; }
  /// For such a list that an ended process has left.
  virtual bool isLeftoverALeak(const std::vector<Held>& held, const History& history,
                               const Process& process) const = 0;
  virtual Explanation explain(const Pile& pile) const = 0;
  /// Whether one that is still held, and none of whose like was released, is sure to be wanted.
  virtual bool isKeptOnPurpose(StackId) const { return false; }
  std::vector<StackId> leakingStacks() const;

 private:
  template <typename Condition>
  Holdings holdingsWhere(const Process& process, Condition condition) const;
  void addProvisional(const Key& key, const std::vector<Held>& held);
  void withdraw(const Key& key);
  void confirm(const Key& key, std::span<const Held> held, Pile::State state);

  std::map<Key, History> histories_;
  std::map<Key, Pile> supposed_;
  std::map<StackId, Pile> confirmed_;
  std::set<StackId> haveLetGo_;
  Activity activity_;
  Moment now_;
  bool hasEndedOrderly_ = false;
};

/// The memory objects that a leaked object is, or keeps alive on some drivers.
std::vector<const Memory*> memoriesOf(const Object& object);

}  // namespace bufscope
