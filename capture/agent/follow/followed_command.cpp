#include "capture/agent/follow/followed_command.h"

#include "capture/agent/driver.h"
#include "capture/agent/follow/completion.h"
#include "capture/agent/follow/follow.h"
#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/follow/shared_memory.h"
#include "capture/agent/record/readable.h"
#include "capture/agent/settings.h"
#include "capture/agent/watch/dma_buf_watch.h"
#include "capture/agent/watch/storage_watch.h"
#include "capture/agent/watch/touches.h"
#include "capture/agent/watch/transfer_watch.h"
#include "capture/agent/watch/uploads.h"
#include "capture/agent/watch/window_watch.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Api;
using wire::Field;

constexpr std::size_t kRowPitchOut = 6;
constexpr std::size_t kSlicePitchOut = 7;

constinit std::atomic<std::uint64_t> unfollowedLaunches = 0;

/// Lets the launches of a program whose memory the host never sees pass untouched. Only a user
/// event could hold one of them back until after a later map.
bool matters(const Call& call) {
  if (emulates() || isAnyInFlight() || isAnyHostMemoryListed() || isAnyDmaBufWatched() ||
      hasUnsetUserEvents())
    return true;
  if (call.info().action != Action::Launch || call.api() == Api::clEnqueueNativeKernel) return true;
  unfollowedLaunches.fetch_add(1, std::memory_order_relaxed);
  return false;
}

/// How the driver has laid out the window that a map call returned.
Rows driversRows(const Call& call, const Use& use) {
  Rows rows = use.rows.movedTo(call.info().byPointer ? call.argument(call.indexOf(Field::Pointer))
                                                     : call.result());
  if (call.api() != Api::clEnqueueMapImage) return rows;
  const auto pitch = [&](std::size_t index) {
    return readValue<std::size_t>(call.argument<void*>(index)).value_or(0);
  };
  const View* view = findView(use.handle);
  rows.slicePitch = pitch(kSlicePitchOut);
  rows.rowPitch = view != nullptr && view->rowsAreLayers ? rows.slicePitch : pitch(kRowPitchOut);
  return rows;
}

/// The window of an array lies as the array does, whatever the driver made of its private copy.
void givePitches(const Call& call, const Use& use, const Window& window) {
  const View* view = findView(use.handle);
  if (call.api() != Api::clEnqueueMapImage || view == nullptr || window.pages) return;
  auto* row = call.argument<std::size_t*>(kRowPitchOut);
  auto* slice = call.argument<std::size_t*>(kSlicePitchOut);
  if (row != nullptr && !view->rowsAreLayers) *row = window.host().rowPitch;
  if (slice != nullptr && *slice != 0)
    *slice = view->rowsAreLayers ? window.host().rowPitch : window.host().slicePitch;
}

}  // namespace

FollowedCommand::FollowedCommand(Call& call, cl_command_queue queue, const QueueTraits& traits)
    : call_(call), traits_(traits) {
  if (!followsMemory() || !matters(call)) return;
  const Unnoticed unnoticed;
  const auto programs = waitListOf(call);
  if (!programs) return;  // The driver will refuse it.
  command_ = std::make_shared<Command>();
  if (emulates()) emulated_.emplace(call, *command_, traits);
  begin(queue, *programs);
  if (!emulated_) return;

  call.begin();
  waits_ = *programs;
  readBefore(call.route(), *command_, readbacks_, waits_);
  readsBefore_.assign(waits_.begin() + std::ssize(*programs), waits_.end());
  emulated_->prepare(waits_);
  if (waits_.size() == programs->size()) return;
  const std::size_t list = call.indexOf(Field::Wait);
  call.replace(list - 1, waits_.size());
  call.replace(list, waits_.data());
}

void FollowedCommand::begin(cl_command_queue queue, const std::vector<cl_event>& waits) {
  const MemoryLock lock(&call_);
  Command& command = *command_;
  command.id = nextId();
  command.launchesBefore = unfollowedLaunches;
  describeCommand(call_, command);
  if (!command.uses.empty() || !command.hostSource.isEmpty() ||
      !command.hostDestination.isEmpty()) {
    call_.record().add(Field::Followed, command.id);
    command.early = isEarlyHandOver(command.stack);
  }
  const Action action = command.action();
  command.order = {.queue = queue,
                   .outOfOrder = traits_.outOfOrder,
                   .holdsBackQueue = action == Action::Barrier};
  beginSuccession(command, waits,
                  (action == Action::Marker || action == Action::Barrier) && waits.empty());

  if (command.api == Api::clEnqueueNativeKernel) beginReachingAll(command);

  if (action == Action::Unmap && !command.uses.empty()) {
    Use& use = command.uses.front();
    command.window =
        claimWindow(*use.storage, use.handle, call_.argument(call_.indexOf(Field::Pointer)));
    if (command.window) {
      use.rows = Rows::of(command.window->offsets);
      lookAtClosingWindow(*use.storage, *command.window);
    }
  }
  if (emulated_) emulated_->plan();
  compareUpload(command);
  for (Use& use : command.uses) beginUse(command, use);
  noteHostSide(command);
  beginHostSide(command);
  if (!emulated_) return;
  // Where reads block, one behind a user event of the program's would never return.
  readbacks_ = planReadbacks(command, !hasUnsetUserEvents());
  guardHostSide(command);
  for (const Use& use : command.uses) guard(*use.storage);
}

