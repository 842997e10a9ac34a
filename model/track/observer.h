#pragma once

#include <array>
#include <bitset>
#include <concepts>
#include <span>
#include <typeinfo>
#include <vector>

#include "model/track/observation.h"

namespace bufscope {

struct CacheRequest;
struct CameraFrame;
struct CameraHold;
struct Offload;
struct Process;
struct TracedLaunch;
struct TraceStep;
struct UndeclaredUse;
struct UnwrittenRead;
struct WrongOwnerUse;

/// What the tracker tells rules and the store. To override an event is to subscribe to it.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void onProcess(const Process&) {}
  /// At its first call, and when it has a new name.
  virtual void onThread(const ThreadInfo&) {}
  /// Its objects are as it left them, and all of its commands have been admitted that ever will be.
  virtual void onProcessEnd(const Process&) {}

  /// A few times a second. `now` has the time, and the number of the latest call.
  virtual void onTick(const Process&, const Moment& /*now*/) {}
  /// It is about to be told to stop, or the capture is about to lose sight of it.
  virtual void onInterrupt(const Process&, const Moment& /*now*/) {}
  /// The program, or a child of it, has written to stdout (1) or stderr (2).
  virtual void onOutput(Time, int /*descriptor*/, std::string_view) {}

  virtual void onCallBegin(const Process&, const Call&) {}
  /// After all else that follows from the call's return. Also for callbacks.
  virtual void onCallEnd(const Call&) {}

  /// That of an event or a memory object, before the host is taken to have learnt from it.
  virtual void onCallback(const Call&) {}
  /// Likewise, for a query of the command's status.
  virtual void onPoll(const Call&, const CommandPtr&, bool /*isDone*/) {}

  /// Also for an adopted object, once a call has accepted it.
  virtual void onCreate(Object&) {}
  virtual void onRetain(Object&, const Moment&) {}
  /// Before the driver gets the call, with the count already lowered.
  virtual void onRelease(Object&, const Moment&) {}
  virtual void onExcessRelease(Object&, const Call&) {}
  /// `argument` is set if a launch uses the object through a kernel argument.
  virtual void onUseAfterRelease(Object&, const Call&, const Kernel::Argument* /*argument*/) {}
  /// An allocation goes at once, with no wait for its commands. Its onRelease follows.
  virtual void onFree(Memory&, const Call&) {}
  /// A free is given an address inside the allocation.
  virtual void onInteriorFree(Memory&, const Call&, std::uint64_t /*offset*/) {}
  virtual void onWrongOwnerUse(const WrongOwnerUse&) {}
  virtual void onUndeclaredUse(const UndeclaredUse&) {}
  /// When a call of OpenMP or HSA that may use managed memory begins, and again when it has ended.
  virtual void onOffload(const Offload&) {}
  /// Its name, map count or destruction.
  virtual void onChange(Memory&) {}
  virtual void onDriverCount(Memory&, const Moment&, std::uint32_t /*count*/) {}
  /// Before the argument is replaced.
  virtual void onSetArgument(const Kernel&, std::uint32_t /*index*/, const Call&) {}

  /// The enqueue has returned, or never will. In the host's order; `refused` if it failed.
  virtual void onEnqueue(const CommandPtr&) {}
  /// Accepted commands, in an order that agrees with precedes(): one that a user event holds back
  /// comes when that is set.
  virtual void onAdmit(const CommandPtr&) {}
  /// The host has learnt that it is complete.
  virtual void onComplete(const Command&) {}
  virtual void onTimed(const Command&, Interval, bool /*estimated*/) {}
  virtual void onFlush(const Queue&, const Moment&) {}
  /// A call has waited for these commands, or was still waiting when the process ended.
  virtual void onWait(const Call&, std::span<const NodePtr>) {}

  /// The agent has seen something in the program's memory.
  virtual void onObservation(const Observation&) {}

  virtual void onCacheRequest(const CacheRequest&) {}
  /// When a capture device gets the memory, and again when it has given it back.
  virtual void onCameraHold(const CameraHold&) {}

