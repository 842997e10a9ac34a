#include "capture/agent/pipeline/followed_command.h"

#include "capture/agent/base/readable.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/hashing/budget.h"
#include "capture/agent/memory/kernel_arguments.h"
#include "capture/agent/memory/mapped_regions.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/memory/transfers.h"
#include "capture/agent/memory/uses.h"
#include "capture/agent/pipeline/completion.h"
#include "capture/wire/memory_flags.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Api;
using wire::Field;

constexpr std::size_t kRowPitchOut = 6;
constexpr std::size_t kSlicePitchOut = 7;

constinit std::atomic<std::uint64_t> unfollowedLaunches = 0;

bool reachesHostMemory(cl_kernel kernel) {
  const MemoryLock lock;
  const KernelBindings* bound = bindingsOf(kernel);
  if (bound == nullptr) return false;
  const auto reaches = [](const KernelArgument& argument) {
    const View* view = findAwakeView(argument.value);
    return argument.pointer != 0 ||
           (view != nullptr && (view->storage->hasHostMemory() || view->storage->dmaBuf != 0 ||
                                view->storage->limit != wire::Limit::None));
  };
  return !bound->indirect.empty() || std::ranges::any_of(bound->arguments, reaches);
}

/// Lets launches on memory that the host does not see pass untouched. Only a user event could hold
/// one of them back until after a later map.
bool needsFollowing(const Call& call) {
  if (checkers().needEveryLaunch || isAnyInFlight() || hasUnsetUserEvents() ||
      call.info().action != Action::Launch || call.api() == Api::clEnqueueNativeKernel ||
      (isAnyHostMemoryListed() && reachesHostMemory(call.argument<cl_kernel>(1))))
    return true;
  unfollowedLaunches.fetch_add(1, std::memory_order_relaxed);
  return false;
}

/// How the driver has laid out the mapped region that a map call returned.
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

/// The mapped region of an array lies as the array does, whatever the driver made of its private
/// copy.
void givePitches(const Call& call, const Use& use, const MappedRegion& mappedRegion) {
  const View* view = findView(use.handle);
  if (call.api() != Api::clEnqueueMapImage || view == nullptr || mappedRegion.pages) return;
  auto* row = call.argument<std::size_t*>(kRowPitchOut);
  auto* slice = call.argument<std::size_t*>(kSlicePitchOut);
  if (row != nullptr && !view->rowsAreLayers) *row = mappedRegion.host.rowPitch;
  if (slice != nullptr && *slice != 0)
    *slice = view->rowsAreLayers ? mappedRegion.host.rowPitch : mappedRegion.host.slicePitch;
}

}  // namespace

FollowedCommand::FollowedCommand(Call& call, cl_command_queue queue, const QueueTraits& traits)
    : call_(call), enqueue_{call, traits} {
  if (!followsMemory() || !needsFollowing(call)) return;
  const SyscallScope syscalls;
  auto waits = waitListOf(call);
  if (!waits) return;  // The driver will refuse it.
  const std::size_t programsWaits = waits->size();
  enqueue_.waits = std::move(*waits);
  enqueue_.command = std::make_shared<Command>();
  begin(queue);
  // The checkers' own calls to the driver belong to this one's time.
  if (checkers().needExactCompletion || enqueue_.callsDriver) call.begin();
  checkers().tell<&Checker::beforeForward>(enqueue_);
  applyEdits(programsWaits);
}

void FollowedCommand::begin(cl_command_queue queue) {
  std::optional<MemoryLock> lock(&call_);
  Command& command = *enqueue_.command;
  describeCommand(call_, command);
  if (!command.hostSide().isEmpty()) {
    lock.reset();
    checkers().tell<&Checker::onHostSideKnown>(enqueue_);
    lock.emplace(&call_);
  }
  command.id = nextId();
  command.launchesBefore = unfollowedLaunches;
  if (!command.uses.empty() || !command.hostSide().isEmpty()) {
    call_.record().add(Field::Followed, command.id);
    command.early = isEarlyHandOver(command.stack);
  }
  const Action action = command.action();
  command.order = {.queue = queue,
                   .outOfOrder = enqueue_.queue.outOfOrder,
                   .holdsBackQueue = action == Action::Barrier};
  findPredecessors(
      command, enqueue_.waits,
      (action == Action::Marker || action == Action::Barrier) && enqueue_.waits.empty());
  if (command.api == Api::clEnqueueNativeKernel) beginReachingAll(command);
  if (action == Action::Unmap && !command.uses.empty()) closeMappedRegion();

  checkers().tell<&Checker::planEnqueue>(enqueue_);
  for (Use& use : command.uses) beginUse(command, use);
  beginHostSide(command);
  checkers().tell<&Checker::beforeEnqueue>(enqueue_);
}

