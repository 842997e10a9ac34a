#pragma once

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Tells whether an upload sends what the last one to that place did, as far as the budget allows.
class UploadChecker : public Checker {
 public:
  void planEnqueue(Enqueue& enqueue) override;
};

}  // namespace bufscope::agent