  /// Likewise of its addresses, whether or not a memory object lies there.
  virtual void onCameraFrame(const CameraFrame&) {}
  /// A Snapshot or Contents record, with the command of the call that its thread is in, if any.
  virtual void onSnapshot(const Process&, const wire::Record&, const CommandPtr&) {}
  // Under --check kernels. They come late, since a launch is simulated once its inputs have come.
  virtual void onTrace(const TracedLaunch&) {}
  /// In the order of onAdmit.
  virtual void onTraceStep(const TraceStep&) {}
  /// Again if more becomes of it.
  virtual void onUnwrittenRead(const UnwrittenRead&) {}

  virtual void onFrameMark(Time) {}
  virtual void onLoss(Interval, std::uint64_t /*records*/) {}
};

// Each of Observer's events. notify() does not compile for one that is missing here.
// clang-format off
#define BUFSCOPE_EVENTS(X) \
  X(onProcess) X(onThread) X(onProcessEnd) X(onTick) X(onInterrupt) X(onOutput) X(onCallBegin) \
  X(onCallEnd) X(onCreate) X(onRetain) X(onRelease) X(onExcessRelease) X(onUseAfterRelease) \
  X(onFree) X(onInteriorFree) X(onWrongOwnerUse) X(onOffload) X(onChange) X(onDriverCount) \
  X(onSetArgument) X(onEnqueue) X(onAdmit) X(onComplete) X(onTimed) X(onFlush) X(onWait) \
  X(onObservation) X(onCacheRequest) X(onCameraHold) X(onCameraFrame) X(onFrameMark) X(onLoss) \
  X(onCallback) X(onPoll) X(onUndeclaredUse) X(onSnapshot) X(onTrace) X(onTraceStep) \
  X(onUnwrittenRead)
// clang-format on

/// Calls each observer for the events that its class overrides, in the order of subscription.
class Observers {
 public:
  /// Rules are told nothing about a process from which records are missing.
  enum class Role { Rule, Recorder };

  /// An observer that is given as one of its bases gets every event, since it may override more.
  template <std::derived_from<Observer> T>
  void subscribe(T& observer, Role role) {
    add({&observer, role}, typeid(observer) == typeid(T) ? ~inheritedBy<T>() : ~Events());
  }
  void muteRules(bool muted) { rulesMuted_ = muted; }

  template <auto Event, typename... Arguments>
  void notify(Arguments&&... arguments) {
    for (const Subscriber& subscriber : subscribers_[indexOf(Tag<Event>())]) {
      if (rulesMuted_ && subscriber.role == Role::Rule) continue;
      (subscriber.observer->*Event)(arguments...);
    }
  }

  template <auto Event>
  std::size_t subscriberCount() const {
    return subscribers_[indexOf(Tag<Event>())].size();
  }

 private:
  struct Subscriber {
    Observer* observer;
    Role role;
  };
  template <auto Event>
  struct Tag {};

#define BUFSCOPE_INDEX(event) event,
  enum Index : std::uint8_t { BUFSCOPE_EVENTS(BUFSCOPE_INDEX) kEventCount };
#undef BUFSCOPE_INDEX
  using Events = std::bitset<kEventCount>;

#define BUFSCOPE_INDEX_OF(event) \
  static constexpr Index indexOf(Tag<&Observer::event>) { return event; }
  BUFSCOPE_EVENTS(BUFSCOPE_INDEX_OF)
#undef BUFSCOPE_INDEX_OF

  /// `&T::event` is a member of Observer only if no class overrides it. A private override makes it
  /// ill-formed, which the requirement takes for false too.
  template <typename T>
  static consteval Events inheritedBy() {
    std::uint64_t bits = 0;
#define BUFSCOPE_INHERITS(event)                                                          \
  if constexpr (requires {                                                                \
                  requires std::same_as<decltype(&T::event), decltype(&Observer::event)>; \
                })                                                                        \
    bits |= std::uint64_t{1} << (event);
    BUFSCOPE_EVENTS(BUFSCOPE_INHERITS)
#undef BUFSCOPE_INHERITS
    return bits;
  }

  void add(Subscriber subscriber, Events events);

  std::array<std::vector<Subscriber>, kEventCount> subscribers_;
  bool rulesMuted_ = false;
};

#undef BUFSCOPE_EVENTS

}  // namespace bufscope
