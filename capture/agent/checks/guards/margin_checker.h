#pragma once

#include <map>

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Tells of the host straying from a mapped region that lies in pages of the agent's own. The rest
/// of those pages is poisoned and compared at the unmap, and with `guards` their margins are
/// guarded.
class MarginChecker : public Checker {
 public:
  explicit MarginChecker(bool guards) : guards_(guards) {}

  void onMappedRegionOpened(Command& map) override;
  void beforeUnmap(Storage& storage, MappedRegion& mappedRegion) override;
  void onStorageGone(Storage& storage) override;
  void onTouch(const Touch& touch) override;

 private:
  struct Guarded {
    cl_mem storage = nullptr;
    std::weak_ptr<MappedRegion> mappedRegion;
  };

  void unguard(const MappedRegion& mappedRegion);

  bool guards_;
  std::map<std::uint64_t, Guarded> guarded_;  ///< By the owner of their guards.
};

}  // namespace bufscope::agent
