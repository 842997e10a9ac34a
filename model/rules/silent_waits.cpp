#include "model/rules/silent_waits.h"

#include <algorithm>

namespace bufscope {
namespace {

using wire::Field;

/// No driver that submits by itself takes this long to begin.
constexpr Time kStall = 1'000'000'000;
/// For each thread. Whoever has more is not waiting for each.
constexpr std::size_t kMostCallbacks = 64;

CommandPtr commandOf(const Process& process, const Call& call) {
  const Event* event = process.objects.find<Event>(call.inputs().get(Field::Event));
  return event != nullptr ? event->command.lock() : nullptr;
}

}  // namespace

void PollingWaits::tell(Spin& spin, bool hasEnded) {
  if (!std::exchange(spin.isTold, true)) onWait_({spin.command, spin.first, hasEnded});
}

void PollingWaits::poll(const Call& call, const CommandPtr& command, bool isDone) {
  if (!command->queue || command->isComplete() || call.isInCallback) return;
  const std::pair key(call.thread, command->call.call);
  if (isDone) {
    // One look from another line is no loop.
    auto spin = spins_.extract(key);
    if (spin && (spin.mapped().first.stack == call.stack || spin.mapped().polls > 1))
      tell(spin.mapped(), true);
    return;
  }
  Spin& spin = spins_.try_emplace(key, Spin{command, call}).first->second;
  spin.latest = call.time;
  ++spin.polls;
}

void PollingWaits::goOn(ThreadId thread) {
  auto each = spins_.lower_bound({thread, {}});
  while (each != spins_.end() && each->first.first == thread) each = spins_.erase(each);
}

void PollingWaits::tick(const Process& process) {
  constexpr std::uint64_t kManyPolls = 8;
  for (auto& [key, spin] : spins_)
    if (spin.first.process == process.info.id && spin.polls >= kManyPolls &&
        spin.latest - spin.first.time >= kStall)
      tell(spin, false);
}

void PollingWaits::end(const Process& process) {
  tick(process);
  std::erase_if(spins_, [&](auto& each) { return each.second.first.process == process.info.id; });
}

void CallbackWaits::resume(Caller& caller, Time now) {
  constexpr Time kLeastWait = 1'000'000;
  std::erase_if(caller.callbacks, [&](const Callback& callback) {
    const Command& command = *callback.wait.awaited;
    Behaviour& behaviour = behaviours_[{callback.wait.wait.process, callback.wait.wait.stack}];
    if (callback.ran == kOpenEnd) {
      behaviour.wentOn |= command.isSubmitted();
      return command.isSubmitted();
    }
    const Time waited = callback.ran - caller.idleSince;
    if (callback.threadMayWait && waited >= kLeastWait) {
      behaviour.lead += now - callback.ran <= waited / 10 ? 1 : -1;
      behaviour.wait = callback.wait;
    }
    return callback.setsUserEvent == 0;
  });
}

void CallbackWaits::beginCall(const Process& process, const Call& call) {
  if (call.isInCallback && call.action() == wire::Action::SetUserEvent)
    for (auto& [thread, caller] : callers_)
      for (Callback& callback : caller.callbacks)
        if (callback.runner == call.thread)
          callback.setsUserEvent = call.inputs().get(Field::Event);
  if (call.api == wire::Api::clCreateUserEvent)  // It may get the handle of an earlier one.
    for (auto& [thread, caller] : callers_)
      for (Callback& callback : caller.callbacks)
        if (const Event* event = process.objects.find<Event>(callback.setsUserEvent);
            event == nullptr || !event->isHeld())
          callback.setsUserEvent = 0;
  if (call.isInCallback) return;
  if (const auto caller = callers_.find(call.thread); caller != callers_.end()) {
    resume(caller->second, call.time);
    caller->second.idleSince = kOpenEnd;
    if (caller->second.callbacks.empty()) callers_.erase(caller);
  }
  const CommandPtr command =
      call.api == wire::Api::clSetEventCallback ? commandOf(process, call) : nullptr;
  if (!command || !command->queue || command->isSubmitted()) return;
  Caller& caller = callers_[call.thread];
  caller.idleSince = kOpenEnd;
  for (const Callback& earlier : caller.callbacks)
    if (earlier.ran == kOpenEnd && earlier.wait.wait.stack == call.stack)
      behaviours_[{call.process, call.stack}].wentOn = true;
  if (caller.callbacks.size() == kMostCallbacks) caller.callbacks.pop_front();
  caller.callbacks.push_back({{command, call}});
}

void CallbackWaits::endCall(const Call& call) {
  for (auto& [thread, caller] : callers_) {
    if (!call.isCallback && !call.isInCallback && thread == call.thread)
      caller.idleSince = call.end;
    if (call.action() == wire::Action::Wait && call.status == 0 && thread == call.thread)
      endWait(caller, call);
    if (!call.isCallback) continue;
    for (Callback& callback : caller.callbacks) {
      if (callback.run != call.call) continue;
      callback.runner = {};
      // A thread in an OpenCL call is woken by the driver.
      if (call.wokeThread && caller.idleSince < call.time) onWait_(callback.wait);
    }
  }
}

void CallbackWaits::beginCallback(const Call& callback) {
  if (callback.subject->type != ObjectType::Event) return;
  const CommandPtr command = static_cast<const Event&>(*callback.subject).command.lock();
  if (!command || !command->queue || command->queue->flushedUpTo >= command->inQueue.index) return;
  for (auto& [thread, caller] : callers_) {
    const auto found = std::ranges::find_if(caller.callbacks, [&](const Callback& each) {
      return each.wait.awaited == command && each.ran == kOpenEnd;
    });
    if (found == caller.callbacks.end()) continue;
    *found = {{command, found->wait.wait, true}, callback.time, callback.call, callback.thread};
    found->threadMayWait = (callback.inputs().get(Field::Flags) & wire::kThreadMayWait) != 0;
  }
}

void CallbackWaits::endWait(Caller& caller, const Call& call) {
  call.inputs().forEach(Field::Wait, [&](std::uint64_t event) {
    for (Callback& callback : caller.callbacks)
      if (callback.setsUserEvent == event) onWait_(callback.wait);
  });
}

void CallbackWaits::end(const Process& process) {
  std::erase_if(callers_, [&](auto& each) {
    const Caller& caller = each.second;
    if (caller.callbacks.front().wait.wait.process != process.info.id) return false;
    const bool hangs = process.wasInterrupted && process.ended - process.lastRecord >= kStall;
    for (const Callback& callback : caller.callbacks)
      if (hangs && callback.ran == kOpenEnd) onWait_(callback.wait);
    return true;
  });
  std::erase_if(behaviours_, [&](const auto& each) {
    const auto& [key, behaviour] = each;
    if (key.first == process.info.id && behaviour.wait && behaviour.lead > 0 && !behaviour.wentOn)
      onWait_(*behaviour.wait);
    return key.first == process.info.id;
  });
}

}  // namespace bufscope
