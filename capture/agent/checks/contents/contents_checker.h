#pragma once

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Checksums host memory while only the host can change it, and tells of each change.
class ContentsChecker : public Checker {
 public:
  void onExit() override;
  void onBlindSpot(wire::Limit why) override;
  void onSettle(Storage& storage, bool early, bool forSure) override;
  void beforeLastRelease(Storage& storage, std::uint32_t stack) override;
  void beforeUnmap(Storage& storage, MappedRegion& mappedRegion) override;
  void beforeUse(const Command& command, const Use& use, Range disturbed) override;
  void beforeHostSide(Command& transfer) override;
  void afterEnqueue(Enqueue& enqueue) override;
  void onMappedRegionOpened(Command& map) override;
  void onComplete(Command& command, bool forSure) override;
  void onAbandoned(Command& command, bool running, wire::Limit why) override;
  void onEnded(Command& command) override;
  bool keepsInFlight(const Command& oldest, std::size_t count) override;
  void onHostSideLoosened(Command& transfer, bool counts) override;
  void onHostStore(const HostStore& store) override;
  void beforeAgentWrites(Range addresses) override;
  void onMappedRegionCleared(MappedRegion& mappedRegion) override;
};

}  // namespace bufscope::agent
