#pragma once

#include <string_view>

#include "capture/wire/snapshots.h"

// Puts snapshots into the ring, each distinct chunk once, up to --snapshot-limit.
namespace bufscope::agent {

struct SnapshotId {
  bool isTransient() const { return (flags & wire::kTransient) != 0; }

  std::uint64_t number = 0;
  std::uint8_t flags = 0;  ///< wire::SnapshotFlags.
};

void setSnapshotLimit(std::uint64_t bytes);
/// For good. The first reason is told.
void stopKeeping(wire::NotKept why);
bool hasStoppedKeeping();

// These wait while the ring is full.
void sendNotKept(wire::NotKept why, std::uint8_t flags);
void sendLaunch(SnapshotId snapshot, std::uint64_t build, std::string_view launch);
void sendContents(SnapshotId snapshot, wire::SnapshotPart part, std::uint32_t memory,
                  std::string_view bytes);

}  // namespace bufscope::agent
