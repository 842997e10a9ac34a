
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {
namespace {

constinit std::atomic<std::uint32_t> threadCount = 0;

void findStack(ThreadState& thread) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* low = nullptr;
  std::size_t size = 0;
  if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
    thread.stackLow = reinterpret_cast<std::uintptr_t>(low);
    thread.stackHigh = thread.stackLow + size;
  }
  pthread_attr_destroy(&attributes);
}

[[gnu::noinline]] void introduce(ThreadState& thread) {
  const SyscallScope syscalls;
  connectOnce();
  thread.epoch = connectionEpoch();
  thread.id = ++threadCount;
  if (thread.stackHigh == 0) findStack(thread);

  std::array<char, 17> name{};
  prctl(PR_GET_NAME, name.data());
  RecordBuilder record;
  record.add(wire::Field::Id, syscall(SYS_gettid));
  record.setText(name.data());
  record.emit(wire::Kind::Thread);
}

}  // namespace

void prepareThread(ThreadState& thread) {
  if (thread.epoch != connectionEpoch()) introduce(thread);
}

}  // namespace bufscope::agent
