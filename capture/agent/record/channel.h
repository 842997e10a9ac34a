#pragma once

#include <atomic>
#include <cstdint>

#include "capture/agent/base/thread_state.h"
#include "capture/wire/limits.h"
#include "capture/wire/ring.h"

// The process's connection to bufscope-target.
namespace bufscope::agent {

/// Whether the program runs under the tool. If not, every call is passed straight on.
bool isEnabled();

/// Gets the ring. If that fails, or the recorder goes away later, records are dropped while the
/// hooks go on hiding what they changed.
void connectOnce();
bool isConnected();

/// Never 0. Changes in a forked child, where all that was said must be said again.
inline constinit std::atomic<std::uint32_t> currentEpoch = 1;
inline std::uint32_t connectionEpoch() { return currentEpoch.load(std::memory_order_relaxed); }
void disconnectInChild();

/// Keeps errno. Waits while the ring is full.
void emit(const wire::Record& record);
void noteSighting(wire::Sighting sighting);
/// Counts one thing that goes unjudged.
void noteUnjudged(wire::Limit limit);
/// Says that some calls will go unseen from now on, and why.
void reportUnseenCalls(const char* why);

/// Connects, and tells the recorder of this thread, if that is not done yet.
void prepareThread(ThreadState& thread);
/// A thread is often named after it has started. Its name is read whenever its calls have doubled.
void countCall(ThreadState& thread);

}  // namespace bufscope::agent
