#pragma once

#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "model/track/observation.h"

namespace bufscope {

struct CacheRequest;
struct CameraHold;
struct Offload;
struct Process;
struct Trespass;

/// What the tracker tells rules and the store. Override what you need.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void onProcess(const Process&) { ignore(); }
  virtual void onThread(const ThreadInfo&) { ignore(); }
  /// Its objects are as it left them, and all of its commands have been admitted that ever will be.
  virtual void onProcessEnd(const Process&) { ignore(); }

  /// A few times a second. `now` has the time, and the number of the latest call.
  virtual void onTick(const Process&, const Moment& /*now*/) { ignore(); }
  /// It is about to be told to stop, or the capture is about to lose sight of it.
  virtual void onInterrupt(const Process&, const Moment& /*now*/) { ignore(); }
  /// The program, or a child of it, has written to stdout (1) or stderr (2).
  virtual void onOutput(Time, int /*descriptor*/, std::string_view) { ignore(); }

  virtual void onCallBegin(const Process&, const Call&) { ignore(); }
  /// After all else that follows from the call's return. Also for callbacks.
  virtual void onCallEnd(const Call&) { ignore(); }

  /// Also for an adopted object, once a call has accepted it.
  virtual void onCreate(Object&) { ignore(); }
  virtual void onRetain(Object&, const Moment&) { ignore(); }
  /// Before the driver gets the call, with the count already lowered.
  virtual void onRelease(Object&, const Moment&) { ignore(); }
  virtual void onExcessRelease(Object&, const Call&) { ignore(); }
  /// `argument` is set if a launch uses the object through a kernel argument.
  virtual void onUseAfterRelease(Object&, const Call&, const Kernel::Argument* /*argument*/) {
    ignore();
  }
  /// An allocation goes at once, with no wait for its commands. Its onRelease follows.
  virtual void onFree(Memory&, const Call&) { ignore(); }
  /// A free is given an address inside the allocation.
  virtual void onInteriorFree(Memory&, const Call&, std::uint64_t /*offset*/) { ignore(); }
  virtual void onTrespass(const Trespass&) { ignore(); }
  /// When a call of OpenMP or HSA that may use managed memory begins, and again when it has ended.
  virtual void onOffload(const Offload&) { ignore(); }
  /// Its name, map count or destruction.
  virtual void onChange(Memory&) { ignore(); }
  virtual void onDriverCount(Memory&, const Moment&, std::uint32_t /*count*/) { ignore(); }
  /// Before the argument is replaced.
  virtual void onSetArgument(const Kernel&, std::uint32_t /*index*/, const Call&) { ignore(); }

  /// The enqueue has returned, or never will. In the host's order; `refused` if it failed.
  virtual void onEnqueue(const CommandPtr&) { ignore(); }
  /// Accepted commands, in an order that agrees with precedes(): one that a user event holds back
  /// comes when that is set.
  virtual void onAdmit(const CommandPtr&) { ignore(); }
  /// The host has learnt that it is complete.
  virtual void onComplete(const Command&) { ignore(); }
  virtual void onTimed(const Command&, Interval, bool /*estimated*/) { ignore(); }
  virtual void onFlush(const Queue&, const Moment&) { ignore(); }
  /// A call has waited for these commands, or was still waiting when the process ended.
  virtual void onWait(const Call&, std::span<const NodePtr>) { ignore(); }

  /// The agent has seen something in the program's memory.
  virtual void onObservation(const Observation&) { ignore(); }

  virtual void onCacheRequest(const CacheRequest&) { ignore(); }
  /// When a capture device gets the memory, and again when it has given it back.
  virtual void onCameraHold(const CameraHold&) { ignore(); }

  virtual void onFrameMark(Time) { ignore(); }
  virtual void onLoss(Interval, std::uint64_t /*records*/) { ignore(); }

 private:
  friend class Observers;
  /// An observer is not told again of what it has no override for.
  void ignore() { ignored_ = true; }
  bool ignored_ = false;
};

class Observers {
 public:
  /// Judges are told nothing about a process from which records are missing.
  enum class Role { Judge, Witness };
  void add(Observer& observer, Role role) { all_.push_back({&observer, role}); }
  void muteJudges(bool muted) { judgesMuted_ = muted; }

  template <auto Event, typename... Arguments>
  void notify(Arguments&&... arguments) {
    static const std::size_t kSlot = nextSlot();
    if (kSlot >= byEvent_.size()) byEvent_.resize(kMaxEvents, all_);
    auto& entries = byEvent_[kSlot];
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (judgesMuted_ && entries[i].role == Role::Judge) continue;
      Observer& observer = *entries[i].observer;
      (observer.*Event)(arguments...);
      if (std::exchange(observer.ignored_, false)) entries.erase(entries.begin() + i--);
    }
  }

 private:
  struct Entry {
    Observer* observer;
    Role role;
  };
  static constexpr std::size_t kMaxEvents = 64;

  static std::size_t nextSlot() {
    static std::atomic<std::size_t> count = 0;
    return count++;
  }

  std::vector<Entry> all_;
  std::vector<std::vector<Entry>> byEvent_;
  bool judgesMuted_ = false;
};

}  // namespace bufscope
