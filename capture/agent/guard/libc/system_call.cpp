#include "capture/agent/guard/libc/system_call.h"

#include <climits>
#include <span>

// The old form of pthread_cleanup_push. It needs no exceptions, and longjmp runs it too.
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer*, void (*)(void*), void*);
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer*, int);

// The agent sets no guard unless it finds this.
BUFSCOPE_EXPORT void bufscope_guard_library() {}

namespace bufscope::agent::guard {

SystemCall::SystemCall(const void* returnAddress)
    : exposure_{reinterpret_cast<std::uintptr_t>(returnAddress)} {
  _pthread_cleanup_push(
      &cleanup_,
      [](void* exposure) { bufscope_guard_end_exposure(static_cast<Exposure*>(exposure), false); },
      &exposure_);
}

SystemCall::~SystemCall() {
  bufscope_guard_end_exposure(&exposure_, transferred_);
  _pthread_cleanup_pop(&cleanup_, 0);
}

bool SystemCall::giveToRead(const void* start, std::size_t size) {
  give(start, size, Use::Unknown);
  return bufscope_guard_is_readable(start, size);
}

void SystemCall::give(const iovec* vectors, std::size_t count, Use use) {
  if (count == 0 || count > IOV_MAX || !giveToRead(vectors, count * sizeof *vectors)) return;
  for (const iovec& each : std::span(vectors, count)) give(each.iov_base, each.iov_len, use);
}

void SystemCall::give(const msghdr* message, Use use) {
  if (giveToRead(message, sizeof *message)) giveParts(*message, use);
}

void SystemCall::give(const mmsghdr* messages, std::size_t count, Use use) {
  // The kernel sends no more than this at once, but receives any number.
  if (use == Use::Loads) count = std::min<std::size_t>(count, IOV_MAX);
  give(Range::of(messages, count * sizeof *messages), Use::Unknown);
  for (const mmsghdr& each : std::span(messages, count)) {
    if (!bufscope_guard_is_readable(&each, sizeof each)) return;
    giveParts(each.msg_hdr, use);
  }
}

void SystemCall::giveParts(const msghdr& message, Use use) {
  give(message.msg_name, message.msg_namelen, Use::Unknown);
  give(message.msg_control, message.msg_controllen, Use::Unknown);
  give(message.msg_iov, message.msg_iovlen, use);
}

}  // namespace bufscope::agent::guard
