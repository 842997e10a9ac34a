#pragma once

#include "model/contents/contents.h"
#include "model/contents/value_type.h"

// From a command line's numbers to contents. Each throws Error, which says what there is instead.
namespace bufscope {

SnapshotInfo findSnapshot(Session& session, CallId call);

struct ChosenBuffer {
  std::size_t memory = 0;
  Contents contents;
  ValueType type;
};

/// What the kernel declares read-only is the same after it. `type` may be empty.
ChosenBuffer findBuffer(Session& session, const SnapshotInfo& snapshot,
                        std::optional<BufferId> buffer, bool isBefore, const std::string& type);

}  // namespace bufscope
