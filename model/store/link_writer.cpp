#include "model/store/link_writer.h"

#include <algorithm>

#include "model/track/process.h"

namespace bufscope {
namespace {

/// A command may have one buffer as several arguments.
template <typename Visit>
void forEachHeldTrack(const Event& event, Visit visit) {
  for (auto memory = event.memories.begin(); memory != event.memories.end(); ++memory)
    if (std::find(event.memories.begin(), memory, *memory) == memory)
      visit(TrackId{TrackKind::BufferEvents, number((*memory)->info.id)});
}

}  // namespace

void LinkWriter::addStep(const Object& object, EventRole role, const Moment& moment) {
  if (object.type != ObjectType::Event || object.adopted) return;
  steps_.add(object.created.call, {role, moment.call, timeline_.labelOf(moment), moment.stack,
                                   moment.thread, moment.time});
  if (steps_.size() < StepChunk::kSteps) return;
  writeSteps(std::exchange(steps_, {}));
  ++stepChunk_;
}

void LinkWriter::writeSteps(StepChunk steps) {
  const auto [first, last, ends, bytes] =
      std::tuple(steps.firstEvent, steps.lastEvent, steps.ends, steps.bytes());
  database_.runLater(
      "REPLACE INTO step_chunks VALUES(?, ?, ?, ?, ?)",
      [held = std::move(steps)] { return held.stored(); }, bytes, stepChunk_, first, last, ends);
}

void LinkWriter::openNewEvents() {
  for (const LocalPtr<Event>& event : newEvents_)
    if ((event->isDrawnOpen = event->isHeld()))
      forEachHeldTrack(
          *event, [&](TrackId track) { timeline_.tracks().open(track, spanOf(*event, kOpenEnd)); });
  newEvents_.clear();
}

void LinkWriter::flush() {
  if (steps_.size() > 0) writeSteps(steps_);
  openNewEvents();
  dependencies_.flush();
  bufferKernels_.flush();
}

void LinkWriter::onCallBegin(const Process& process, const Call& call) {
  const wire::Action action = call.action();
  const bool sets = action == wire::Action::SetUserEvent;
  const bool waits = action == wire::Action::Wait;
  const bool enqueues = wire::enqueues(action);
  if (!sets && !waits && !enqueues && call.api != wire::Api::clSetEventCallback) return;
  const EventRole role = sets       ? EventRole::Set
                         : waits    ? EventRole::AwaitedByHost
                         : enqueues ? EventRole::AwaitedByCommand
                                    : EventRole::GivenCallback;
  const wire::Field field = waits || enqueues ? wire::Field::Wait : wire::Field::Event;
  call.inputs().forEach(field, [&](std::uint64_t handle) {
    const Event* event = process.objects.find<Event>(handle);
    if (event == nullptr || event->adopted) return;
    addStep(*event, role, call);
    if (field == wire::Field::Wait) dependencies_.add(call.call, event->created.call);
  });
}

void LinkWriter::onWait(const Call& call, std::span<const NodePtr> awaited) {
  if (call.action() != wire::Action::Finish) return;
  for (const NodePtr& node : awaited)
    dependencies_.add(call.call, static_cast<const Command&>(*node).call.call);
}

Span LinkWriter::spanOf(const Event& event, Time end) {
  return {.start = event.created.time,
          .end = end,
          .kind = SpanKind::HeldEvent,
          .label = timeline_.labelOf(event.created),
          .stack = event.created.stack,
          .call = event.created.call};
}

void LinkWriter::onCreate(Object& object) {
  if (object.type != ObjectType::Event) return;
  addStep(object, EventRole::Made, object.created);
  constexpr std::size_t kMostNew = 64;
  if (newEvents_.size() == kMostNew) openNewEvents();
  newEvents_.push_back(std::static_pointer_cast<Event>(object.shared_from_this()));
}

void LinkWriter::onRetain(Object& object, const Moment& moment) {
  addStep(object, EventRole::Retained, moment);
}

void LinkWriter::onRelease(Object& object, const Moment& moment) {
  addStep(object, object.isHeld() ? EventRole::Released : EventRole::ReleasedLast, moment);
  if (object.isHeld()) return;
  if (object.type == ObjectType::Memory) lastPointers_.erase(static_cast<Memory&>(object).info.id);
  if (object.type != ObjectType::Event) return;
  const auto& event = static_cast<const Event&>(object);
  // One that goes at once, while its command still holds the buffers, has kept nothing alive.
  constexpr Time kAtOnce = 1'000'000;
  const CommandPtr command = event.command.lock();
  const bool hasHeld =
      !command || command->isComplete() || moment.time - event.created.time > kAtOnce;
  if (!hasHeld && !event.isDrawnOpen) return;
  forEachHeldTrack(event, [&](TrackId track) {
    if (event.isDrawnOpen) timeline_.tracks().close(track, event.created.call);
    if (hasHeld) timeline_.tracks().add(track, spanOf(event, moment.time));
  });
}

void LinkWriter::onExcessRelease(Object& object, const Call& call) {
  addStep(object, EventRole::ReleasedTooOften, call);
}

void LinkWriter::addPointer(const Mapping& mapping) {
  const Memory& memory = *mapping.memory;
  // An image's offsets count in a layout of the tracker's own.
  if (memory.image && mapping.region.offset != memory.origin) return;
  const std::uint64_t base = mapping.pointer - (mapping.region.offset - memory.origin);
  if (std::exchange(lastPointers_[memory.info.id], base) == base) return;
  timeline_.addLevel({TrackKind::MapPointers, number(memory.info.id)}, mapping.map->call,
                     static_cast<std::int64_t>(base));
}

void LinkWriter::onEnqueue(const CommandPtr& command) {
  constexpr std::size_t kRememberedKernels = 1 << 14;
  if (command->refused) return;
  if (const MappingPtr mapping = command->mapping.lock(); mapping && !mapping->unmap)
    addPointer(*mapping);
  if (!command->kernel) return;
  if (recentKernels_.size() >= kRememberedKernels) recentKernels_.clear();
  const LabelId kernel = timeline_.labelOf(*command);
  for (const Use& use : command->uses)
    if (recentKernels_.insert(std::uint64_t{number(use.memory->info.id)} << 32 | number(kernel))
            .second)
      bufferKernels_.add(use.memory->info.id, kernel);
}

}  // namespace bufscope
