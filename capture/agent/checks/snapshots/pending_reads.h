#pragma once

#include <atomic>
#include <functional>

#include "capture/agent/checks/snapshots/memory_reads.h"

namespace bufscope::agent {

/// The reads that have not been sent yet. Those behind a launch are kept in front of all that the
/// program orders after that launch. No member may be called under a lock of the agent's.
class PendingReads {
 public:
  PendingReads();

  bool isEmpty() const { return count_ == 0; }
  /// `launch` is the event that they follow, or null for those that come before it. With
  /// `isNext`, no other command lies between that launch and them.
  void add(std::shared_ptr<MemoryReads> reads, const EventPtr& last, cl_event launch = nullptr,
           bool isNext = false);
  /// Waits a while for earlier reads, if these would take too much memory beside them.
  bool makeRoom(std::uint64_t bytes, const ReadQueue& queue);
  /// Sends what has ended. With `asks`, also what the driver has not yet told of.
  void collect(bool asks);

  /// The events of the reads behind any of these launches.
  std::vector<EventPtr> behind(std::span<const cl_event> launches, cl_context context);
  void waitBehind(std::span<const cl_event> launches);
  /// False, with nothing done, if no read is behind that launch.
  bool runBehind(cl_event launch, const std::function<void()>& then);

 private:
  struct Entry {
    std::shared_ptr<MemoryReads> reads;
    EventPtr last;  ///< Null once it has ended: some drivers keep a buffer as long as its events.
    cl_event launch = nullptr;
    bool isNext = false;
    std::vector<std::function<void()>> continuations;
  };
  using EntryPtr = std::shared_ptr<Entry>;

  /// Each with its event.
  std::vector<std::pair<EntryPtr, EventPtr>> entries();
  bool endIfDone(const EntryPtr& entry, cl_event last);
  void end(const EntryPtr& entry, bool succeeded);
  bool remove(const EntryPtr& entry);
  void collectAtExit();

  std::uint64_t mostBytes_;
  std::atomic<pid_t> process_ = 0;  ///< The one whose reads these are.
  std::mutex mutex_;
  std::vector<EntryPtr> entries_;
  std::atomic<std::size_t> count_ = 0;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<bool> isStalled_ = false;
};

}  // namespace bufscope::agent
