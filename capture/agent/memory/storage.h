#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "capture/agent/base/attachments.h"
#include "capture/agent/base/opencl.h"
#include "capture/agent/memory/pages.h"
#include "capture/agent/memory/stack_frames.h"
#include "capture/wire/limits.h"

// The program's memory objects, and the host memory that stands for them. All need the memory lock.
namespace bufscope::agent {

struct Command;

/// Host memory that shows a part of a storage.
struct Area {
  Range bounds() const { return host.bounds(); }

  Rows host;
  Range offsets;
  Attachments attached;
};

/// What a map gave the program. It outlives the unmap for as long as its pointer is watched.
struct MappedRegion : Area {
  bool forWriting() const { return flags != CL_MAP_READ; }
  /// With the padding after an image's last row and slice, which its pitches promise.
  Range extent() const {
    const std::size_t padded = std::max(host.rows * host.rowPitch, host.slices * host.slicePitch);
    return {host.begin, std::max(bounds().end, host.begin + (isImage ? padded : 0))};
  }
  bool invalidates() const { return (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0; }

  std::uint64_t map = 0;
  std::weak_ptr<Command> mapCommand;
  cl_mem handle = nullptr;
  cl_map_flags flags = 0;
  std::uint64_t readyAt = 0;   ///< When the program learnt that the map is complete, or 0.
  std::uint64_t usableAt = 0;  ///< When the agent was done with it after that.
  bool early = false;          ///< Among the first at its site.
  bool justReady = false;      ///< The host has had no chance to write it.
  bool closing = false;
  bool isFreed = false;
  bool isImage = false;
  bool isFirst = false;  ///< To be unmapped, of those for its part of the storage.
  PagesPtr pages;        ///< The agent's own, if the program got these in place of the driver's.
};
using MappedRegionPtr = std::shared_ptr<MappedRegion>;

/// The host's bytes under a CL_MEM_USE_HOST_PTR object.
struct Array : Area {
  Range addressesOf(Range part) const {
    return {bounds().begin + part.begin, bounds().begin + part.end};
  }
};

/// Commands in flight, counted by the offsets that they concern.
class Activity {
 public:
  /// Gives the range to remove it by, which is wider when many are counted.
  Range add(Range offsets);
  void remove(Range offsets);
  bool isIdle() const { return counts_.empty(); }
  const std::vector<std::pair<Range, std::size_t>>& counts() const { return counts_; }

 private:
  std::vector<std::pair<Range, std::size_t>> counts_;
};

/// The bytes of a memory object with no parent, which its sub-buffers and images share.
struct Storage : std::enable_shared_from_this<Storage> {
  Storage() = default;
  Storage(const Storage&) = delete;
  ~Storage();

  /// Whether a change in its host memory can be told from the driver's doing.
  bool isWatched() const { return watchable && heldViews > 0 && !freed; }
  /// For good. Unless `why` is None, each later use counts as unjudged.
  void stopWatching(wire::Limit why);
  bool hasHostMemory() const {
    return !borrowed.isEmpty() || !mappedRegions.empty() || !retired.empty();
  }

  std::uint64_t id = 0;
  cl_mem handle = nullptr;
  Range whole;
  std::size_t heldViews = 0;
  bool watchable = true;
  wire::Limit limit{};  ///< Why it is not.
  /// The driver never sees its host memory: a checker makes the copies.
  bool shadowed = false;
  /// The driver was given CL_MEM_COPY_HOST_PTR, which the program must not see.
  bool poisoned = false;
  bool isSvm = false;  ///< Coarse-grained. Its array is the allocation, which kernels may work on.
  PagesPtr privateCopy;  ///< What the driver was given for the array.

  Range borrowed;  ///< The program's memory under it: an array, or an import.
  std::optional<StackFrame> frame;
  bool freed = false;
  std::uint64_t dmaBuf = 0;  ///< The inode of an import that the program must sync.
  std::unique_ptr<Array> array;
  std::vector<MappedRegionPtr> mappedRegions;
  std::vector<MappedRegionPtr> retired;  ///< The first that were unmapped, and the latest.

  std::size_t uses = 0;  ///< By commands in flight.
  std::size_t writers = 0;
  Activity writes;
  std::uint64_t launchesOutlasted = 0;  ///< Command::launchesBefore of its last completed map.
  Activity disturbances;                ///< Where the driver may be changing its host memory.
  /// The device may hold newer bytes, which a driver is free to write back during any command.
  bool behind = false;

  Attachments attached;
};
using StoragePtr = std::shared_ptr<Storage>;

/// One memory object.
struct View {
  StoragePtr storage;
  Rows rows;  ///< As offsets in the storage. The layers of a 1D array are its rows.
  cl_mem_flags flags = 0;
  std::size_t elementSize = 0;  ///< 0 for a buffer.
  bool rowsAreLayers = false;
  bool held = true;
};

/// Something that the agent does not see may use it from now on.
void stopFollowing(Storage& storage, wire::Limit why);

View* findView(cl_mem handle);
/// Null for a dormant buffer too.
const View* findAwakeView(cl_mem handle);
void addView(cl_mem handle, View view);
/// A buffer with nothing to it but a size and flags gets its storage when it is first looked for.
void addDormantBuffer(cl_mem handle, std::size_t bytes, cl_mem_flags flags);
void removeView(cl_mem handle);

/// Lists host memory as a storage's, or takes it off the list.
void listHostMemory(Storage& storage, Range range);
void unlistHostMemory(Storage& storage, Range range);
std::vector<StoragePtr> storagesAt(Range range);
/// Needs no lock.
bool isAnyHostMemoryListed();

}  // namespace bufscope::agent
