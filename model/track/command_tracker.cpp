#include "model/track/command_tracker.h"

#include <algorithm>

#include "capture/wire/memory_flags.h"
#include "capture/wire/opaque.h"
#include "model/track/fact_tracker.h"
#include "model/track/uses.h"

namespace bufscope {

using wire::Action;
using wire::Api;
using wire::Field;

namespace {

void noteWrite(const Command& command, const Use& use, Time now) {
  Memory& root = use.memory->root();
  const bool maps = command.action() == Action::Map;
  // Pointers in SVM that is itself const may lead back into it.
  const bool writes = use.writes() || (command.isKernels(use) && !use.code && root.isAllocation());
  const bool hostMayWrite =
      maps ? command.flags != CL_MAP_READ : command.isKernels(use) && !root.openMaps.empty();
  if (writes || hostMayWrite) root.lastWrite = now;
  if (writes)
    root.deviceAheadUntil = kOpenEnd;
  else if (maps && use.region == root.whole())
    root.deviceAheadUntil = std::min(root.deviceAheadUntil, now);
}

void countIfUnknown(const Command& command, UnjudgedTally& unjudged) {
  const auto isUndecided = [](const Use& use) {
    return use.parameter != Use::kNoParameter && !use.code;
  };
  if (!command.kernel || std::ranges::none_of(command.uses, isUndecided)) return;
  command.kernel->facts ? unjudged.add(Omission::UndecidedArgument)
                        : unjudged.add(command.kernel->unknownBecause);
}

}  // namespace

CommandTracker::CommandTracker(Process& process, ObjectTracker& objects, Observers& observers)
    : process_(process),
      objects_(objects),
      observers_(observers),
      order_(
          [this](const NodePtr& node) {
            const auto command = std::static_pointer_cast<Command>(node);
            if (command->queue && !command->refused) observers_.notify<&Observer::onAdmit>(command);
          },
          [this](const NodePtr& node) { completed(static_cast<Command&>(*node)); },
          [this] { process_.unjudged->add(Omission::ManyQueues); }) {}

void CommandTracker::advance(Time time, bool endsLastCall) {
  ++sequence_;
  now_ = time;
  if (unplaced_ && !endsLastCall) place(std::exchange(unplaced_, nullptr));
}

CommandPtr CommandTracker::commandOf(std::uint64_t event) const {
  const Event* found = process_.objects.find<Event>(event);
  return found != nullptr ? found->command.lock() : nullptr;
}

void CommandTracker::flush(Queue& queue, const Moment& moment) {
  queue.flushedUpTo = queue.length();
  observers_.notify<&Observer::onFlush>(queue, moment);
}

void CommandTracker::begin(Call& call) {
  const Action action = call.action();
  const wire::Record inputs = call.inputs();
  if (wire::enqueues(action)) return beginEnqueue(call);
  if (action == Action::SetUserEvent) return setUserEvent(call);

  if (action == Action::Wait) {
    call.blocks = true;
    inputs.forEach(Field::Wait, [&](std::uint64_t handle) {
      const Event* event = process_.objects.find<Event>(handle);
      if (event != nullptr && event->owner && event->owner->type == ObjectType::Queue)
        flush(static_cast<Queue&>(*event->owner), call);
    });
  } else if (action == Action::Flush || action == Action::Finish ||
             call.api == Api::clReleaseCommandQueue) {
    call.blocks = action == Action::Finish;
    if (Queue* queue = process_.objects.find<Queue>(inputs.get(Field::Queue))) {
      flush(*queue, call);
      call.finishesUpTo = queue->length();
    }
  } else if (const auto id = inputs.find(Field::Callback)) {
    const auto type = typeOf(call.fields[0]);
    if (type != ObjectType::Event && type != ObjectType::Memory) return;
    Object& subject = process_.objects.findOrAdopt(*type, call.values[0], call);
    ++subject.pendingCallbacks;
    callbacks_[*id] = subject.shared_from_this();
  }
}

void CommandTracker::beginEnqueue(Call& call) {
  const wire::Record inputs = call.inputs();
  ObjectTable& objects = process_.objects;
  // Not make_shared, whose whole block a leaked event's weak pointer would keep.
  CommandPtr command = std::make_unique<Command>();
  command->call = call;
  command->readyAt = sequence_;
  command->queue = objects.share<Queue>(inputs.get(Field::Queue), call);
  if (const auto* recorded = objects.find<CommandBuffer>(inputs.get(Field::CommandBuffer));
      !command->queue && recorded != nullptr && recorded->owner &&
      recorded->owner->type == ObjectType::Queue)
    command->queue = std::static_pointer_cast<Queue>(recorded->owner);
  if (!command->queue) return;

  call.blocks = command->blocking = inputs.get(Field::Blocking) != 0;
  command->flags = inputs.get(Field::Flags);
  if (call.action() == Action::Map) command->flags = wire::mapFlagsOf(command->flags);
  command->followed = inputs.get(Field::Followed);
  command->contentsChecked = process_.checks.level >= wire::CheckLevel::Contents;
  command->hostAddress = hostAddressOf(call, objects);
  if (!wire::launchesNothing(call.api, inputs)) command->uses = usesOf(call, objects);
  if (call.action() == Action::Transfer && command->hostAddress != 0) {
    const Region side = hostSideOf(call, *command);
    command->hostFirst = side.offset;
    command->hostEnd = side.end();
  }
  for (const Use& use : command->uses)
    if (use.region.isHuge()) process_.unjudged->add(Omission::HugeRectangle);
  if (const Kernel* kernel = objects.find<Kernel>(inputs.get(Field::Kernel))) {
    command->kernel = kernel->signature;
    if (!wire::launchesNothing(call.api, inputs)) command->settings = kernel->settings;
    command->reachesAll = kernel->reachesAll;
  }
  command->hasFreeCallback = call.action() == Action::QueuedFree && inputs.has(Field::Callback);
  if (command->hasFreeCallback) freeCallbacks_[inputs.get(Field::Callback)] = command;
  command->waitsUnknown = inputs.find(Field::Unreadable) == number(Field::Wait);
  inputs.forEach(Field::Wait, [&](std::uint64_t handle) {
    const Event* event = objects.find<Event>(handle);
    command->waitsUnknown |= event == nullptr || event->adopted ||
                             wire::infoOf(event->created.api).action == Action::CreateShared;
    if (CommandPtr awaited = commandOf(handle)) command->waits.push_back(std::move(awaited));
  });
  command->hasWaitList = inputs.has(Field::Wait);
  call.command = unplaced_ = std::move(command);
}

void CommandTracker::place(const CommandPtr& command) {
  Queue& queue = *command->queue;
  objects_.announce(queue);
  std::vector<NodePtr> waits(command->waits.begin(), command->waits.end());
  // What cannot be seen might be anything, so it is taken to be everything.
  if (command->waitsUnknown) {
    process_.unjudged->add(Omission::UnknownWait);
    for (const auto& [id, other] : busyQueues_)
      std::ranges::copy(Order::latest(other->order), std::back_inserter(waits));
  }

  const Action action = command->action();
  const bool synchronises = action == Action::Marker || action == Action::Barrier;
  order_.place(command, queue.order, std::move(waits),
               {.followsWholeQueue = synchronises && !command->hasWaitList,
                .holdsBackQueue = action == Action::Barrier});
  if (queue.unfinished++ == 0) busyQueues_.emplace(queue.info.id, command->queue);
  ObjectTracker::addDependent(queue);
  for (const Use& use : command->uses) ObjectTracker::addDependent(*use.memory);
  if (command->blocking) flush(queue, command->call);
}

MappingPtr CommandTracker::accept(const CommandPtr& command) {
  if (unplaced_ == command) place(std::exchange(unplaced_, nullptr));
  for (const Use& use : command->uses) {
    objects_.announce(*use.memory);
    Memory& root = use.memory->root();
    root.onSeveralDevices |= root.device != nullptr && root.device != command->queue->device;
    root.device = command->queue->device;
    noteWrite(*command, use, now_);
  }
  countIfUnknown(*command, *process_.unjudged);
  return command->action() == Action::Unmap ? closeMapping(command) : nullptr;
}

void CommandTracker::openMapping(const CommandPtr& command, std::uint64_t pointer) {
  if (command->uses.empty()) return;
  Memory& memory = *command->uses.front().memory;
  if (!memory.needsMaps() || (memory.isAllocation() && !memory.isHeld())) {
    ++memory.info.maps;
    return observers_.notify<&Observer::onChange>(memory);
  }
  const Region& region = command->uses.front().region;
  auto mapping =
      makeLocal<Mapping>(Mapping{&memory, region, command->flags, pointer, now_, command});
  command->mapping = mapping;
  memory.openMaps.emplace(pointer, std::move(mapping));
  mapped_[&memory] = command->uses.front().memory;

  // An image's offsets count in a layout of the tracker's own, so only its first byte compares.
  const bool comparable = !memory.adopted && (!memory.image || region.offset == memory.origin);
  if (comparable && memory.firstMapBase == 0) memory.firstMapBase = pointer - region.offset;
  if (comparable && memory.firstMapBase != pointer - region.offset)
    memory.info.mapPointerStable = false;
  ++memory.info.maps;
  observers_.notify<&Observer::onChange>(memory);
}

MappingPtr CommandTracker::closeMapping(const CommandPtr& command) {
  if (command->uses.empty()) return nullptr;
  Use& use = command->uses.front();
  // Of several maps at one address any may be meant. Closing one for writing first blames least.
  const auto [first, last] = use.memory->openMaps.equal_range(command->hostAddress);
  auto closed =
      std::find_if(first, last, [](const auto& open) { return open.second->forWriting(); });
  if (closed == last) closed = first;
  if (closed == last) return nullptr;
  MappingPtr mapping = use.memory->openMaps.extract(closed).mapped();
  if (use.memory->openMaps.empty()) mapped_.erase(use.memory.get());
  mapping->unmap = command;
  command->flags = mapping->flags;
  command->mapping = mapping;
  use.region = mapping->region;
  rememberClosedMap(*mapping);
  return mapping;
}

void CommandTracker::endEnqueue(Call& call, const wire::Record& outputs) {
  const CommandPtr& command = call.command;
  command->returned = call.end;
  command->status = call.status;
  command->refused = call.status != 0;
  if (command->refused) {
    if (unplaced_ == command) unplaced_ = nullptr;
    // An older driver takes an empty launch for a mistake, and the program misses its result.
    if (!command->inQueue.strand && wire::launchesNothing(call.api, call.inputs()))
      command->uses = usesOf(call, process_.objects);
    observers_.notify<&Observer::onEnqueue>(command);
    command->waits = {};
    if (command->inQueue.strand) order_.open(command, 0);
    return;
  }

  const MappingPtr closed = accept(command);
  if (command->action() == Action::Map)
    openMapping(command,
                (wire::infoOf(call.api).byPointer ? call.inputs() : outputs).get(Field::Pointer));
  if (const auto id = outputs.find(Field::Command)) {
    command->awaitsTimes = true;
    awaitingTimes_[*id] = command;
  }
  if (command->queue->device != nullptr && (outputs.get(Field::Flags) & wire::kNotSampled) != 0)
    ++command->queue->device->unsampledCommands;
  if (const std::uint64_t handle = outputs.get(Field::Event)) {
    Event& event = objects_.createEvent(handle, call, command->queue);
    event.command = command;
    event.kernel = command->kernel;
    event.memories.reserve(command->uses.size());
    for (const Use& use : command->uses) ++event.memories.emplace_back(use.memory)->heldEvents;
    objects_.announce(event);
  }
  observers_.notify<&Observer::onEnqueue>(command);
  command->waits = {};
  order_.open(command, 0);
  if (command->isComplete() && !command->awaitsTimes) draw(*command, std::nullopt);
}

void CommandTracker::setUserEvent(const Call& call) {
  Event* event = process_.objects.find<Event>(call.inputs().get(Field::Event));
  const auto status = static_cast<std::int32_t>(call.inputs().get(Field::Value));
  if (event == nullptr || !event->unsetUserEvent || status > CL_COMPLETE) return;
  const CommandPtr gate = std::exchange(event->unsetUserEvent, nullptr);
  gate->completeAt = sequence_;
  gate->cancelled = status < CL_COMPLETE;
  order_.open(gate, sequence_);
}

void CommandTracker::endWait(const Call& call, bool returned) {
  const wire::Record inputs = call.inputs();
  Queue* finished = call.action() == Action::Finish
                        ? process_.objects.find<Queue>(inputs.get(Field::Queue))
                        : nullptr;
  std::vector<NodePtr> targets;
  if (call.command) {
    targets.push_back(call.command);
  } else if (finished != nullptr) {
    targets = Order::latest(finished->order);
    std::erase_if(targets,
                  [&](const NodePtr& node) { return node->inQueue.index > call.finishesUpTo; });
  } else {
    inputs.forEach(Field::Wait, [&](std::uint64_t handle) {
      if (CommandPtr command = commandOf(handle)) targets.push_back(std::move(command));
    });
  }
  observers_.notify<&Observer::onWait>(call, std::span<const NodePtr>(targets));
  if (!returned) return;

  if (finished != nullptr) order_.completeQueue(finished->order, call.finishesUpTo, sequence_);
  for (const NodePtr& target : targets) order_.complete(*target, sequence_);

  bool waitedForUnknown = inputs.has(Field::Unreadable);
  if (call.action() == Action::Wait)
    inputs.forEach(Field::Wait, [&](std::uint64_t handle) {
      const Event* event = process_.objects.find<Event>(handle);
      waitedForUnknown |= event == nullptr || event->adopted;
    });
  if (!waitedForUnknown) return;
  process_.unjudged->add(Omission::UnknownWait);
  finishEverything(call);
}

void CommandTracker::endOpaque(const Call& call) {
  const wire::OpaqueName name(call.text);
  if (name.isSetter() || call.values.empty()) return;
  Queue* queue = process_.objects.find<Queue>(call.values[0]);
  // Without a Count, the capture does not show its wait list.
  if (name.waitsForAll() || (queue != nullptr && !call.inputs().has(Field::Count)))
    return finishEverything(call);
  if (queue != nullptr) {
    flush(*queue, call);
    order_.completeQueue(queue->order, queue->length(), sequence_);
  }
  call.inputs().forEach(Field::Wait, [this](std::uint64_t event) {
    if (const CommandPtr awaited = commandOf(event)) order_.complete(*awaited, sequence_);
  });
}

void CommandTracker::finishEverything(const Call& call) {
  for (const auto& [id, queue] : std::map(busyQueues_)) {
    flush(*queue, call);
    order_.completeQueue(queue->order, queue->length(), sequence_);
  }
}

void CommandTracker::end(Call& call, const wire::Record& outputs) {
  const wire::Record inputs = call.inputs();
  if (call.command) endEnqueue(call, outputs);
  // A wait also ends when what it waits for has failed.
  const bool waited =
      call.status == 0 || (call.action() == Action::Wait &&
                           call.status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  if (call.blocks && waited) endWait(call, true);
  if (call.status != 0) {
    if (const auto refused = callbacks_.extract(inputs.get(Field::Callback)))
      --refused.mapped()->pendingCallbacks;
    freeCallbacks_.erase(inputs.get(Field::Callback));
    return;
  }

  if (call.api == Api::clCreateUserEvent) {
    if (Event* event = process_.objects.find<Event>(outputs.get(Field::Event)))
      event->command = event->unsetUserEvent = makeLocal<Command>();
  } else if (call.api == Api::clGetEventInfo && outputs.has(Field::Value)) {
    const CommandPtr polled = commandOf(inputs.get(Field::Event));
    const bool isDone = static_cast<std::int32_t>(outputs.get(Field::Value)) <= CL_COMPLETE;
    if (polled) observers_.notify<&Observer::onPoll>(call, polled, isDone);
    if (polled && isDone) order_.complete(*polled, sequence_);
  } else if (call.api == Api::clSetCommandQueueProperty) {
    Queue* queue = process_.objects.find<Queue>(inputs.get(Field::Queue));
    if (queue == nullptr ||
        (inputs.get(Field::Flags) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0)
      return;
    // The change blocks until the queue is empty.
    order_.completeQueue(queue->order, queue->length(), sequence_);
    queue->order.outOfOrder = inputs.get(Field::Value) != 0;
  } else if (call.action() == Action::Opaque) {
    endOpaque(call);
  }
}

void CommandTracker::abandon(Call& call) {
  if (const CommandPtr& command = call.command) {
    const MappingPtr closed = accept(command);
    observers_.notify<&Observer::onEnqueue>(command);
    command->waits = {};
    order_.open(command, 0);
  }
  if (call.blocks) endWait(call, false);
}

void CommandTracker::beginCallback(Call& callback) {
  // The callback of a queued free is that command's work, so all that it follows is complete.
  if (const auto freeing = freeCallbacks_.extract(callback.inputs().get(Field::Callback)))
    return order_.complete(*freeing.mapped(), sequence_);
  const auto registered = callbacks_.extract(callback.inputs().get(Field::Callback));
  if (!registered) return;
  Object& subject = *(callback.subject = registered.mapped());
  --subject.pendingCallbacks;
  ++subject.runningCallbacks;
  observers_.notify<&Observer::onCallback>(callback);
  if (subject.type == ObjectType::Memory) return completeUsesOf(subject);
  const CommandPtr command = static_cast<Event&>(subject).command.lock();
  if (command && callback.inputs().status() <= CL_COMPLETE) order_.complete(*command, sequence_);
}

void CommandTracker::endCallback(Call& callback) {
  if (const auto subject = std::exchange(callback.subject, nullptr)) --subject->runningCallbacks;
}

void CommandTracker::completeUsesOf(const Object& memory) {
  if (memory.dependents == 0) return;
  std::vector<NodePtr> users;
  for (const auto& [id, queue] : busyQueues_)
    for (const NodePtr& node : queue->order.strand->unfinished)
      for (const Use& use : static_cast<const Command&>(*node).uses)
        if (use.memory.get() == &memory || &use.memory->root() == &memory) users.push_back(node);
  for (const NodePtr& user : users) order_.complete(*user, sequence_);
}

void CommandTracker::completed(Command& command) {
  if (!closing_) command.knownComplete = now_;
  Queue& queue = *command.queue;
  ObjectTracker::dropDependent(queue);
  for (const Use& use : command.uses) ObjectTracker::dropDependent(*use.memory);
  if (!command.refused && !closing_) observers_.notify<&Observer::onComplete>(command);
  if (command.action() == Action::QueuedFree && !closing_)
    for (const Use& use : command.uses)
      if (!use.memory->isHeld()) objects_.markDestroyed(*use.memory, now_);
  if (!command.awaitsTimes && (closing_ || command.returned != kOpenEnd))
    draw(command, std::nullopt);
  if (--queue.unfinished != 0) return;
  // These hold their queue, so it could never go while it held them.
  queue.order.strand->unfinished.clear();
  queue.order.frontier.clear();
  queue.order.fence = nullptr;
  busyQueues_.erase(queue.info.id);
}

void CommandTracker::addTimes(const wire::Record& record) {
  const auto waiting = awaitingTimes_.extract(record.get(Field::Command));
  if (!waiting) return;
  Command& command = *waiting.mapped();
  command.awaitsTimes = false;
  command.timesUnread =
      !record.has(Field::DeviceDuration) &&
      (!command.isComplete() || (record.get(Field::Flags) & wire::kNotAsked) != 0);
  std::optional<Interval> measured;
  if (Device* device = command.queue->device;
      device != nullptr && record.has(Field::DeviceDuration))
    measured = device->clock.toHost({record.get(Field::DeviceQueued),
                                     record.get(Field::DeviceDelay),
                                     record.get(Field::DeviceDuration),
                                     {command.call.time, command.returned},
                                     std::min(now_, command.knownComplete)});
  if (measured || command.isComplete()) draw(command, measured);
}

void CommandTracker::draw(Command& command, std::optional<Interval> measured) {
  if (command.refused || std::exchange(command.timed, true)) return;
  if (Device* device = command.queue->device) {
    ++(measured ? device->info.timedCommands : device->info.estimatedCommands);
    if (command.timesUnread || command.awaitsTimes) ++device->unreadCommands;
  }
  const Interval bounds{command.call.time, std::min(now_, command.knownComplete)};
  observers_.notify<&Observer::onTimed>(command, measured.value_or(bounds), !measured);
}

void CommandTracker::close() {
  closing_ = true;
  for (const auto& [id, queue] : std::map(busyQueues_)) {
    // Unlinked one by one: a long chain of them would overflow the stack as it is destroyed.
    for (const NodePtr& node : queue->order.strand->unfinished) node->gated.clear();
    order_.completeQueue(queue->order, queue->length(), sequence_);
  }
  for (const auto& [id, command] :
       std::map<std::uint64_t, CommandPtr>(awaitingTimes_.begin(), awaitingTimes_.end()))
    draw(*command, std::nullopt);
  awaitingTimes_.clear();
  callbacks_.clear();
  freeCallbacks_.clear();
  for (const auto& [address, weak] : std::exchange(mapped_, {}))
    if (const MemoryPtr memory = weak.lock()) memory->openMaps.clear();
}

}  // namespace bufscope
