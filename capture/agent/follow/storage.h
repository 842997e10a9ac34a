#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "capture/agent/emulate/pages.h"
#include "capture/agent/follow/marked_ranges.h"
#include "capture/agent/opencl.h"
#include "capture/agent/watch/fingerprint.h"
#include "capture/agent/watch/stack_frames.h"
#include "capture/wire/limits.h"

// The program's memory objects, and the host memory that stands for them. All need the memory lock.
namespace bufscope::agent {

struct Command;
struct Readback;

/// Host memory that shows a part of a storage.
struct Area {
  /// A launch that may write it, by the parameter that it is bound to.
  struct Lender {
    std::uint64_t command = 0;
    std::uint32_t stack = 0;
    std::uint32_t parameter = 0;
    Range offsets;
  };

  Range bounds() const { return print.bounds(); }

  Fingerprint print;
  Range offsets;
  std::vector<Lender> lenders;
};

/// What a map gave the program. It outlives the unmap for as long as its pointer is watched.
struct Window : Area {
  bool forWriting() const { return flags != CL_MAP_READ; }
  bool invalidates() const { return (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0; }
  const Rows& host() const { return print.rows(); }

  std::uint64_t map = 0;
  std::weak_ptr<Command> mapCommand;
  cl_mem handle = nullptr;
  cl_map_flags flags = 0;
  std::uint64_t readyAt = 0;   ///< When the program learnt that the map is complete, or 0.
  std::uint64_t usableAt = 0;  ///< When the agent was done with it after that.
  bool early = false;          ///< Among the first at its site.
  bool justReady = false;      ///< The host has had no chance to write it.
  bool closing = false;
  bool isFirst = false;           ///< To be unmapped, of those for its part of the storage.
  bool filledByTransfer = false;  ///< Or by other means that are not to be blamed on the host.
  bool touchedInFlight = false;
  bool touched = false;  ///< What the next comparison would find has been told already.

  // Under emulation.
  Rows drivers;    ///< What the driver has mapped.
  PagesPtr pages;  ///< What the program got instead, unless that is its own array.
};
using WindowPtr = std::shared_ptr<Window>;

/// The host's bytes under a CL_MEM_USE_HOST_PTR object.
struct Array : Area {
  /// Written by the host outside any window, and not yet made good.
  struct Stray {
    std::uint64_t since = 0;
    std::uint64_t until = 0;
    std::uint32_t stack = 0;
    std::uint64_t flags = 0;
    std::uint64_t emptyMap = 0;
  };
  /// Where the device's copy may be newer. Kept only under guards.
  struct DeviceWrite {
    std::uint64_t command = 0;
    bool certain = false;
    std::shared_ptr<Readback> readback;
  };

  Range addressesOf(Range part) const {
    return {bounds().begin + part.begin, bounds().begin + part.end};
  }

  void addStray(Range range, const Stray& stray);
  void addDeviceWrite(Range range, DeviceWrite write);

  MarkedRanges<Stray> strays;  ///< By address, as below.
  MarkedRanges<DeviceWrite> deviceWrites;
  std::uint64_t handedBackAt = 0;  ///< When a command last used it.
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
  Allowance allowance(bool early) const;
  /// What a change in its host memory may be, if not the host's write.
  std::uint64_t doubts() const;
  bool hasHostMemory() const { return !borrowed.isEmpty() || !windows.empty() || !retired.empty(); }

  std::uint64_t id = 0;
  cl_mem handle = nullptr;
  Range whole;
  std::size_t heldViews = 0;
  bool watchable = true;
  wire::Limit limit{};    ///< Why it is not.
  bool troubled = false;  ///< Something has been found in it.
  bool emulated = false;
  bool isSvm = false;  ///< Coarse-grained. Its array is the allocation, which kernels may work on.
  PagesPtr privateCopy;  ///< What the driver was given for the array.

  Range borrowed;  ///< The program's memory under it: an array, or an import.
  std::optional<StackFrame> frame;
  bool freed = false;
  std::uint64_t dmaBuf = 0;  ///< The inode of an import that the program must sync.
  std::unique_ptr<Array> array;
  std::vector<WindowPtr> windows;
  std::vector<WindowPtr> retired;  ///< The first that were unmapped, and the latest.

  std::size_t uses = 0;  ///< By commands in flight.
  std::size_t writers = 0;
  Activity writes;
  std::uint64_t launchesOutlasted = 0;  ///< Command::launchesBefore of its last completed map.
  Activity disturbances;                ///< Where the driver may be changing its host memory.
  /// The device may hold newer bytes, which a driver is free to write back during any command.
  bool behind = false;
  std::vector<std::weak_ptr<Readback>> readbacks;
  cl_command_queue writersQueue = nullptr;  ///< If all writers are on one in-order queue.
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

View* findView(cl_mem handle);
void addView(cl_mem handle, View view);
void removeView(cl_mem handle);

/// Lists host memory as a storage's, or takes it off the list.
void listHostMemory(Storage& storage, Range range);
void unlistHostMemory(Storage& storage, Range range);
std::vector<StoragePtr> storagesAt(Range range);
/// Needs no lock.
bool isAnyHostMemoryListed();

}  // namespace bufscope::agent
