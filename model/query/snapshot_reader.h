#pragma once

#include "model/kernels/snapshot_info.h"
#include "model/query/kernel_reader.h"

namespace bufscope {

/// Reads the launches that were kept with their contents. See Session::snapshots().
class SnapshotReader {
 public:
  SnapshotReader(Database& database, KernelReader kernels)
      : database_(database), kernels_(std::move(kernels)) {}

  bool isEmpty();
  /// In an order in which they can have run.
  std::vector<SnapshotEntry> all();
  /// Also those with no kept launch, in the order of their first launches.
  std::map<std::uint32_t, SnapshotSite> sites();
  bool has(CallId call);
  std::optional<SnapshotInfo> find(CallId call);
  /// For one that all() has listed. Throws Error if it is not there.
  SnapshotInfo at(CallId call);
  /// Of the distinct chunks, as they are stored.
  std::uint64_t storedBytes();

  /// Throws Error if it is missing or damaged.
  std::string chunk(std::string_view hash);
  /// What the launch's program was built from. Empty if that was not kept.
  std::string buildInputOf(const SnapshotInfo& snapshot);

 private:
  /// Empty unless it has all chunks of that many bytes.
  std::string ifWhole(std::string hashes, std::uint64_t chunks);

  Database& database_;
  KernelReader kernels_;
};

}  // namespace bufscope
