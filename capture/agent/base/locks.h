#pragma once

#include <pthread.h>

#include <cerrno>
#include <mutex>
#include <utility>

// The agent's locks. None is held across a call to the driver or the dynamic linker, and fork takes
// them all, in this order.
namespace bufscope::agent {

inline constinit std::mutex memoryMutex;   ///< See MemoryLock.
inline constinit std::mutex stackMutex;    ///< Interned stacks and modules.
inline constinit std::mutex channelMutex;  ///< Connecting.
inline constinit std::mutex tableMutex;    ///< Routes, and what is known of objects.

struct TableLock : std::lock_guard<std::mutex> {
  TableLock() : lock_guard(tableMutex) {}
};

/// For the agent's system calls, which must not set errno or be where a thread gets cancelled.
class SyscallScope {
 public:
  SyscallScope() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState_); }
  SyscallScope(const SyscallScope&) = delete;
  ~SyscallScope() {
    pthread_setcancelstate(cancelState_, nullptr);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  int cancelState_ = 0;
};

/// The one T of the process. It is never destroyed: programs call OpenCL from their destructors.
template <typename T>
T& immortal() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace bufscope::agent
