#include "capture/agent/checks/effects/effects_checker.h"

#include <cstring>

#include "capture/agent/driver/own_calls.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/hashing/budget.h"
#include "capture/agent/memory/memory_lock.h"

namespace bufscope::agent {
namespace {

constexpr std::size_t kLargest = 128 << 20;
constexpr std::size_t kMostUnfinished = 512 << 20;
constexpr std::size_t kReadbackStep = 256;

constinit std::atomic<std::size_t> unfinishedBytes = 0;

/// The reads of one argument of one launch.
struct ArgumentReads : Readback {
  std::uint64_t command = 0;
  std::uint32_t parameter = 0;
  cl_mem handle = nullptr;
  cl_command_queue inOrderQueue = nullptr;
  PagesPtr before;
  bool enqueued = false;
  bool amongOthers = false;
};
using ReadsPtr = std::shared_ptr<ArgumentReads>;

/// On an enqueue, and then on the command that follows it.
struct LaunchReads {
  std::vector<ReadsPtr> arguments;
  std::vector<cl_event> before;
};

/// On a storage.
struct StorageReads {
  std::vector<std::weak_ptr<ArgumentReads>> unfinished;
  cl_command_queue writersQueue = nullptr;  ///< If all writers are on one in-order queue.
};

/// Swapped buffers pass through one parameter in turn, so the flags are part of a site.
bool isEarlyBinding(const Command& launch, const Use& use) {
  const bool readOnly = (use.flags & CL_MEM_READ_ONLY) != 0;
  return isEarlyHandOver(~(launch.stack * 1021 + use.parameter * 2 + (readOnly ? 1 : 0)));
}

ReadsPtr plan(const Command& launch, const Use& use, bool everyLaunch) {
  const Storage& storage = *use.storage;
  const Range offsets = use.rows.bounds();
  if (use.role != Use::Role::MayWrite || use.isImage || use.parameter == Use::kNoParameter ||
      !storage.shadowed || !storage.watchable || offsets.size() > kLargest ||
      unfinishedBytes > kMostUnfinished ||
      (use.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0)
    return nullptr;
  const bool compares =
      isEarlyBinding(launch, use) || (everyLaunch && (use.flags & CL_MEM_READ_ONLY) != 0);
  if (!compares && !(everyLaunch && storage.array)) return nullptr;
  auto readback = std::make_shared<ArgumentReads>();
  readback->offsets = offsets;
  readback->command = launch.id;
  readback->parameter = use.parameter;
  readback->handle = use.handle;
  readback->inOrderQueue = launch.order.outOfOrder ? nullptr : launch.order.queue;
  readback->before = compares ? Pages::make(offsets.size()) : nullptr;
  readback->after = Pages::make(offsets.size());
  return readback->after ? readback : nullptr;
}

/// Null if the driver refuses. Otherwise the pages live until it is done with them.
cl_event read(const Route& route, const Command& launch, const ArgumentReads& readback,
              const PagesPtr& pages, std::span<const cl_event> waits,
              const std::function<void(bool)>& then) {
  cl_event event = nullptr;
  const std::size_t size = readback.offsets.size();
  if (BUFSCOPE_REAL(route, clEnqueueReadBuffer)(
          launch.order.queue, readback.handle, CL_FALSE, 0, size, pages->data(), waits.size(),
          waits.empty() ? nullptr : waits.data(), &event) != CL_SUCCESS)
    return nullptr;
  unfinishedBytes += size;
  whenDone(route, event, [pages, size, then](bool succeeded) {
    unfinishedBytes -= size;
    then(succeeded);
  });
  return event;
}

Range longestChange(const ArgumentReads& readback) {
  Range longest;
  Range run;
  for (std::size_t place = 0; place < readback.offsets.size(); place += kReadbackStep) {
    const std::size_t size = std::min(kReadbackStep, readback.offsets.size() - place);
    if (std::memcmp(readback.before->data() + place, readback.after->data() + place, size) == 0)
      continue;
    run = {run.end == place ? run.begin : place, place + size};
    if (run.size() > longest.size()) longest = run;
  }
  return longest;
}

/// Tells what the kernel did, the first time.
void finishReadback(ArgumentReads& readback) {
  if (std::exchange(readback.finished, true)) return;
  checkers().tell<&Checker::onReadback>(readback);
  if (!readback.before) return;
  const Range changed = longestChange(readback);
  readback.before = nullptr;
  tell({.kind = wire::FactKind::KernelEffect,
        .flags = (changed.isEmpty() ? 0 : wire::kStores) |
                 (readback.amongOthers ? wire::kAmongOthers : 0),
        .command = readback.command,
        .other = readback.parameter,
        .offset = changed.isEmpty() ? 0 : readback.offsets.begin + changed.begin,
        .size = changed.size()});
}

/// Marks the reads, this use's and earlier ones, between which another command may write.
void noteWriter(const Command& command, const Storage& storage, const ReadsPtr& readback) {
  auto& state = storage.attached.get<StorageReads>();
  cl_command_queue inOrderQueue = command.order.outOfOrder ? nullptr : command.order.queue;
  // Only one in-order queue keeps other writers from between the two reads.
  const bool alone = inOrderQueue != nullptr && state.writersQueue == inOrderQueue;
  state.writersQueue = storage.writers <= 1 || alone ? inOrderQueue : nullptr;
  if (readback) readback->amongOthers = storage.writers > 1 && !alone;
  std::erase_if(state.unfinished, [&](const std::weak_ptr<ArgumentReads>& weak) {
    const ReadsPtr earlier = weak.lock();
    if (!earlier || earlier->finished) return true;
    const bool apart =
        earlier->enqueued && inOrderQueue != nullptr && earlier->inOrderQueue == inOrderQueue;
    earlier->amongOthers |= !apart;
    if (readback && earlier->command == command.id) readback->amongOthers = true;
    return false;
  });
  if (readback) state.unfinished.push_back(readback);
}

}  // namespace

void EffectsChecker::beforeEnqueue(Enqueue& enqueue) {
  Command& command = *enqueue.command;
  // Where reads block, one behind a user event of the program's would never return.
  const bool mayRead = !hasUnsetUserEvents();
  for (Use& use : command.uses) {
    if (!use.writes() && use.role != Use::Role::Unmaps) continue;
    const ReadsPtr readback = mayRead ? plan(command, use, readsEveryLaunch_) : nullptr;
    noteWriter(command, *use.storage, readback);
    if (!readback) continue;
    use.readback = readback;
    enqueue.attached.get<LaunchReads>().arguments.push_back(readback);
    enqueue.needsEvent = true;
  }
}

void EffectsChecker::beforeForward(Enqueue& enqueue) {
  auto* reads = enqueue.attached.find<LaunchReads>();
  if (reads == nullptr) return;
  for (const ReadsPtr& readback : reads->arguments) {
    if (!readback->before) continue;
    if (cl_event event = read(enqueue.call.route(), *enqueue.command, *readback, readback->before,
                              enqueue.waits, [](bool) {}))
      reads->before.push_back(event);
    else
      readback->before = nullptr;
  }
  enqueue.waits.insert(enqueue.waits.end(), reads->before.begin(), reads->before.end());
}

void EffectsChecker::afterForward(Enqueue& enqueue) {
  auto* reads = enqueue.attached.find<LaunchReads>();
  if (reads == nullptr) return;
  const Route& route = enqueue.call.route();
  for (cl_event event : reads->before) BUFSCOPE_REAL(route, clReleaseEvent)(event);
  if (!enqueue.call.succeeded() || enqueue.event == nullptr) return reads->arguments.clear();
  std::erase_if(reads->arguments, [&](const ReadsPtr& readback) {
    const auto finish = [readback](bool succeeded) {
      const MemoryLock lock;
      if (succeeded) finishReadback(*readback);
    };
    cl_event event =
        read(route, *enqueue.command, *readback, readback->after, {&enqueue.event, 1}, finish);
    if (event != nullptr) BUFSCOPE_REAL(route, clReleaseEvent)(event);
    return event == nullptr;
  });
}

void EffectsChecker::afterEnqueue(Enqueue& enqueue) {
  auto* reads = enqueue.attached.find<LaunchReads>();
  if (reads == nullptr || reads->arguments.empty()) return;
  for (const ReadsPtr& readback : reads->arguments) readback->enqueued = true;
  enqueue.follower = std::make_shared<Command>();
  enqueue.follower->attached.get<LaunchReads>(std::move(*reads));
}

void EffectsChecker::onComplete(Command& command, bool forSure) {
  if (const auto* reads = command.attached.find<LaunchReads>(); reads != nullptr && forSure)
    for (const ReadsPtr& readback : reads->arguments) finishReadback(*readback);
}

}  // namespace bufscope::agent
