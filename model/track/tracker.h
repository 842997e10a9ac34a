#pragma once

#include <deque>
#include <map>

#include "model/track/command_tracker.h"
#include "model/track/device_catalog.h"
#include "model/track/device_tracker.h"
#include "model/track/fact_tracker.h"
#include "model/track/kernel_signature.h"
#include "model/track/openmp_tracker.h"
#include "model/track/trace_queue.h"

namespace bufscope {

/// Turns a stream's records into objects, commands and order, and tells its observers.
/// Records are untrusted: one that makes no sense is passed over.
class Tracker {
 public:
  explicit Tracker(StackCatalog& stacks) : stacks_(stacks) {}
  ~Tracker();

  /// To subscribe to, before the first record.
  Observers& observers() { return observers_; }

  void feed(const wire::Record& record);
  /// Ends the processes that the stream has not.
  void finish(bool isStopped = false);

  /// Null unless the run checks kernels.
  TraceQueue* traces() { return traces_ ? &*traces_ : nullptr; }
  Time now() const { return summary_.duration; }
  Summary summary() const;
  /// Why the stream has nothing in it, in the words of bufscope-target. Empty if it has.
  const std::string& failure() const { return failure_; }
  const std::deque<Device>& devices() const { return devices_.all(); }
  /// Calls and callbacks in progress, now or when their process ended.
  std::vector<const Call*> unfinishedCalls() const;

 private:
  struct Running {
    Running(std::shared_ptr<Process> started, Tracker& tracker);

    std::shared_ptr<Process> process;
    ObjectTracker objects;
    CommandTracker commands;
    AllocationTracker allocations;
    OpenMpTracker openMp;
    DeviceTracker devices;
    FactTracker facts;
    const Thread* lastBegun = nullptr;
    std::uint32_t lastThreadNumber = 0;
    Thread* lastThread = nullptr;
  };

  Moment moment() const;
  void tick();
  void interrupt(Process& process);
  void feedRun(const wire::Record& record);
  void feedProcess(Running& running, const wire::Record& record, Time time);
  void startProcess(const wire::Record& record);
  void addLoss(Running& running, const wire::Record& record, Time time);
  /// Ends the calls in progress, and gives them in order.
  static std::vector<Call*> abandonCalls(Running& running);
  void endProcess(Running& running, bool seenToEnd);
  Thread& threadOf(Running& running, const wire::Record& record) {
    const bool isLast = running.lastThread != nullptr && running.lastThreadNumber == record.thread;
    return isLast ? *running.lastThread : switchThread(running, record);
  }
  Thread& switchThread(Running& running, const wire::Record& record);
  void introduceThread(Process& process, const wire::Record& record);
  void announceThread(const Process& process, const Thread& thread, ThreadInfo info);
  void beginCall(Running& running, const wire::Record& record, Time time);
  void endCall(Running& running, const wire::Record& record, Time time);
  void addStack(Process& process, const wire::Record& record);
  void addFact(Running& running, const wire::Record& record, Time time);
  Time timeOf(std::uint64_t clock) const;
  void remark(std::string text);
  /// Both a remark and an entry among the unjudged.
  void omit(Unjudged entry);
  void addUnseen(const wire::Record& record);

  StackCatalog& stacks_;
  Observers observers_;
  std::map<std::uint32_t, Running> running_;
  std::map<std::uint32_t, std::shared_ptr<const Process>> endedParents_;
  std::optional<TraceQueue> traces_;
  DeviceCatalog devices_;
  KernelCatalog kernels_;
  /// Compared, if the probe finds that caches hide nothing.
  std::map<const Device*, std::uint64_t> doubtedBytes_;
  std::deque<Call> abandoned_;
  ObjectTracker::Counters counters_;
  std::uint32_t processCount_ = 0;
  std::uint32_t threadCount_ = 0;
  std::uint64_t momentCount_ = 0;
  Time nextTick_ = 0;
  std::optional<std::uint64_t> origin_;
  wire::Checks checks_;
  bool cutShort_ = false;
  Summary summary_;
  UnjudgedTally unjudged_;
  std::string failure_;
};

}  // namespace bufscope
