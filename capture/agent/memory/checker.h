// What a checker hears. It keeps its state in the `attached` of storages, areas and commands, and
// knows no other checker. The memory lock is held, unless it says otherwise.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "capture/agent/base/locks.h"
#include "capture/agent/driver/queues.h"
#include "capture/agent/guard/guards.h"
#include "capture/agent/memory/command.h"
#include "capture/agent/record/call.h"
#include "capture/wire/limits.h"

namespace bufscope::agent {

struct Creation;
struct MemoryRequest;

/// One enqueue on its way through the checkers.
struct Enqueue {
  const Call& call;
  const QueueTraits& queue;
  CommandPtr command;

  // All that a checker may change in the call, before it is forwarded.
  std::vector<cl_event> waits;
  std::optional<std::uintptr_t> hostPointer;
  bool needsEvent = false;
  bool callsDriver = false;  ///< In beforeForward(), which then comes after the CallBegin.

  cl_event event = nullptr;  ///< Once the driver has given one.
  CommandPtr follower;       ///< Stands for commands that a checker has enqueued behind it.
  Attachments attached;      ///< Until the call returns.
};

/// A store that was caught as it happened, and has been told.
struct HostStore {
  enum class Place : std::uint8_t { Array, MappedRegion, PendingMappedRegion, Transfer };

  Place place{};
  const Touch& touch;
  Storage* storage = nullptr;
  MappedRegion* mappedRegion = nullptr;
  Command* command = nullptr;  ///< The transfer, or the map if that is still followed.
};

class Checker {
 public:
  virtual ~Checker() = default;

  /// Without the lock. Null for a function that the agent does not know.
  virtual void beforeCall(const Call* /*call*/) {}
  /// Without the lock.
  virtual void afterCall(const Call& /*call*/) {}
  /// Without the lock, and outside callbacks: the program is about to learn that these have ended.
  virtual void beforeLearning(std::span<const cl_event> /*events*/) {}
  /// Without the lock. Whether it will run the program's callback for that event itself, later.
  virtual bool postponesCallback(cl_event /*event*/, const std::function<void()>& /*callback*/) {
    return false;
  }
  /// The program may wait for commands in a way that is not seen.
  virtual void onUnseenWait() {}
  virtual void onExit() {}
  virtual void onForkedChild() {}
  /// Some host memory cannot be judged, for that reason.
  virtual void onBlindSpot(wire::Limit /*why*/) {}

  // A storage's life.
  /// Without the lock. It may forward the call itself.
  virtual void beforeCreate(Creation& /*creation*/) {}
  virtual void onStorageCreated(Storage& /*storage*/, const MemoryRequest& /*request*/) {}
  /// The driver may have left its host memory alone. Without `forSure` it may not be as done as it
  /// says. `early` is true among the first hand-overs at a site.
  virtual void onSettle(Storage& /*storage*/, bool /*early*/, bool /*forSure*/) {}
  /// Its uses, mapped regions or references have changed.
  virtual void onStorageChanged(Storage& /*storage*/) {}
  virtual void onStorageTakenOver(Storage& /*storage*/) {}
  virtual void beforeLastRelease(Storage& /*storage*/, std::uint32_t /*stack*/) {}
  /// The driver has destroyed one of its memory objects.
  virtual void onDestroyed(const StoragePtr& /*storage*/, cl_mem /*memory*/) {}
  /// It, or its host memory, is no more.
  virtual void onStorageGone(Storage& /*storage*/) {}

  /// SVM or USM, with or without a storage.
  virtual void onSharedAllocated(Range /*addresses*/) {}
  virtual void onSharedFreed(std::uintptr_t /*start*/) {}

