#pragma once

#include <vector>

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Guards the frames that a camera owns, and tells of each load and store there.
class FrameGuardChecker : public Checker {
 public:
  void beforeCreate(Creation& creation) override;
  void onFrameQueued(std::uint64_t frame, Range addresses) override;
  void onFrameReturned(std::uint64_t frame) override;
  void onTouch(const Touch& touch) override;

 private:
  struct Guarded {
    std::uint64_t frame = 0;
    Range addresses;
    bool isTold = false;
  };
  std::vector<Guarded> guarded_;
};

}  // namespace bufscope::agent
