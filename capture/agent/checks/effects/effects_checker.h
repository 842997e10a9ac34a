#pragma once

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// The host memory of a shadowed storage never shows what a kernel does. So this reads some
/// arguments from the device, before and after the launch, on the program's own queue.
class EffectsChecker : public Checker {
 public:
  /// With `readsEveryLaunch` it also reads each array and read-only argument after the first few.
  explicit EffectsChecker(bool readsEveryLaunch) : readsEveryLaunch_(readsEveryLaunch) {}

  void beforeEnqueue(Enqueue& enqueue) override;
  void beforeForward(Enqueue& enqueue) override;
  void afterForward(Enqueue& enqueue) override;
  void afterEnqueue(Enqueue& enqueue) override;
  void onComplete(Command& command, bool forSure) override;

 private:
  bool readsEveryLaunch_;
};

}  // namespace bufscope::agent
