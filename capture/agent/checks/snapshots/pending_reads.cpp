#include "capture/agent/checks/snapshots/pending_reads.h"

#include <unistd.h>

#include "capture/agent/driver/own_calls.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/memory/progress.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

constexpr std::size_t kMostPendingReads = 256;

/// False if it did not come true in time. The program may be the one to let a command go on.
bool pollUntil(const std::function<bool()>& isDone) {
  constexpr std::uint64_t kPatience = 10 * wire::kSecond;
  constexpr useconds_t kPause = 100;
  for (const std::uint64_t start = wire::now(); !isDone(); usleep(kPause))
    if (wire::now() - start > kPatience) return false;
  return true;
}

/// Oclgrind runs the commands inside a flush, and would wait there for the user event.
void flushIfSafe(const ReadQueue& queue) {
  if (!hasUnsetUserEvents()) BUFSCOPE_REAL(queue.route, clFlush)(queue.queue);
}

}  // namespace

PendingReads::PendingReads()
    : mostBytes_(std::min<std::uint64_t>(
          std::uint64_t{1} * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4,
          sizeof(void*) == 8 ? 2 * wire::kMaxKeptBytes : wire::kMaxKeptBytes / 2)) {}

void PendingReads::add(std::shared_ptr<MemoryReads> reads, const EventPtr& last, cl_event launch,
                       bool isNext) {
  const auto entry = std::make_shared<Entry>(Entry{std::move(reads), last, launch, isNext});
  {
    const std::lock_guard lock(mutex_);
    entries_.push_back(entry);
    ++count_;
    bytes_ += entry->reads->bytes();
  }
  const ReadQueue& queue = entry->reads->queue();
  whenDone(queue.route, last.get(), [this, entry](bool succeeded) {
    end(entry, succeeded);
    // None is added once it has ended.
    for (const auto& then : entry->continuations) then();
  });
  // So that makeRoom() has something to wait for.
  if (bytes_ > mostBytes_ / 4 || count_ > kMostPendingReads / 4) flushIfSafe(queue);
  if (!entry->reads->hasCopies()) return;
  process_ = getpid();
  // A program may make its last calls in callbacks. This runs before the driver's own clean-up.
  static PendingReads* const kOnly = this;
  [[maybe_unused]] static const int kIsRegistered = std::atexit([] { kOnly->collectAtExit(); });
}

void PendingReads::collectAtExit() {
  if (process_ != getpid() || threadState().activeFrame != 0) return;
  const auto all = entries();
  if (all.empty()) return;
  const OwnCalls own(all.front().first->reads->queue().route);
  collect(true);
}

std::vector<std::pair<PendingReads::EntryPtr, EventPtr>> PendingReads::entries() {
  std::vector<std::pair<EntryPtr, EventPtr>> all;
  const std::lock_guard lock(mutex_);
  all.reserve(entries_.size());
  for (const EntryPtr& entry : entries_) all.emplace_back(entry, entry->last);
  return all;
}

bool PendingReads::remove(const EntryPtr& entry) {
  const std::lock_guard lock(mutex_);
  if (std::erase(entries_, entry) == 0) return false;
  --count_;
  bytes_ -= entry->reads->bytes();
  isStalled_ = false;
  return true;
}

void PendingReads::end(const EntryPtr& entry, bool succeeded) {
  succeeded ? entry->reads->sendArrived() : entry->reads->discard();
  EventPtr released;
  {
    const std::lock_guard lock(mutex_);
    released = std::move(entry->last);
  }
  // Copies are freed outside callbacks, too.
  if (!entry->reads->hasCopies()) remove(entry);
}

bool PendingReads::endIfDone(const EntryPtr& entry, cl_event last) {
  const cl_int status = query<cl_int>(BUFSCOPE_REAL(entry->reads->queue().route, clGetEventInfo),
                                      last, CL_EVENT_COMMAND_EXECUTION_STATUS)
                            .value_or(CL_QUEUED);
  if (status <= CL_COMPLETE) end(entry, status == CL_COMPLETE);
  return status <= CL_COMPLETE;
}

void PendingReads::collect(bool asks) {
  if (threadState().callbackDepth != 0) return;
  for (const auto& [entry, last] : entries()) {
    const bool hasEnded = !last || (asks && endIfDone(entry, last.get()));
    if (hasEnded && entry->reads->hasCopies() && remove(entry)) entry->reads->sendCopies();
  }
}

bool PendingReads::makeRoom(std::uint64_t bytes, const ReadQueue& queue) {
  const auto hasRoom = [&] { return bytes_ + bytes <= mostBytes_ && count_ < kMostPendingReads; };
  if (hasRoom()) return true;
  if (bytes > mostBytes_ || isStalled_ || threadState().callbackDepth != 0) return false;
  flushIfSafe(queue);
  isStalled_ = !pollUntil([&] {
    collect(true);
    return hasRoom();
  });
  return !isStalled_;
}

std::vector<EventPtr> PendingReads::behind(std::span<const cl_event> launches, cl_context context) {
  std::vector<EventPtr> events;
  const std::lock_guard lock(mutex_);
  for (const EntryPtr& entry : entries_)
    if (entry->last && entry->launch != nullptr && entry->reads->queue().context == context &&
        std::ranges::count(launches, entry->launch) != 0)
      events.push_back(entry->last);
  return events;
}

void PendingReads::waitBehind(std::span<const cl_event> launches) {
  for (const auto& pending : entries()) {
    const EntryPtr& entry = pending.first;
    cl_event last = pending.second.get();
    if (last == nullptr || entry->launch == nullptr ||
        std::ranges::count(launches, entry->launch) == 0)
      continue;
    // Another thread may have put a command that waits for a user event in front of the reads.
    if (entry->isNext || !hasUnsetUserEvents())
      BUFSCOPE_REAL(entry->reads->queue().route, clWaitForEvents)(1, &last);
    if (!pollUntil([&] { return endIfDone(entry, last); })) entry->reads->discard();
  }
  collect(true);
}

bool PendingReads::runBehind(cl_event launch, const std::function<void()>& then) {
  for (const auto& [entry, last] : entries()) {
    if (!last || entry->launch != launch) continue;
    const Route& route = entry->reads->queue().route;
    const OwnCalls own(route);
    BUFSCOPE_REAL(route, clRetainEvent)(launch);
    {
      const std::lock_guard lock(mutex_);
      if (entry->last) {
        entry->continuations.emplace_back([then, launch, &route] {
          then();
          BUFSCOPE_REAL(route, clReleaseEvent)(launch);
        });
        return true;
      }
    }
    BUFSCOPE_REAL(route, clReleaseEvent)(launch);
  }
  return false;
}

}  // namespace bufscope::agent
