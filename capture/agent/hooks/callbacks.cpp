#include "capture/agent/hooks/callbacks.h"

#include <vector>

#include "capture/agent/base/locks.h"
#include "capture/agent/hooks/sleeper.h"
#include "capture/agent/pipeline/follow.h"
#include "capture/agent/record/channel.h"

namespace bufscope::agent {

struct WrappedCallback::Closure {
  void* function;
  void* userData;
  wire::Api api;
  std::uint64_t id;
  std::optional<Sleeper> setBy;
};

namespace {

using wire::Api;
using Closure = WrappedCallback::Closure;

constinit std::atomic<std::uint64_t> callbackCount = 0;

/// Those that are never freed stay reachable, or a leak checker would fail the program for them.
struct LastingClosures : std::vector<const Closure*> {};

template <typename... Leading>
void run(Closure closure, cl_int status, Leading... leading) {
  ThreadState& thread = threadState();
  const ActiveCall backInProgram(thread);
  prepareThread(thread);
  RecordBuilder record;
  record.add(wire::Field::Callback, closure.id);
  if (status != 0) record.add(wire::Field::Status, static_cast<std::uint32_t>(status));
  if (closure.setBy && closure.setBy->mayBeWaiting())
    record.add(wire::Field::Flags, wire::kThreadMayWait);
  record.emit(wire::Kind::CallbackBegin, closure.api);
  ++thread.callbackDepth;
  reinterpret_cast<void (*)(Leading..., void*)>(closure.function)(leading..., closure.userData);
  --thread.callbackDepth;
  if (closure.setBy && closure.setBy->wasWoken()) record.add(wire::Field::Flags, wire::kWokeThread);
  record.emit(wire::Kind::CallbackEnd);
}

Closure consume(void* data) {
  const Closure closure = *static_cast<Closure*>(data);
  delete static_cast<Closure*>(data);
  return closure;
}

void onEvent(cl_event event, cl_int status, void* data) {
  const auto callback = [closure = consume(data), event, status] {
    run(closure, status, event, status);
  };
  status <= CL_COMPLETE ? learnByCallback(event, status == CL_COMPLETE, callback) : callback();
}

void onDestroyed(void* object, void* data) {
  learnOfDestruction(static_cast<cl_mem>(object));
  run(consume(data), 0, object);
}

void onSvmFree(cl_command_queue queue, cl_uint count, void** pointers, void* data) {
  run(consume(data), 0, queue, count, pointers);
}

// Some drivers call this once for each device, so its closure is never freed.
void onBuilt(cl_program program, void* data) { run(*static_cast<Closure*>(data), 0, program); }

// Oclgrind gives a context's callback no user data, so that cannot carry a closure. Each of the
// program's functions gets a trampoline of its own, and its user data goes through untouched.
constinit std::array<Closure, 8> contextCallbacks{};

template <std::size_t Slot>
void onContextError(const char* text, const void* details, std::size_t size, void* data) {
  const ThreadState& thread = threadState();
  const bool causedByAgent = thread.activeFrame != 0 && !thread.forwarding;
  Closure closure = contextCallbacks[Slot];
  closure.userData = data;
  if (!causedByAgent) run(closure, 0, text, details, size);
}

template <std::size_t... Slot>
void wrapContextCallback(Call& call, std::size_t index, std::index_sequence<Slot...> /*all*/) {
  static constexpr std::array kTrampolines{&onContextError<Slot>...};
  void* function = call.argument<void*>(index);
  const TableLock lock;
  for (std::size_t slot = 0; slot < contextCallbacks.size(); ++slot) {
    Closure& closure = contextCallbacks[slot];
    if (closure.function == nullptr) closure = {function, nullptr, call.api(), ++callbackCount};
    if (closure.function != function) continue;
    call.record().add(wire::Field::Callback, closure.id);
    return call.replace(index, kTrampolines[slot]);
  }
  noteUnjudged(wire::Limit::ContextCallbacks);
}

struct Trampoline {
  void* function;
  bool runsOnce;
};

Trampoline trampolineFor(Api api) {
  switch (api) {
    case Api::clBuildProgram:
    case Api::clCompileProgram:
    case Api::clLinkProgram:
      return {reinterpret_cast<void*>(onBuilt), false};
    case Api::clSetEventCallback:
      return {reinterpret_cast<void*>(onEvent), true};
    case Api::clEnqueueSVMFree:
    case Api::clEnqueueSVMFreeARM:
      return {reinterpret_cast<void*>(onSvmFree), true};
    default:
      return {reinterpret_cast<void*>(onDestroyed), true};
  }
}

}  // namespace

WrappedCallback::WrappedCallback(Call& call) : call_(call) {
  const std::size_t index = call.indexOf(wire::Field::Callback);
  if (index == call.info().arity || call.argument(index) == 0) return;
  if (call.info().result.field == wire::Field::Context) {
    wrapContextCallback(call, index, std::make_index_sequence<contextCallbacks.size()>());
    return;
  }
  auto* closure = new Closure{call.argument<void*>(index), call.argument<void*>(index + 1),
                              call.api(), ++callbackCount};
  // Each look takes some 30 us, and a program's first callbacks show what it does.
  constexpr std::uint64_t kMostLooks = 64;
  static constinit std::atomic<std::uint64_t> looks = 0;
  if (call.api() == Api::clSetEventCallback && looks++ < kMostLooks) closure->setBy.emplace();
  const Trampoline trampoline = trampolineFor(call.api());
  call.record().add(wire::Field::Callback, closure->id);
  call.replace(index, trampoline.function);
  call.replace(index + 1, closure);
  if (trampoline.runsOnce) {
    unusedOnFailure_ = closure;
  } else {
    const TableLock lock;
    immortal<LastingClosures>().push_back(closure);
  }
}

WrappedCallback::~WrappedCallback() {
  if (!call_.succeeded()) delete unusedOnFailure_;
}

}  // namespace bufscope::agent
