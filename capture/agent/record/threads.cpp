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

void tellName(const ThreadState& thread) {
  RecordBuilder record;
  record.add(wire::Field::Id, syscall(SYS_gettid));
  record.setText(thread.name.data());
  record.emit(wire::Kind::Thread);
}

[[gnu::noinline]] void lookForNewName(ThreadState& thread) {
  const SyscallScope syscalls;
  const auto known = thread.name;
  prctl(PR_GET_NAME, thread.name.data());
  if (thread.name != known) tellName(thread);
}

[[gnu::noinline]] void introduce(ThreadState& thread) {
  const SyscallScope syscalls;
  connectOnce();
  thread.epoch = connectionEpoch();
  thread.id = ++threadCount;
  if (thread.stackHigh == 0) findStack(thread);
  prctl(PR_GET_NAME, thread.name.data());
  tellName(thread);
}

}  // namespace

void prepareThread(ThreadState& thread) {
  if (thread.epoch != connectionEpoch()) introduce(thread);
}

void countCall(ThreadState& thread) {
  const std::uint64_t earlier = thread.calls++;
  if (earlier != 0 && (earlier & thread.calls) == 0) lookForNewName(thread);
}

}  // namespace bufscope::agent
