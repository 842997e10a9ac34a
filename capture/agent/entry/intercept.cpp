#include "capture/agent/entry/intercept.h"

#include <cerrno>

#include "capture/agent/entry/extensions.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/pipeline/checker_list.h"
#include "capture/agent/record/call.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/stacks.h"

namespace bufscope::agent {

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
  countCall(thread);
  const CapturedStack stack = captureStack(thread, caller);
  if (stack.insideDriver) return invoke(api, route.function(api), arguments);

  startCheckers();
  Call call(route, api, arguments, stack.id);
  runHook(call);
  if (api == wire::Api::clGetExtensionFunctionAddress ||
      api == wire::Api::clGetExtensionFunctionAddressForPlatform)
    wrapExtensionFunction(call);
  call.finish();
  errno = call.savedErrno();
  return call.result();
}

}  // namespace bufscope::agent
