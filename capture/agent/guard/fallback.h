#pragma once

#include <cstdint>

// When guards cannot be used, and telling the user so.
namespace bufscope::agent::guard {

enum class Limit : std::uint8_t {
  NotPreloaded,
  IoUring,
  AsyncIo,
  OutOfResources,
  SomeUnguarded,  ///< The only one that leaves other guards in use.
};

/// Unless it is SomeUnguarded, needs the lock and takes all guards off for good.
void fallBack(Limit limit);
bool hasGivenUp();

/// From now on limits are worth a remark: a process that has no buffers has lost nothing.
void noteGuardsWanted();
/// Writes a Remark for each limit that is new. Does nothing with the lock held.
void sayLimits();

/// Needs the lock. Looks for an io_uring that was set up past libc, if that is likely or due.
void lookForIoUring();

}  // namespace bufscope::agent::guard
