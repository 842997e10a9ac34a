#pragma once

#include <map>
#include <vector>

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {

/// Notes the pointers to SVM and USM that the host stores where kernels can load them, and tells
/// which allocations a launch can reach by those.
class PointerChecker : public Checker {
 public:
  void onSharedAllocated(Range addresses) override;
  void onSharedFreed(std::uintptr_t start) override;
  void onStorageCreated(Storage& storage, const MemoryRequest& request) override;
  void onStorageGone(Storage& storage) override;
  void beforeUnmap(Storage& storage, MappedRegion& mappedRegion) override;
  void planEnqueue(Enqueue& enqueue) override;

 private:
  using Words = std::map<std::size_t, std::uintptr_t>;  ///< By their offset.

  struct Holder {
    Words pointers;
    Words leftovers;  ///< What was in the memory before the program had it.
  };

  /// The host has put bytes at those offsets. They can be read at `source`, unless that is 0.
  void noteStored(cl_mem holder, Range offsets, std::uintptr_t source, bool early);
  void tellReach(const Enqueue& launch);

  /// By the handle of a storage, or what stands for an allocation.
  std::map<cl_mem, Holder> holders_;
  Range allocations_;  ///< All lie within it.
};

}  // namespace bufscope::agent