void FollowedCommand::closeMappedRegion() {
  Command& unmap = *enqueue_.command;
  Use& use = unmap.uses.front();
  unmap.mappedRegion =
      claimMappedRegion(*use.storage, use.handle, call_.argument(call_.indexOf(Field::Pointer)));
  if (!unmap.mappedRegion) return;
  use.rows = Rows::of(unmap.mappedRegion->offsets);
  checkers().tell<&Checker::beforeUnmap>(*use.storage, *unmap.mappedRegion);
  if (use.storage->array) return;
  // From here on the memory is the driver's, to change or to free.
  for (Command* transfer : transfersAt(unmap.mappedRegion->bounds())) loosenHostSide(*transfer);
}

void FollowedCommand::applyEdits(std::size_t programsWaits) {
  if (enqueue_.hostPointer) call_.replace(call_.indexOf(Field::Pointer), *enqueue_.hostPointer);
  if (enqueue_.waits.size() == programsWaits) return;
  const std::size_t list = call_.indexOf(Field::Wait);
  call_.replace(list - 1, enqueue_.waits.size());
  call_.replace(list, enqueue_.waits.data());
}

void FollowedCommand::addMappedRegion() {
  Command& map = *enqueue_.command;
  const Use& use = map.uses.front();
  if (use.storage->isSvm && use.storage->freed) return;
  const Rows drivers = driversRows(call_, use);
  if (drivers.begin == 0 || map.hostSideIsLoose || !drivers.isSound()) {
    use.storage->stopWatching(wire::Limit::UnknownLayout);
    return;
  }
  const auto mappedRegion = map.mappedRegion = std::make_shared<MappedRegion>();
  mappedRegion->host = drivers;
  mappedRegion->offsets = use.rows.bounds();
  mappedRegion->map = map.id;
  mappedRegion->mapCommand = enqueue_.command;
  mappedRegion->handle = use.handle;
  mappedRegion->flags = wire::mapFlagsOf(call_.argument(call_.indexOf(Field::Flags)));
  mappedRegion->early = map.early;
  mappedRegion->isImage = use.isImage;
  checkers().tell<&Checker::placeMappedRegion>(enqueue_, *mappedRegion);
  if (map.staged) {
    call_.setResult(reinterpret_cast<void*>(mappedRegion->host.begin));
    givePitches(call_, use, *mappedRegion);
  } else if (use.storage->shadowed) {
    use.storage->stopWatching(wire::Limit::UnknownLayout);
  }
  agent::addMappedRegion(*use.storage, mappedRegion);
  checkers().tell<&Checker::onMappedRegionOpened>(map);
}

/// Older versions of OpenCL let a blocking write return as soon as it has copied its source.
bool FollowedCommand::isDoneForSure() const {
  const Command& command = *enqueue_.command;
  cl_event event = enqueue_.event;
  if (command.hostSource.isEmpty() || !command.hostDestination.isEmpty()) return true;
  if (event == nullptr || threadState().callbackDepth != 0) return false;
  if (checkers().needExactCompletion)
    return BUFSCOPE_REAL(call_.route(), clWaitForEvents)(1, &event) == CL_SUCCESS;
  return query<cl_int>(BUFSCOPE_REAL(call_.route(), clGetEventInfo), event,
                       CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
}

void FollowedCommand::accept(bool forSure) {
  Command& command = *enqueue_.command;
  if (command.action() == Action::Map && !command.uses.empty()) addMappedRegion();
  if (command.action() == Action::Unmap && command.mappedRegion) {
    Storage& storage = *command.uses.front().storage;
    retireMappedRegion(storage, std::exchange(command.mappedRegion, nullptr));
    checkers().tell<&Checker::onSettle>(storage, command.early, true);
  }
  for (const Use& use : command.uses) checkers().tell<&Checker::onStorageChanged>(*use.storage);
  abandon(putInFlight(enqueue_.command, enqueue_.event));
  if (const CommandPtr follower = std::move(enqueue_.follower)) {
    follower->id = nextId();
    follower->order = {.queue = command.order.queue, .waits = {enqueue_.command}};
    abandon(putInFlight(follower, nullptr));
  }
  if (!command.blocking) return;
  Commands complete;
  learnOf(enqueue_.command, complete);
  completeCommands(complete, forSure);
}

void FollowedCommand::answered(cl_event event) {
  if (!enqueue_.command) return;
  const SyscallScope syscalls;
  Command& command = *enqueue_.command;
  const bool accepted = call_.succeeded();
  enqueue_.event = event;
  checkers().tell<&Checker::afterForward>(enqueue_);
  const bool forSure = accepted && command.blocking && isDoneForSure();
  {
    const MemoryLock lock;
    checkers().tell<&Checker::afterEnqueue>(enqueue_);
    if (accepted) {
      accept(forSure);
    } else {
      if (command.mappedRegion) command.mappedRegion->closing = false;
      abandon({enqueue_.command});
    }
  }
  checkers().tell<&Checker::beforeReturn>(enqueue_);
}

}  // namespace bufscope::agent
