#include "capture/agent/call.h"

#include "capture/agent/hooks/hooks.h"
#include "capture/agent/record/arguments.h"
#include "capture/agent/record/readable.h"
#include "capture/agent/record/stacks.h"

namespace bufscope::agent {

using wire::Field;

Call::Call(const Route& route, wire::Api api, std::uint64_t* arguments, std::uint32_t stack)
    : route_(route), api_(api), arguments_(arguments), stack_(stack) {
  recordArguments(info(), arguments, record_);
}

std::size_t Call::indexOf(Field field) const {
  const auto parameters = info().parameters();
  std::size_t index = 0;
  while (index < parameters.size() && parameters[index].field != field) ++index;
  return index;
}

bool Call::blocks() const {
  const std::size_t index = indexOf(Field::Blocking);
  return index < info().arity && argument(index) != 0;
}

void Call::callDriver(bool forProgram) {
  const wire::ApiInfo& api = info();
  const bool hasStatusOut =
      api.arity > 0 && api.parameterSlots[api.arity - 1].shape == wire::Shape::StatusOut;
  std::uint64_t* statusOut = hasStatusOut ? &arguments_[api.arity - 1] : nullptr;
  const bool borrowed = hasStatusOut && *statusOut == 0;
  status_ = 0;
  if (borrowed) *statusOut = toWord(&status_);

  ThreadState& thread = threadState();
  thread.forwarding = forProgram;
  errno = errno_;
  result_ = invoke(api_, route_.function(api_), arguments_);
  errno_ = errno;
  thread.forwarding = false;
  endTime_ = thread.clock.now();

  if (borrowed)
    *statusOut = 0;
  else if (hasStatusOut)
    status_ = readValue<std::int32_t>(fromWord<void*>(*statusOut)).value_or(0);
  else if (api.result.field == Field::Status)
    status_ = static_cast<std::int32_t>(result_);
}

void Call::begin() {
  if (!std::exchange(begun_, true)) record_.emit(wire::Kind::CallBegin, api_, stack_);
}

void Call::forward() {
  begin();
  callDriver(true);
}

void Call::forwardTentatively() {
  begin();
  callDriver(false);
}

void Call::retry() { callDriver(true); }

void Call::answer(std::int32_t status) {
  begin();
  endTime_ = wire::now();
  status_ = status;
  result_ = static_cast<std::uint32_t>(status);
}

void Call::finish() {
  if (std::exchange(finished_, true)) return;
  if (status_ != 0) record_.add(Field::Status, static_cast<std::uint32_t>(status_));
  const Field returned = info().result.field;
  if (returned != Field::Status && returned != Field::None) record_.add(returned, result_);
  record_.emitAt(endTime_, wire::Kind::CallEnd);
}

bool isNested(ThreadState& thread, const Route* route, wire::Api api, Caller caller) {
  // An exception or a longjmp may have left the call that set it.
  if (caller.stackPointer >= thread.activeFrame && thread.stackHolds(caller.stackPointer))
    thread.activeFrame = 0;
  if (thread.activeFrame == 0) return false;
  // The agent's own calls never come back by the way in that they left.
  if (!thread.forwarding && route != nullptr && route == thread.activeRoute &&
      findNesting(thread) == Nesting::InSignalHandler)
    noteUnjudged(wire::Limit::CallInSignalHandler);
  if (!thread.forwarding || (api == thread.activeApi && route != thread.activeRoute)) return true;
  // A signal handler that cleans up, or calls exit(), is the program again.
  const Nesting nesting = findNesting(thread);
  if (nesting == Nesting::Left) thread.activeFrame = 0;
  return nesting == Nesting::Inside;
}

std::uint64_t intercept(const Route& route, wire::Api api, std::uint64_t* arguments,
                        Caller caller) {
  ThreadState& thread = threadState();
  if (isNested(thread, &route, api, caller) || !isEnabled())
    return invoke(api, route.function(api), arguments);

  const ActiveCall active(thread, api, caller, &route);
  prepareThread(thread);
  const CapturedStack stack = captureStack(thread, caller);
  if (stack.insideDriver) return invoke(api, route.function(api), arguments);

  Call call(route, api, arguments, stack.id);
  runHook(call);
  call.finish();
  errno = call.savedErrno();
  return call.result();
}

}  // namespace bufscope::agent
