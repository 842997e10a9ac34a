#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "capture/agent/base/opencl.h"

// Which commands the program knows to be complete, by the order that it guarantees. The tracker
// works this out in full; the agent needs it on the spot, before a wait returns. All need the
// memory lock.
namespace bufscope::agent {

struct Command;
using CommandPtr = std::shared_ptr<Command>;
using Commands = std::vector<CommandPtr>;

/// A command's place in that order.
struct Ordering {
  cl_command_queue queue = nullptr;
  /// Counts enqueues as they return, so that two which overlap are in no order.
  std::uint64_t ticket = 0;
  std::uint64_t followsTickets = 0;  ///< It follows all of its queue up to this one.
  Commands waits;
  cl_event event = nullptr;
  bool outOfOrder = false;
  bool holdsBackQueue = false;
  bool complete = false;
};

/// Before the call is forwarded.
void findPredecessors(Command& command, const std::vector<cl_event>& waits, bool followsWholeQueue);
/// The driver has accepted it. Gives the commands that were given up on to bound the memory.
Commands putInFlight(const CommandPtr& command, cl_event event);
std::uint64_t lastTicket();

// Each adds, to `complete`, the commands that were not known complete before.
void learnOf(const CommandPtr& command, Commands& complete);
void learnOfEvent(cl_event event, Commands& complete);
void learnOfQueue(cl_command_queue queue, std::uint64_t upToTicket, Commands& complete);

/// Those that are not known complete.
Commands commandsInFlight();
/// Needs no lock.
bool isAnyInFlight();
void forgetEvent(cl_event event);

/// A user event that is not set yet may hold any command back.
void noteUserEvent(cl_event event, bool unset);
/// Needs no lock.
bool hasUnsetUserEvents();

}  // namespace bufscope::agent
