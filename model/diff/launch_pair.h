#pragma once

#include "model/diff/contents_diff.h"

namespace bufscope {

/// One kept launch of one run.
struct RunLaunch {
  Side resultOf(std::size_t memory) const;
  Side inputOf(std::size_t memory) const;

  Session& session;
  SnapshotInfo snapshot;
};

/// By the later run's storage: how far apart the floats lie that launches have left there, and that
/// have agreed.
using KnownErrors = std::map<std::uint64_t, double>;

/// The same memory in two launches.
struct MemoryPair {
  std::size_t before = 0;
  std::size_t after = 0;
  ValueType type;
  bool isComparable = true;  ///< Both have that type, and images one shape.
};

/// In the order of the later launch's arguments.
std::vector<MemoryPair> pairMemories(const SnapshotInfo& before, const SnapshotInfo& after);

/// False of two pointers to one place in the SVM of their launches.
bool isNoPointer(const SnapshotInfo& before, const SnapshotInfo& after, const ValueType& type,
                 const Difference& pair);

/// Adds a launch to the list, as the divergence too if it is the first that differs. The results of
/// each memory come from `sidesOf`. Says whether it became the divergence.
bool addResults(ContentsDiff& diff, const SnapshotInfo& before, const SnapshotInfo& after,
                const std::function<std::pair<Side, Side>(const MemoryPair&)>& sidesOf,
                KnownErrors& errors, const std::stop_token& stop);

}  // namespace bufscope
