#include "capture/agent/memory/progress.h"

#include <atomic>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "capture/agent/memory/checker.h"

namespace bufscope::agent {
namespace {

/// On one queue. A program that never waits must not make the agent grow.
constexpr std::size_t kMaxInFlight = 1 << 13;

struct QueueProgress {
  std::map<std::uint64_t, CommandPtr> inFlight;  ///< By ticket.
  CommandPtr barrier;
};

struct Progress {
  /// Only queues with commands in flight.
  std::unordered_map<cl_command_queue, QueueProgress> queues;
  std::unordered_map<cl_event, CommandPtr> events;
  std::uint64_t tickets = 0;
};

constinit std::atomic<std::size_t> inFlightCount = 0;

void takeOut(const CommandPtr& command) {
  Progress& progress = immortal<Progress>();
  Ordering& order = command->order;
  order.complete = true;
  order.waits.clear();
  if (const auto event = progress.events.find(order.event);
      event != progress.events.end() && event->second == command)
    progress.events.erase(event);
  const auto queue = progress.queues.find(order.queue);
  if (queue == progress.queues.end() || queue->second.inFlight.erase(order.ticket) == 0) return;
  --inFlightCount;
  if (queue->second.barrier == command) queue->second.barrier = nullptr;
  if (queue->second.inFlight.empty()) progress.queues.erase(queue);
}

/// Takes out the queue's commands up to a ticket, and leaves what they waited for in `further`.
void takeOutUpTo(cl_command_queue queue, std::uint64_t ticket, Commands& complete,
                 Commands& further) {
  for (auto& queues = immortal<Progress>().queues;;) {
    const auto found = queues.find(queue);
    if (found == queues.end() || found->second.inFlight.begin()->first > ticket) return;
    const CommandPtr& oldest = complete.emplace_back(found->second.inFlight.begin()->second);
    further.insert(further.end(), oldest->order.waits.begin(), oldest->order.waits.end());
    takeOut(oldest);
  }
}

void learnOfAll(Commands further, Commands& complete) {
  while (!further.empty()) {
    const CommandPtr command = std::move(further.back());
    further.pop_back();
    Ordering& order = command->order;
    if (order.complete) continue;
    takeOutUpTo(order.queue, order.followsTickets, complete, further);
    further.insert(further.end(), order.waits.begin(), order.waits.end());
    takeOut(complete.emplace_back(command));
  }
}

struct UnsetUserEvents : std::unordered_set<cl_event> {};

constinit std::atomic<bool> anyUnset = false;

}  // namespace

std::uint64_t lastTicket() { return immortal<Progress>().tickets; }

void findPredecessors(Command& command, const std::vector<cl_event>& waits,
                      bool followsWholeQueue) {
  const Progress& progress = immortal<Progress>();
  Ordering& order = command.order;
  for (cl_event event : waits)
    if (const auto awaited = progress.events.find(event); awaited != progress.events.end())
      order.waits.push_back(awaited->second);
  if (followsWholeQueue || !order.outOfOrder) {
    order.followsTickets = progress.tickets;
  } else if (const auto queue = progress.queues.find(order.queue);
             queue != progress.queues.end() && queue->second.barrier) {
    order.waits.push_back(queue->second.barrier);
  }
}

Commands putInFlight(const CommandPtr& command, cl_event event) {
  Progress& progress = immortal<Progress>();
  Ordering& order = command->order;
  order.ticket = ++progress.tickets;
  order.event = event;
  if (event != nullptr) progress.events[event] = command;
  QueueProgress& queue = progress.queues[order.queue];
  queue.inFlight.emplace_hint(queue.inFlight.end(), order.ticket, command);
  if (order.holdsBackQueue) queue.barrier = command;
  ++inFlightCount;
  const std::size_t count = queue.inFlight.size();
  if (count <= kMaxInFlight ||
      checkers().any<&Checker::keepsInFlight>(*queue.inFlight.begin()->second, count))
    return {};
  Commands oldest{queue.inFlight.begin()->second};
  takeOut(oldest.front());
  return oldest;
}

void learnOf(const CommandPtr& command, Commands& complete) { learnOfAll({command}, complete); }

void learnOfEvent(cl_event event, Commands& complete) {
  const auto& events = immortal<Progress>().events;
  if (const auto found = events.find(event); found != events.end())
    learnOfAll({found->second}, complete);
}

void learnOfQueue(cl_command_queue queue, std::uint64_t upToTicket, Commands& complete) {
  Commands further;
  takeOutUpTo(queue, upToTicket, complete, further);
  learnOfAll(std::move(further), complete);
}

Commands commandsInFlight() {
  Commands all;
  for (const auto& [handle, queue] : immortal<Progress>().queues)
    for (const auto& [ticket, command] : queue.inFlight) all.push_back(command);
  return all;
}

bool isAnyInFlight() { return inFlightCount != 0; }

void forgetEvent(cl_event event) { immortal<Progress>().events.erase(event); }

void noteUserEvent(cl_event event, bool unset) {
  auto& events = immortal<UnsetUserEvents>();
  if (unset) {
    events.insert(event);
    forgetEvent(event);
  } else {
    events.erase(event);
  }
  anyUnset = !events.empty();
}

bool hasUnsetUserEvents() { return anyUnset; }

}  // namespace bufscope::agent
