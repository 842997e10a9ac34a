#pragma once

#include "model/kernels/snapshot_info.h"
#include "model/track/objects.h"

namespace bufscope {

/// The latest steps that gave one root's bytes their values.
class WriteHistory {
 public:
  explicit WriteHistory(const Memory& root);

  /// For a use that mayChange().
  void add(const Command& command, const Use& use, bool isKept);
  /// Those that concern it.
  MemoryHistory of(const Memory& memory) const;

 private:
  std::vector<WriteStep> steps_;
};

/// A command's own write, or the host's through the map that it opens.
bool mayChange(const Command& command, const Use& use);

}  // namespace bufscope
