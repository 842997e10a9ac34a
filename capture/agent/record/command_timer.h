#pragma once

#include <cstdint>

#include "capture/agent/base/opencl.h"
#include "capture/agent/driver/queues.h"
#include "capture/agent/driver/route.h"

// Holds a reference to each command's event until its device times can be read. It only ever asks
// for profiling times, which unlike a status query flushes nothing, and never inside a callback,
// where some drivers hold the event's lock.
namespace bufscope::agent {

struct TimedCommand {
  const Route* route = nullptr;
  cl_event event = nullptr;
  std::uint64_t id = 0;
  bool shared = false;  ///< The program has the event too.
};

/// Before an enqueue on a queue with profiling: whether this command is to be timed.
bool chooseToTime(const Route& route, cl_command_queue queue, const QueueTraits& traits,
                  std::uint32_t stack, bool hasEvent);

std::uint64_t nextCommandId();
/// Takes over one reference to the event.
void timeCommand(cl_command_queue queue, bool outOfOrder, const TimedCommand& command);

/// Records the times of commands that have finished, and lets their events go.
void collectFinished();
/// The same, but looks at every command, so that no finished one shows in a reference count.
void collectAllFinished();
/// Lets go of the queue's commands up to `lastId`, or with a null queue of all, finished or not.
void collectRegardless(cl_command_queue queue, std::uint64_t lastId = UINT64_MAX);
/// The same for a queue that the program is releasing. An unfinished command whose event the
/// program still holds becomes an orphan, which is kept no longer than that.
void collectFromReleased(cl_command_queue queue);
/// Lets go of the event's command if it is an orphan, once the program has learnt that it has
/// ended.
void collectOrphan(cl_event event);
std::uint64_t lastCommandId();

void noteEventRetained(cl_event event);
/// A release too many takes the agent's reference, which it then must not give back again.
void noteEventReleased(cl_event event);
bool holdsEvent(cl_event event);

void forgetCommandsInChild();

}  // namespace bufscope::agent