  // An enqueue, in this order.
  /// Without the lock, for a transfer that has one.
  virtual void onHostSideKnown(Enqueue& /*enqueue*/) {}
  virtual void beforeUnmap(Storage& /*storage*/, MappedRegion& /*mapped region*/) {}
  /// Its uses are known, and none has begun.
  virtual void planEnqueue(Enqueue& /*enqueue*/) {}
  /// `disturbed` has the offsets at which the driver may change host memory for it.
  virtual void beforeUse(const Command& /*command*/, const Use& /*use*/, Range /*disturbed*/) {}
  virtual void beforeHostSide(Command& /*transfer*/) {}
  virtual void beforeEnqueue(Enqueue& /*enqueue*/) {}
  /// These two run without the lock, so that they can call the driver.
  virtual void beforeForward(Enqueue& /*enqueue*/) {}
  virtual void afterForward(Enqueue& /*enqueue*/) {}
  /// Accepted or refused.
  virtual void afterEnqueue(Enqueue& /*enqueue*/) {}
  /// It may move a new mapped region to other memory, and then stages the map.
  virtual void placeMappedRegion(Enqueue& /*map*/, MappedRegion& /*mapped region*/) {}
  virtual void onMappedRegionOpened(Command& /*map*/) {}
  /// Without the lock. The command may have ended already.
  virtual void beforeReturn(Enqueue& /*enqueue*/) {}

  // The end of a command's flight: one of the first two, and then the third.
  /// The program knows, and is about to act on that.
  virtual void onComplete(Command& /*command*/, bool /*forSure*/) {}
  /// It was refused, or is followed no longer though it is `running`.
  virtual void onAbandoned(Command& /*command*/, bool /*running*/, wire::Limit /*why*/) {}
  virtual void onEnded(Command& /*command*/) {}
  /// Whether a queue's oldest command must be followed still, with that many in flight.
  virtual bool keepsInFlight(const Command& /*oldest*/, std::size_t /*count*/) { return false; }

  // A camera's frames.
  /// Again whenever its addresses change. They are empty while the program has not mapped it.
  virtual void onFrameQueued(std::uint64_t /*frame*/, Range /*addresses*/) {}
  /// Perhaps in a signal handler.
  virtual void onFrameReturned(std::uint64_t /*frame*/) {}

  // Host memory. Checkers tell one another through the last seven.
  /// As loosenHostSide().
  virtual void onHostSideLoosened(Command& /*transfer*/, bool /*counts*/) {}
  virtual void onHostSideFreed(Command& /*transfer*/) {}
  virtual void onHostMemoryFreed(Range /*addresses*/) {}
  /// Of guards that are neither a storage's nor a transfer's.
  virtual void onTouch(const Touch& /*touch*/) {}
  virtual void onHostStore(const HostStore& /*store*/) {}
  virtual void onKernelWrote(Storage& /*storage*/, Range /*addresses*/, std::uint64_t /*launch*/) {}
  virtual void onReadback(Readback& /*readback*/) {}
  virtual void beforeAgentWrites(Range /*addresses*/) {}
  virtual void onMappedRegionCleared(MappedRegion& /*mapped region*/) {}
  /// Whether it has a copy to make there.
  virtual bool willWrite(Range /*addresses*/) { return false; }
};

/// The checkers of this run, which hear everything in the order in which they were added.
class Checkers {
 public:
  /// Before the first call is followed.
  template <typename T, typename... Arguments>
  void add(Arguments... arguments) {
    list_.push_back(std::make_unique<T>(arguments...));
  }
  void clear() {
    list_.clear();
    needEveryLaunch = needExactCompletion = needArgumentValues = false;
  }
  bool isEmpty() const { return list_.empty(); }

  template <auto Event, typename... Arguments>
  void tell(Arguments&&... arguments) const {
    for (const auto& checker : list_) ((*checker).*Event)(arguments...);
  }

  template <auto Question, typename... Arguments>
  bool any(const Arguments&... arguments) const {
    for (const auto& checker : list_)
      if (((*checker).*Question)(arguments...)) return true;
    return false;
  }

  // What any of them may ask of the pipeline.
  /// Even launches on memory that the host never sees.
  std::atomic<bool> needEveryLaunch = false;
  /// Where a driver may be less done than it says, the pipeline waits or asks until it is.
  bool needExactCompletion = false;
  bool needArgumentValues = false;

 private:
  std::vector<std::unique_ptr<Checker>> list_;
};

inline Checkers& checkers() { return immortal<Checkers>(); }
inline bool followsMemory() { return !checkers().isEmpty(); }

}  // namespace bufscope::agent
