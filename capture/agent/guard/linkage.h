#pragma once

#include <array>
#include <csignal>
#include <cstdint>

#include "capture/agent/base/linkage.h"
#include "capture/agent/base/range.h"

// What libbufscope-guard.so asks of the agent. All of it keeps errno, and works in a signal handler
// and before any constructor has run.
namespace bufscope::agent::guard {

/// What a system call does with some memory.
enum class Use : std::uint8_t { Loads, Stores, Unknown };

/// The memory that one system call has been given.
struct Exposure {
  std::uintptr_t returnAddress = 0;
  std::size_t count = 0;
  std::array<std::uint16_t, 16> slots{};
};

inline constexpr Range kEverywhere{0, UINTPTR_MAX};

using Ioctl = int (*)(int, unsigned long, void*);

}  // namespace bufscope::agent::guard

/// Lifts the guards that `range` has or gets, until the exposure ends.
BUFSCOPE_EXPORT void bufscope_guard_expose(bufscope::agent::guard::Exposure* exposure,
                                           bufscope::agent::Range range,
                                           bufscope::agent::guard::Use use);
/// `transferred` says that the call has moved some bytes.
BUFSCOPE_EXPORT void bufscope_guard_end_exposure(bufscope::agent::guard::Exposure* exposure,
                                                 bool transferred);
BUFSCOPE_EXPORT bool bufscope_guard_is_readable(const void* address, std::size_t size);

/// Says that the memory is about to go, or to be replaced.
BUFSCOPE_EXPORT void bufscope_guard_drop(bufscope::agent::Range range);
/// Says that its protection may have changed.
BUFSCOPE_EXPORT void bufscope_guard_remapped(bufscope::agent::Range range);

/// sigaction for SIGSEGV, where `old` is not null. False if the call is to go to libc.
BUFSCOPE_EXPORT bool bufscope_guard_set_action(const struct sigaction* action,
                                               struct sigaction* old);
/// On a new thread, before the program's code.
BUFSCOPE_EXPORT void bufscope_guard_thread_started();
/// Says that the kernel may touch memory at any time from now on.
BUFSCOPE_EXPORT void bufscope_guard_async_io(bool isIoUring);

/// What the device library asks of libbufscope-guard.so: calls `next` with the guards off the
/// request's memory.
BUFSCOPE_EXPORT int bufscope_guard_ioctl(bufscope::agent::guard::Ioctl next, int fd,
                                         unsigned long request, void* argument,
                                         const void* returnAddress);
