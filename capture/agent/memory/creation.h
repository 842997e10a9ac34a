#pragma once

#include <optional>

#include "capture/agent/memory/storage.h"
#include "capture/agent/record/call.h"
#include "capture/wire/facts.h"

namespace bufscope::agent {

/// What the creating call says, which is all that is known before it is forwarded.
struct MemoryRequest {
  explicit MemoryRequest(const Call& call);

  bool hasArray() const {
    return (flags & CL_MEM_USE_HOST_PTR) != 0 && !isForeign && parent == nullptr && pointer != 0;
  }

  cl_mem_flags flags = 0;
  std::uintptr_t pointer = 0;
  std::size_t size = 0;
  /// Of its contents. 0 if only the driver knows, or an image has pitches, which need a host
  /// pointer.
  std::size_t bytes = 0;
  cl_mem parent = nullptr;
  std::size_t rowPitch = 0;
  std::size_t slicePitch = 0;
  /// What the driver reads or keeps of the host's memory. Empty if none, or only it knows how much.
  Rows hostRows;
  bool isImage = false;
  bool importsHostMemory = false;
  bool isForeign = false;  ///< Its bytes may be changed from outside OpenCL.
};

/// Once the call has returned: without its storage, and as if it began there. Its pitches are those
/// of the host's memory.
View shapeOf(const Call& call, const MemoryRequest& request);

/// A call that creates a memory object, and what a checker has made of it.
struct Creation {
  Call& call;
  const MemoryRequest request;
  bool forwarded = false;
  bool shadowed = false;
  bool poisoned = false;  ///< As Storage::poisoned.
  /// It was to be shadowed and cannot be, so its array says nothing of the program.
  bool shadowFailed = false;
  bool overruns = false;  ///< It takes more than the program's memory there holds.
  PagesPtr privateCopy;
  std::optional<wire::Fact> copying;  ///< To be told once the call has ended.
};

}  // namespace bufscope::agent
