#pragma once

#include <pthread.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "capture/agent/guard/linkage.h"

namespace bufscope::agent::guard {

/// Keeps guards off the memory that is given to it, for as long as it lives. A thread that is
/// cancelled meanwhile, or jumps out of a signal handler, ends it too.
class SystemCall {
 public:
  explicit SystemCall(const void* returnAddress);
  SystemCall(const SystemCall&) = delete;
  ~SystemCall();

  void give(Range range, Use use) { bufscope_guard_expose(&exposure_, range, use); }
  void give(const void* start, std::size_t size, Use use) {
    if (start != nullptr) give(Range::of(start, size), use);
  }
  /// For what describes other memory. False if it cannot be read: the kernel will say so.
  bool giveToRead(const void* start, std::size_t size);
  void give(const iovec* vectors, std::size_t count, Use use);
  void give(const msghdr* message, Use use);
  void give(const mmsghdr* messages, std::size_t count, Use use);

  /// Takes the call's result, which counts what it has transferred.
  template <typename Count>
  Count done(Count count) {
    transferred_ = count > 0;
    return count;
  }

 private:
  void giveParts(const msghdr& message, Use use);

  Exposure exposure_;
  bool transferred_ = false;
  _pthread_cleanup_buffer cleanup_;
};

}  // namespace bufscope::agent::guard

#define BUFSCOPE_SYSTEM_CALL(call) \
  ::bufscope::agent::guard::SystemCall call(__builtin_return_address(0))
