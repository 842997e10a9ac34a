#pragma once

#include "model/rules/leak_rule.h"

namespace bufscope {

/// For objects with a reference count.
class ObjectLeakRule : public LeakRule {
 public:
  using LeakRule::LeakRule;

  void onCreate(Object& object) override;
  void onRetain(Object& object, const Moment&) override;
  void onRelease(Object& object, const Moment& release) override;
  void onProcessEnd(const Process& process) override;
  bool blamesOwner() const override { return true; }

 protected:
  virtual bool judges(ObjectType type) const = 0;

  void gather(const Process& process, Holdings& holdings) const override;
  bool isGrowthALeak(const std::vector<Held>& held, const History& history) const override;
  bool isLeftoverALeak(const std::vector<Held>& held, const History& history,
                       const Process& process) const override;
  bool isKeptOnPurpose(StackId stack) const override;

 private:
  /// The line that has the variable for what the stack makes.
  const PathNode* ownerOf(StackId stack) const;

  /// Of the process that is ending: how many events each such line has lost, by whatever path.
  std::map<const PathNode*, std::size_t> lostEvents_;
};

}  // namespace bufscope
