// What the agent does when it is loaded, when the process forks, and when it exits.
#include <link.h>

#include <cstring>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/checks/dmabuf/requests.h"
#include "capture/agent/guard/forks.h"
#include "capture/agent/pipeline/checker_list.h"
#include "capture/agent/pipeline/follow.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/command_timer.h"
#include "capture/agent/record/modules.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {
namespace {

void beforeFork() {
  if (isConnected()) RecordBuilder().emit(wire::Kind::Fork);
  memoryMutex.lock();
  threadState().holdsMemoryLock = true;  // Other fork handlers may free memory.
  noteForkForDevices(false);
  stackMutex.lock();
  channelMutex.lock();
  tableMutex.lock();
  lockGuardsForFork();
}

void afterFork() {
  unlockGuardsAfterFork();
  tableMutex.unlock();
  channelMutex.unlock();
  stackMutex.unlock();
  threadState().holdsMemoryLock = false;
  memoryMutex.unlock();
}

void afterForkInChild() {
  dropGuardsInChild();
  noteForkForDevices(true);
  afterFork();
  if (isConnected()) forgetCommandsInChild();
  const bool hadObjects = isConnected();
  disconnectInChild();
  if (hadObjects) stopFollowingInChild();
}

bool isOpenClLoaded() {
  const auto isOpenCl = [](dl_phdr_info* info, std::size_t, void*) {
    const bool named = std::strstr(info->dlpi_name, "libOpenCL") != nullptr ||
                       std::strstr(info->dlpi_name, "libmali") != nullptr;
    return named ? 1 : 0;
  };
  return dl_iterate_phdr(isOpenCl, nullptr) != 0;
}

__attribute__((constructor)) void start() {
  const SyscallScope syscalls;
  if (!isEnabled()) return;
  startCheckers();
  watchUnloads();
  pthread_atfork(beforeFork, afterFork, afterForkInChild);
}

__attribute__((destructor)) void stop() {
  if (!isEnabled()) return;
  // Connecting with nothing to say lets the recorder tell "never called" from "never loaded".
  const bool isForkedCopy = connectionEpoch() != 1;
  if (!isConnected() && !isForkedCopy && isOpenClLoaded()) connectOnce();
  // A signal handler has called exit() in the agent's code, where the clean-up went unrecorded.
  if (threadState().activeFrame != 0 && !threadState().forwarding) return;
  followExit();
  RecordBuilder().emit(wire::Kind::OrderlyExit);
}

}  // namespace
}  // namespace bufscope::agent
