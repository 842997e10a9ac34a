#pragma once

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Guards the host memory that the program must not touch, and tells of each load and store there.
class GuardChecker : public Checker {
 public:
  GuardChecker();

  void onStorageChanged(Storage& storage) override;
  void onStorageGone(Storage& storage) override;
  void beforeUse(const Command& command, const Use& use, Range disturbed) override;
  void beforeEnqueue(Enqueue& enqueue) override;
  void afterEnqueue(Enqueue& enqueue) override;
  void onComplete(Command& command, bool forSure) override;
  void onAbandoned(Command& command, bool running, wire::Limit why) override;
  void onHostSideLoosened(Command& transfer, bool counts) override;
  void onKernelWrote(Storage& storage, Range addresses, std::uint64_t launch) override;
  void onReadback(Readback& readback) override;
};

}  // namespace bufscope::agent
