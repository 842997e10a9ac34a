#include "capture/agent/record/command_timer.h"

#include <deque>
#include <map>
#include <unordered_map>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/record/record_builder.h"
#include "capture/agent/record/timing_budget.h"

namespace bufscope::agent {
namespace {

using wire::Field;

/// Past this many on one queue, the oldest goes without its times.
constexpr std::size_t kMaxBacklog = 1 << 15;
/// For programs that never wait: look for finished commands after so many enqueues.
constexpr std::uint64_t kCollectEvery = 256;
/// On an out-of-order queue, how many unfinished commands to look past.
constexpr std::size_t kLookAhead = 16;

struct Backlog {
  std::deque<TimedCommand> commands;
  bool outOfOrder = false;
};

struct SharedEvent {
  std::uint64_t command;
  std::uint32_t programsCount;
  const Route* orphanOn = nullptr;  ///< Set once its queue has been released.
};

struct Timer {
  std::map<cl_command_queue, Backlog> backlogs;
  std::unordered_map<cl_event, SharedEvent> sharedEvents;
};

constinit std::atomic<std::uint64_t> commandCount = 0;
/// Lets the calls that come with nothing in flight pass without the lock.
constinit std::atomic<std::size_t> heldCount = 0;

bool mayAskDriver() { return threadState().callbackDepth == 0; }

/// Needs the table lock.
bool isStillHeld(const TimedCommand& command) {
  if (!command.shared) return true;
  const auto& events = immortal<Timer>().sharedEvents;
  const auto found = events.find(command.event);
  return found != events.end() && found->second.command == command.id;
}

std::optional<cl_ulong> timeOf(const TimedCommand& command, cl_profiling_info moment) {
  return query<cl_ulong>(BUFSCOPE_REAL(*command.route, clGetEventProfilingInfo), command.event,
                         moment);
}

std::optional<cl_ulong> endOf(const TimedCommand& command) {
  return mayAskDriver() ? timeOf(command, CL_PROFILING_COMMAND_END) : std::nullopt;
}

void letGo(const TimedCommand& command, std::optional<cl_ulong> end) {
  RecordBuilder record;
  record.add(Field::Command, command.id);
  if (const auto start = end ? timeOf(command, CL_PROFILING_COMMAND_START) : std::nullopt) {
    const cl_ulong queued = timeOf(command, CL_PROFILING_COMMAND_QUEUED).value_or(0);
    record.add(Field::DeviceQueued, queued);
    record.add(Field::DeviceDelay, *start - queued);
    record.add(Field::DeviceDuration, *end - *start);
  }
  if (!mayAskDriver()) record.add(Field::Flags, wire::kNotAsked);
  record.emit(wire::Kind::Timing);
  if (command.shared) {
    const TableLock lock;
    immortal<Timer>().sharedEvents.erase(command.event);
  }
  --heldCount;
  BUFSCOPE_REAL(*command.route, clReleaseEvent)(command.event);
}

/// Takes the queue's oldest command out, so that the driver can be asked about it with no lock
/// held.
std::optional<TimedCommand> takeOldest(cl_command_queue queue, std::uint64_t lastId) {
  const TableLock lock;
  const auto found = immortal<Timer>().backlogs.find(queue);
  if (found == immortal<Timer>().backlogs.end()) return std::nullopt;
  for (auto& commands = found->second.commands;
       !commands.empty() && commands.front().id <= lastId;) {
    const TimedCommand command = commands.front();
    commands.pop_front();
    if (isStillHeld(command)) return command;
    --heldCount;
  }
  return std::nullopt;
}

/// Looks past up to `patience` unfinished commands.
void collect(cl_command_queue queue, bool outOfOrder, std::size_t patience) {
  std::vector<TimedCommand> unfinished;
  while (unfinished.size() <= patience) {
    const auto command = takeOldest(queue, UINT64_MAX);
    if (!command) break;
    if (const auto end = timeOf(*command, CL_PROFILING_COMMAND_END))
      letGo(*command, end);
    else
      unfinished.push_back(*command);
  }
  const TableLock lock;
  auto& backlogs = immortal<Timer>().backlogs;
  Backlog& backlog = backlogs[queue];
  backlog.outOfOrder = outOfOrder;
  backlog.commands.insert(backlog.commands.begin(), unfinished.begin(), unfinished.end());
  if (backlog.commands.empty()) backlogs.erase(queue);
}

/// Visits each queue that has commands, with no lock held.
template <typename Visit>
void forEachQueue(Visit visit) {
  for (cl_command_queue queue = nullptr; heldCount.load(std::memory_order_relaxed) != 0;) {
    bool outOfOrder = false;
    {
      const TableLock lock;
      const auto next = immortal<Timer>().backlogs.upper_bound(queue);
      if (next == immortal<Timer>().backlogs.end()) return;
      queue = next->first;
      outOfOrder = next->second.outOfOrder;
    }
    visit(queue, outOfOrder);
  }
}

}  // namespace

bool chooseToTime(const Route& route, cl_command_queue queue, const QueueTraits& traits,
                  std::uint32_t stack, bool hasEvent) {
  if (traits.timesEveryCommand) return true;
  const std::uint64_t now = threadState().clock.now();
  bool times = false;
  {
    const TableLock lock;
    times = immortal<TimingBudget>().times(stack, now);
  }
  if (!traits.mayPause || traits.isPaused != times || !(times || hasEvent)) return times;
  const auto setProperty = BUFSCOPE_REAL(route, clSetCommandQueueProperty);
  if (!mayAskDriver() || setProperty == nullptr) return times && !traits.isPaused;
  const bool isSet = setProperty(queue, CL_QUEUE_PROFILING_ENABLE, times, nullptr) == CL_SUCCESS;
  return withQueue(queue, [=](QueueFacts& facts) {
    if (isSet) facts.traits.isPaused = !times;
    facts.traits.mayPause &= isSet;
    return times && !facts.traits.isPaused;
  });
}

std::uint64_t nextCommandId() { return ++commandCount; }
std::uint64_t lastCommandId() { return commandCount; }

void timeCommand(cl_command_queue queue, bool outOfOrder, const TimedCommand& command) {
  std::size_t length = 0;
  {
    const TableLock lock;
    Timer& timer = immortal<Timer>();
    Backlog& backlog = timer.backlogs[queue];
    backlog.outOfOrder = outOfOrder;
    backlog.commands.push_back(command);
    length = backlog.commands.size();
    if (command.shared) timer.sharedEvents[command.event] = {command.id, 1};
    ++heldCount;
  }
  if (length > kMaxBacklog) {
    if (const auto oldest = takeOldest(queue, UINT64_MAX)) letGo(*oldest, endOf(*oldest));
  }
  if (command.id % kCollectEvery == 0) collectFinished();
}

void collectFinished() {
  if (!mayAskDriver()) return;
  forEachQueue([](cl_command_queue queue, bool outOfOrder) {
    collect(queue, outOfOrder, outOfOrder ? kLookAhead : 0);
  });
}

void collectAllFinished() {
  if (!mayAskDriver()) return;
  forEachQueue(
      [](cl_command_queue queue, bool outOfOrder) { collect(queue, outOfOrder, kMaxBacklog); });
}

void collectRegardless(cl_command_queue queue, std::uint64_t lastId) {
  if (queue == nullptr)
    return forEachQueue([=](cl_command_queue each, bool) { collectRegardless(each, lastId); });
  while (const auto command = takeOldest(queue, lastId)) letGo(*command, endOf(*command));
  const TableLock lock;
  auto& backlogs = immortal<Timer>().backlogs;
  const auto found = backlogs.find(queue);
  if (found != backlogs.end() && found->second.commands.empty()) backlogs.erase(found);
}

void collectFromReleased(cl_command_queue queue) {
  while (const auto command = takeOldest(queue, UINT64_MAX)) {
    const auto end = endOf(*command);
    if (!end && command->shared) {
      const TableLock lock;
      auto& events = immortal<Timer>().sharedEvents;
      if (const auto held = events.find(command->event);
          held != events.end() && held->second.programsCount > 0) {
        held->second.orphanOn = command->route;
        --heldCount;
        continue;
      }
    }
    letGo(*command, end);
  }
  collectRegardless(queue);
}

void collectOrphan(cl_event event) {
  TimedCommand command{.event = event, .shared = true};
  {
    const TableLock lock;
    auto& events = immortal<Timer>().sharedEvents;
    const auto found = events.find(event);
    if (found == events.end() || found->second.orphanOn == nullptr) return;
    command.route = std::exchange(found->second.orphanOn, nullptr);
    command.id = found->second.command;
    ++heldCount;
  }
  letGo(command, endOf(command));
}

void noteEventRetained(cl_event event) {
  const TableLock lock;
  auto& events = immortal<Timer>().sharedEvents;
  if (const auto found = events.find(event); found != events.end()) ++found->second.programsCount;
}

void noteEventReleased(cl_event event) {
  {
    const TableLock lock;
    auto& events = immortal<Timer>().sharedEvents;
    const auto found = events.find(event);
    if (found == events.end()) return;
    if (found->second.programsCount-- == 0) return void(events.erase(found));
    if (found->second.programsCount != 0 || found->second.orphanOn == nullptr) return;
  }
  collectOrphan(event);
}

bool holdsEvent(cl_event event) {
  const TableLock lock;
  return immortal<Timer>().sharedEvents.contains(event);
}

void forgetCommandsInChild() {
  immortal<Timer>() = {};
  heldCount = 0;
}

}  // namespace bufscope::agent
