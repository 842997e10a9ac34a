#pragma once

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/creation.h"

namespace bufscope::agent {

/// Makes any driver behave as one that shares no memory with the host, and copies as late as it
/// may.
class Emulation : public Checker {
 public:
  Emulation();

  void beforeCall(const Call* call) override;
  void onUnseenWait() override;
  void onForkedChild() override;
  void beforeCreate(Creation& creation) override;
  void onStorageCreated(Storage& storage, const MemoryRequest& request) override;
  void onDestroyed(const StoragePtr& storage, cl_mem memory) override;
  void planEnqueue(Enqueue& enqueue) override;
  void beforeForward(Enqueue& enqueue) override;
  void afterEnqueue(Enqueue& enqueue) override;
  void placeMappedRegion(Enqueue& map, MappedRegion& mappedRegion) override;
  void beforeReturn(Enqueue& enqueue) override;
  void onComplete(Command& command, bool forSure) override;
  void onAbandoned(Command& command, bool running, wire::Limit why) override;
  bool keepsInFlight(const Command& oldest, std::size_t count) override;
  void onHostSideFreed(Command& transfer) override;
  void onHostMemoryFreed(Range addresses) override;
  bool willWrite(Range addresses) override;
};

}  // namespace bufscope::agent
