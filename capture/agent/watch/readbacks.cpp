#include "capture/agent/watch/readbacks.h"

#include <cstring>

#include "capture/agent/driver.h"
#include "capture/agent/emulate/own_calls.h"
#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/settings.h"
#include "capture/agent/watch/touches.h"

namespace bufscope::agent {
namespace {

constexpr std::size_t kLargest = 128 << 20;
constexpr std::size_t kMostUnfinished = 512 << 20;
constexpr std::size_t kReadbackStep = 256;

constinit std::atomic<std::size_t> unfinishedBytes = 0;

/// Swapped buffers pass through one parameter in turn, so the flags are part of a site.
bool isEarlyBinding(const Command& launch, const Use& use) {
  const bool readOnly = (use.flags & CL_MEM_READ_ONLY) != 0;
  return isEarlyHandOver(~(launch.stack * 1021 + use.parameter * 2 + (readOnly ? 1 : 0)));
}

ReadbackPtr plan(const Command& launch, const Use& use) {
  const Storage& storage = *use.storage;
  const Range offsets = use.rows.bounds();
  if (use.role != Use::Role::MayWrite || use.isImage || use.parameter == Use::kNoParameter ||
      !storage.emulated || !storage.watchable || offsets.size() > kLargest ||
      unfinishedBytes > kMostUnfinished ||
      (use.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0)
    return nullptr;
  const bool compares =
      isEarlyBinding(launch, use) || (checksAccess() && (use.flags & CL_MEM_READ_ONLY) != 0);
  if (!compares && !(checksAccess() && storage.array)) return nullptr;
  auto readback = std::make_shared<Readback>(
      Readback{.command = launch.id,
               .parameter = use.parameter,
               .handle = use.handle,
               .offsets = offsets,
               .inOrderQueue = launch.order.outOfOrder ? nullptr : launch.order.queue,
               .before = compares ? Pages::make(offsets.size()) : nullptr,
               .after = Pages::make(offsets.size())});
  return readback->after ? readback : nullptr;
}

/// Null if the driver refuses. Otherwise the pages live until it is done with them.
cl_event read(const Route& route, const Command& launch, const Readback& readback,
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

Range longestChange(const Readback& readback) {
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

}  // namespace

Readbacks planReadbacks(const Command& command, bool mayRead) {
  Readbacks planned;
  if (!checksContents()) return planned;
  cl_command_queue inOrderQueue = command.order.outOfOrder ? nullptr : command.order.queue;
  for (const Use& use : command.uses) {
    Storage& storage = *use.storage;
    if (!use.writes() && use.role != Use::Role::Unmaps) continue;
    const ReadbackPtr readback = mayRead ? plan(command, use) : nullptr;
    // Only one in-order queue keeps other writers from between the two reads.
    const bool alone = inOrderQueue != nullptr && storage.writersQueue == inOrderQueue;
    storage.writersQueue = storage.writers <= 1 || alone ? inOrderQueue : nullptr;
    if (readback) readback->amongOthers = storage.writers > 1 && !alone;
    std::erase_if(storage.readbacks, [&](const std::weak_ptr<Readback>& weak) {
      const ReadbackPtr earlier = weak.lock();
      if (!earlier || earlier->finished) return true;
      const bool apart =
          earlier->enqueued && inOrderQueue != nullptr && earlier->inOrderQueue == inOrderQueue;
      earlier->amongOthers |= !apart;
      if (readback && earlier->command == command.id) readback->amongOthers = true;
      return false;
    });
    noteDeviceWrite(command, use, readback);
    if (!readback) continue;
    storage.readbacks.push_back(readback);
    planned.push_back(readback);
  }
  return planned;
}

void readBefore(const Route& route, const Command& launch, const Readbacks& readbacks,
                std::vector<cl_event>& waits) {
  const std::vector<cl_event> programs = waits;
  for (const ReadbackPtr& readback : readbacks) {
    if (!readback->before) continue;
    if (cl_event event = read(route, launch, *readback, readback->before, programs, [](bool) {}))
      waits.push_back(event);
    else
      readback->before = nullptr;
  }
}

Readbacks readAfter(const Route& route, const Command& launch, const Readbacks& readbacks,
                    cl_event launched) {
  Readbacks enqueued;
  for (const ReadbackPtr& readback : readbacks) {
    const auto finish = [readback](bool succeeded) {
      const MemoryLock lock;
      if (succeeded) finishReadback(*readback);
    };
    cl_event event = read(route, launch, *readback, readback->after, {&launched, 1}, finish);
    if (event == nullptr) continue;
    BUFSCOPE_REAL(route, clReleaseEvent)(event);
    enqueued.push_back(readback);
  }
  return enqueued;
}

void finishReadback(Readback& readback) {
  if (std::exchange(readback.finished, true)) return;
  judgeLoads(readback);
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

}  // namespace bufscope::agent