bool FollowedCommand::needsEvent() const {
  if (!emulated_) return false;
  return command_->delivery || command_->action() == Action::Map || !readbacks_.empty() ||
         command_->blocking;
}

void FollowedCommand::openWindow() {
  Command& map = *command_;
  const Use& use = map.uses.front();
  if (use.storage->isSvm && use.storage->freed) return;
  const Rows drivers = driversRows(call_, use);
  if (drivers.begin == 0 || map.hostSideIsLoose || !drivers.isSound()) {
    use.storage->stopWatching(wire::Limit::UnknownLayout);
    return;
  }
  const auto window = map.window = std::make_shared<Window>();
  window->print = Fingerprint(drivers);
  window->offsets = use.rows.bounds();
  window->map = map.id;
  window->mapCommand = command_;
  window->handle = use.handle;
  window->flags = call_.argument(call_.indexOf(Field::Flags));
  window->early = map.early;
  if (use.storage->emulated) {
    emulated_->replaceWindow(*window, drivers);
    if (map.delivery)
      givePitches(call_, use, *window);
    else
      use.storage->stopWatching(wire::Limit::UnknownLayout);
  }
  lookAtHostSidesAt(window->bounds());
  agent::openWindow(*use.storage, window);
  // One of those launches may be writing it still.
  if (!map.blocking && use.storage->launchesOutlasted == map.launchesBefore)
    beginHostSideOfMap(map);
}

/// Older versions of OpenCL let a blocking write return as soon as it has copied its source.
bool FollowedCommand::isDoneForSure(cl_event event) const {
  if (command_->hostSource.isEmpty() || !command_->hostDestination.isEmpty()) return true;
  if (event == nullptr || threadState().callbackDepth != 0) return false;
  if (emulated_) return BUFSCOPE_REAL(call_.route(), clWaitForEvents)(1, &event) == CL_SUCCESS;
  return query<cl_int>(BUFSCOPE_REAL(call_.route(), clGetEventInfo), event,
                       CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
}

void FollowedCommand::accept(cl_event event, const Readbacks& reading, bool forSure) {
  Command& command = *command_;
  noteHostSideAccepted(command);
  if (command.action() == Action::Unmap && command.window) {
    Storage& storage = *command.uses.front().storage;
    retireWindow(storage, std::exchange(command.window, nullptr));
    settle(storage, command.early);
  }
  for (const Use& use : command.uses) guard(*use.storage);
  abandon(enterSuccession(command_, event));
  if (!reading.empty()) enterReadbacks(command_, reading);
  if (!command.blocking) return;
  Commands complete;
  learnOf(command_, complete);
  completeCommands(complete, forSure);
}

void FollowedCommand::answered(cl_event event) {
  if (!command_) return;
  const Unnoticed unnoticed;
  const Route& route = call_.route();
  Command& command = *command_;
  for (cl_event read : readsBefore_) BUFSCOPE_REAL(route, clReleaseEvent)(read);
  const bool accepted = call_.succeeded();
  const Readbacks reading =
      accepted && event != nullptr ? readAfter(route, command, readbacks_, event) : Readbacks();
  const bool forSure = accepted && command.blocking && isDoneForSure(event);
  DeliveryPtr delivery;
  {
    const MemoryLock lock;
    if (emulated_) emulated_->answered();
    if (accepted && command.action() == Action::Map && !command.uses.empty()) openWindow();
    delivery = command.delivery;
    if (accepted) {
      accept(event, reading, forSure);
    } else {
      if (command.window) command.window->closing = false;
      abandon({command_});
    }
  }
  if (!delivery) return;
  if (!accepted || command.blocking)
    noteDriverDone(delivery, accepted);
  else if (event != nullptr)
    whenDone(route, event, [delivery](bool succeeded) { noteDriverDone(delivery, succeeded); });
}

}  // namespace bufscope::agent
