#pragma once

#include <cstdint>

#include "capture/agent/range.h"

// Fingerprints an imported dma-buf, through the program's own mapping, while nothing that is known
// to share it may write it. Each is known by its inode, and 0 is none. All need the memory lock.
namespace bufscope::agent {

struct Command;
struct Storage;
struct Use;

/// This process allocated it. One that came from elsewhere has writers that cannot be seen.
void noteDmaBufMade(std::uint64_t inode);
/// For an import whose consistency with the CPU is the program's job.
void watchDmaBuf(Storage& storage, std::uint64_t inode);
/// For good: something may write it, or maintain its caches, unseen.
void stopWatchingDmaBuf(std::uint64_t inode);
void stopWatchingDmaBufs();
void stopWatchingDmaBufsAt(Range addresses);
/// The mappings that `addresses` meets are going.
void forgetDmaBufsAt(Range addresses);
/// These need no lock.
bool isAnyDmaBufWatched();
bool mayWatchAnyDmaBuf();

void beginCpuAccess(std::uint64_t inode, bool writes);
void endCpuAccess(std::uint64_t inode, bool writes);
void noteDeviceWrites(std::uint64_t inode);
/// Takes the fingerprint, if that has become possible.
void settleDmaBuf(std::uint64_t inode);

void beginDmaBufUse(const Command& command, const Use& use);
void endDmaBufUse(const Use& use);

}  // namespace bufscope::agent
