#pragma once

#include <cstdint>

#include "capture/agent/memory/checker.h"

// Checksums an imported dma-buf, through the program's own mapping, while nothing that is known
// to share it may write it. Each is known by its inode, and 0 is none. All need the memory lock.
namespace bufscope::agent {

/// This process allocated it. One that came from elsewhere has writers that cannot be seen.
void noteDmaBufMade(std::uint64_t inode, bool isCached = true);
/// For an import whose consistency with the CPU is the program's job.
void watchDmaBuf(Storage& storage, std::uint64_t inode);
/// For good: something may write it, or maintain its caches, unseen.
void stopWatchingDmaBuf(std::uint64_t inode);
void stopWatchingDmaBufs();
/// The mappings that `addresses` meets are going.
void forgetDmaBufsAt(Range addresses);
/// Needs no lock.
bool mayWatchAnyDmaBuf();

void beginCpuAccess(std::uint64_t inode, bool writes);
void endCpuAccess(std::uint64_t inode, bool writes);
void noteDeviceWrites(std::uint64_t inode);
/// Takes the checksum, if that has become possible.
void settleDmaBuf(std::uint64_t inode);

class DmaBufChecker : public Checker {
 public:
  DmaBufChecker();

  void onSettle(Storage& storage, bool early, bool forSure) override;
  void onStorageTakenOver(Storage& storage) override;
  void beforeUse(const Command& command, const Use& use, Range disturbed) override;
  void beforeHostSide(Command& transfer) override;
  void onEnded(Command& command) override;
};

}  // namespace bufscope::agent
