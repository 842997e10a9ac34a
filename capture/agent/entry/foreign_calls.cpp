// Records calls that are not OpenCL's, for the libraries that wrap them.
#include "capture/agent/base/linkage.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/base/signature.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/entry/intercept.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/modules.h"
#include "capture/agent/record/stacks.h"

namespace bufscope::agent {
namespace {

constinit std::atomic<bool> anyRecorded = false;

void emitForeign(wire::Record record, wire::Kind kind, std::uint32_t stack) {
  record.kind = kind;
  record.thread = threadState().id;
  record.stack = stack;
  record.time = wire::now();
  emit(record);
}

}  // namespace
}  // namespace bufscope::agent

bool bufscope_begin_call(const bufscope::wire::Record& inputs, const void* returnAddress,
                         const void* stackPointer) {
  using namespace bufscope;
  const agent::SyscallScope syscalls;
  agent::ThreadState& thread = agent::threadState();
  const agent::Caller caller{reinterpret_cast<std::uintptr_t>(returnAddress),
                             reinterpret_cast<std::uintptr_t>(stackPointer)};
  // AMD's OpenCL driver is built on HSA.
  if (!agent::isEnabled() || agent::isNested(thread, nullptr, wire::Api::Opaque, caller))
    return false;
  const agent::ActiveCall active(thread, wire::Api::Opaque, caller);
  agent::anyRecorded = true;
  agent::prepareThread(thread);
  agent::emitForeign(inputs, wire::Kind::CallBegin, agent::captureStack(thread, caller).id);
  return true;
}

void bufscope_end_call(const bufscope::wire::Record& outputs) {
  bufscope::agent::emitForeign(outputs, bufscope::wire::Kind::CallEnd, 0);
}

void bufscope_openmp_bypassed() {
  using namespace bufscope;
  // It may have freed what recorded code allocated, which must not look like a leak.
  if (agent::anyRecorded)
    agent::reportUnseenCalls(
        "Code that was linked without -fopenmp can call libgomp unrecorded. Link it with that "
        "option.");
  else if (agent::isConnected())
    agent::noteUnjudged(wire::Limit::UnversionedOpenMp);
}

std::uint32_t bufscope_module_generation() { return bufscope::agent::moduleGeneration(); }
