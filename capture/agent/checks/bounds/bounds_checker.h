#pragma once

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Tells of a call that takes more host memory than its pointer leads to, before the driver has it.
class BoundsChecker : public Checker {
 public:
  void beforeCreate(Creation& creation) override;
  void onHostSideKnown(Enqueue& enqueue) override;
  void planEnqueue(Enqueue& enqueue) override;
};

}  // namespace bufscope::agent
