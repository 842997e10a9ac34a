#include "capture/agent/hooks/sleeper.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/safe_copy.h"
#include "capture/agent/base/thread_state.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

/// Empty if it cannot be read.
std::array<char, 4096> taskFile(pid_t thread, const char* name) {
  std::array<char, 4096> text{};
  const std::string path = "/proc/self/task/" + std::to_string(thread) + "/" + name;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  if (read(file, text.data(), text.size() - 1) <= 0) text.front() = '\0';
  close(file);
  return text;
}

}  // namespace

Sleeper::Sleeper()
    : thread_(static_cast<pid_t>(syscall(SYS_gettid))),
      activeFrame_(reinterpret_cast<std::uintptr_t>(&threadState().activeFrame)) {
  pthread_getcpuclockid(pthread_self(), &clock_);
  timeAtSet_ = wire::timeOn(clock_);
}

bool Sleeper::mayBeWaiting() {
  constexpr std::uint64_t kLeastSpin = wire::kMillisecond;
  const SyscallScope syscalls;
  const auto count = sleeps();
  // In a call it waits for a lock of the driver's or the agent's. It may also have ended.
  std::uintptr_t frame = 0;
  if (!copySafely(&frame, {activeFrame_, activeFrame_ + sizeof frame}) || frame != 0) return false;
  if (count && awaitsThread()) sleepsAtLook_ = count;
  // One that neither sleeps nor spins has only lost its core, often to the driver's own thread.
  return count || wire::timeOn(clock_) >= timeAtSet_ + kLeastSpin;
}

bool Sleeper::wasWoken() const {
  const SyscallScope syscalls;
  return sleepsAtLook_ && sleeps() != sleepsAtLook_;
}

std::optional<std::uint64_t> Sleeper::sleeps() const {
  const auto text = taskFile(thread_, "status");
  constexpr const char* kCount = "\nvoluntary_ctxt_switches:";
  const char* count = std::strstr(text.data(), kCount);
  if (count == nullptr || std::strstr(text.data(), "\nState:\tS") == nullptr) return std::nullopt;
  return std::strtoull(count + std::strlen(kCount), nullptr, 10);
}

bool Sleeper::awaitsThread() const {
  // The number of the system call and its arguments, or "running".
  auto text = taskFile(thread_, "syscall");
  char* rest = text.data();
  const long number = std::strtol(rest, &rest, 10);
  bool isFutex = number == SYS_futex;
#ifdef SYS_futex_time64
  isFutex |= number == SYS_futex_time64;
#endif
  for (int beforeTimeout = 0; beforeTimeout < 3; ++beforeTimeout) std::strtoull(rest, &rest, 16);
  return isFutex && std::strtoull(rest, nullptr, 16) == 0;
}

}  // namespace bufscope::agent
