#include "model/store/timeline_writer.h"

#include <algorithm>

#include <fmt/format.h>
#include "model/data/wording.h"
#include "model/track/allocation_events.h"
#include "model/track/process.h"

namespace bufscope {
namespace {

using wire::Action;

template <typename Id>
TrackId trackOf(TrackKind kind, Id owner) {
  return {kind, number(owner)};
}

SpanKind kindOnBuffer(const Command& command, const Use& use) {
  const bool byKernel = command.isKernels(use);
  switch (use.access) {
    case Access::Read:
      return byKernel ? SpanKind::KernelRead : SpanKind::TransferRead;
    case Access::Write:
      return byKernel ? SpanKind::KernelWrite : SpanKind::TransferWrite;
    case Access::MayWrite:
      return SpanKind::KernelMayWrite;
    case Access::None:
      break;
  }
  const bool maps = command.action() == Action::Map || command.action() == Action::Unmap;
  return maps ? SpanKind::MapCommand : SpanKind::OtherCommand;
}

SpanKind kindOnQueue(const Command& command) {
  if (command.action() == Action::Launch || command.action() == Action::Replay)
    return SpanKind::Kernel;
  return command.uses.empty() ? SpanKind::OtherCommand : kindOnBuffer(command, command.uses.back());
}

}  // namespace

TimelineWriter::TimelineWriter(Database& database, bool isForReport)
    : database_(database), isForReport_(isForReport), tracks_(database) {
  if (isForReport) tracks_.keepOnly(TrackKind::ThreadCalls);
}

LabelId TimelineWriter::labelOf(std::string_view text) {
  if (const auto known = labels_.find(text); known != labels_.end()) return known->second;
  const auto id = static_cast<LabelId>(labels_.size() + 1);
  database_.run("INSERT INTO labels VALUES(?, ?)", id, text);
  return labels_[std::string(text)] = id;
}

LabelId TimelineWriter::labelOf(const Moment& call) {
  LabelId& label = functionLabels_[std::min(wire::indexOf(call.api), wire::kApiLimit - 1)];
  if (label == LabelId{}) label = labelOf(call.function());
  return label;
}

LabelId TimelineWriter::labelOf(const Command& command) {
  if (!command.kernel) return labelOf(command.call);
  LabelId& label = command.kernel->label;
  if (label == LabelId{}) label = labelOf(command.name());
  return label;
}

Span TimelineWriter::spanOf(const Call& call) {
  Span span{.start = call.time,
            .end = call.end,
            .stack = call.stack,
            .call = call.call,
            .value = call.status};
  if (call.isCallback) {
    span.kind = SpanKind::Callback;
    span.label = labelOf("callback from " + std::string(call.function()));
    return span;
  }
  span.kind = call.status != 0 ? SpanKind::FailedCall
              : call.blocks    ? SpanKind::WaitingCall
                               : SpanKind::Call;
  const bool hasOwnName = call.action() == Action::Opaque && !call.text.empty();
  span.label = hasOwnName ? labelOf(call.text) : labelOf(call);
  return span;
}

Span TimelineWriter::spanOf(const Mapping& mapping) {
  const bool invalidates = (mapping.flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0;
  return {.start = mapping.opened,
          .end = mapping.unmap ? mapping.unmap->call.time : kOpenEnd,
          .kind = invalidates            ? SpanKind::MappedToInvalidate
                  : mapping.forWriting() ? SpanKind::MappedForWriting
                                         : SpanKind::MappedForReading,
          .label = labelOf(mapping.map->call),
          .stack = mapping.map->call.stack,
          .call = mapping.map->call.call,
          .value = static_cast<std::int64_t>(mapping.region.bytes())};
}

void TimelineWriter::onCallEnd(const Call& call) {
  lastCall_ = std::max(lastCall_, call.call);
  const Span span = spanOf(call);
  tracks_.add(trackOf(TrackKind::ThreadCalls, call.thread), span);
  if (call.isCallback) return;
  if (number(span.label) >= callCounts_.size()) callCounts_.resize(number(span.label) + 1);
  CallCount& count = callCounts_[number(span.label)];
  ++count.calls;
  count.failures += call.status != 0 ? 1 : 0;
  count.duration += call.end - call.time;
  if (call.blocks) totals_.waiting += call.end - call.time;
}

void TimelineWriter::addLevel(TrackId track, const Moment& moment, std::int64_t value) {
  tracks_.add(track, {.start = moment.time,
                      .end = moment.time,
                      .kind = SpanKind::Level,
                      .label = labelOf(moment),
                      .stack = moment.stack,
                      .call = moment.call,
                      .value = value,
                      .peak = value});
}

/// `change` is 1 when the program comes to hold the object, -1 when it lets go, and else 0.
void TimelineWriter::countHeld(const Object& object, const Moment& moment, int change) {
  if (object.adopted) return;
  if (object.type == ObjectType::Event && change != 0)
    addLevel({TrackKind::LiveEvents}, moment, liveEvents_ += change);
  if (object.type != ObjectType::Memory) return;
  const auto& memory = static_cast<const Memory&>(object);
  addLevel(trackOf(TrackKind::BufferReferences, memory.info.id), moment, object.references);
  if (memory.hasParent || change == 0) return;
  liveBytes_ += change * memory.info.bytes;
  addLevel({TrackKind::LiveBytes}, moment, static_cast<std::int64_t>(liveBytes_));
  totals_.peakBytes = std::max(totals_.peakBytes, liveBytes_);
}

void TimelineWriter::onCreate(Object& object) { countHeld(object, object.created, 1); }

void TimelineWriter::onRetain(Object& object, const Moment& moment) {
  countHeld(object, moment, object.references == 1 ? 1 : 0);
}

void TimelineWriter::onRelease(Object& object, const Moment& moment) {
  countHeld(object, moment, object.isHeld() ? 0 : -1);
  if (object.type != ObjectType::Memory || !static_cast<Memory&>(object).isAllocation()) return;
  // Freeing SVM ends its maps.
  for (const auto& [pointer, mapping] : static_cast<Memory&>(object).openMaps) {
    const TrackId track = trackOf(TrackKind::BufferMaps, mapping->memory->info.id);
    Span span = spanOf(*mapping);
    span.end = moment.time;
    tracks_.close(track, span.call);
    tracks_.add(track, span);
  }
}

void TimelineWriter::onOffload(const Offload& offload) {
  const Call& call = offload.call;
  if (call.end == kOpenEnd) return;
  for (const auto& [memory, mappedBytes, isOutOfReach] : offload.pieces) {
    // No device gives times for these, so they span their calls.
    const Span span{
        .start = call.time,
        .end = call.end,
        .kind = offload.isRegion() ? SpanKind::KernelMayWrite : SpanKind::OtherCommand,
        .estimated = true,
        .stack = call.stack,
        .call = call.call,
        .value = static_cast<std::int64_t>(mappedBytes != 0 ? mappedBytes : memory->info.bytes)};
    add(trackOf(TrackKind::BufferUses, memory->info.id), span,
        !offload.isRegion() ? std::string(call.function())
        : offload.device    ? fmt::format("target region on device {}", *offload.device)
                            : "target region on the host");
  }
}

void TimelineWriter::onDriverCount(Memory& memory, const Moment& moment, std::uint32_t count) {
  // It was read before the call, which then adds or takes one.
  const Action action = wire::infoOf(moment.api).action;
  const int change = action == Action::Retain ? 1 : action == Action::Release ? -1 : 0;
  addLevel(trackOf(TrackKind::DriverReferences, memory.info.id), moment,
           std::max<std::int64_t>(std::int64_t{count} + change, 0));
}

void TimelineWriter::onEnqueue(const CommandPtr& command) {
  if (command->refused) return;
  if (command->action() == Action::Transfer && !command->uses.empty())
    totals_.transferredBytes += command->uses.back().region.bytes();
  const MappingPtr mapping = command->mapping.lock();
  if (!mapping) return;
  const TrackId track = trackOf(TrackKind::BufferMaps, mapping->memory->info.id);
  if (!mapping->unmap) return tracks_.open(track, spanOf(*mapping));
  tracks_.close(track, mapping->map->call.call);
  tracks_.add(track, spanOf(*mapping));
}

void TimelineWriter::onTimed(const Command& command, Interval interval, bool estimated) {
  if (isForReport_) return;
  Span span{.start = interval.start,
            .end = std::max(interval.start, interval.end),
            .estimated = estimated,
            .label = labelOf(command),
            .stack = command.call.stack,
            .call = command.call.call};
  for (const Use& use : command.uses) {
    if (use.code && use.access == Access::None) continue;
    span.kind = kindOnBuffer(command, use);
    span.value = static_cast<std::int64_t>(use.region.bytes());
    tracks_.add(trackOf(TrackKind::BufferUses, use.memory->info.id), span);
  }
  span.kind = kindOnQueue(command);
  if (span.kind == SpanKind::Kernel) span.value = 0;
  tracks_.add(trackOf(TrackKind::QueueCommands, command.queue->info.id), span);
  commands_.add(span.call, command.queue->info.id, span.label, span.stack, span.start,
                span.end - span.start, estimated, span.value, command.call.thread,
                span.start - command.call.time);
}

void TimelineWriter::draw(const Observation& seen) {
  if (seen.camera) return;  // The camera's row shows it.
  using wire::FactKind;
  const wire::Fact& fact = seen.fact;
  if (!seen.memory || !seen.memory->announced) return;
  Span span{.start = seen.when.start,
            .end = seen.when.end,
            .value = static_cast<std::int64_t>(fact.bytes)};
  if (fact.kind == FactKind::Copy || fact.kind == FactKind::Discard) {
    const Moment& call = seen.command ? seen.command->call : seen.memory->created;
    span.kind = fact.kind == FactKind::Discard ? SpanKind::Discard
                : seen.stores()                ? SpanKind::CopyToDevice
                                               : SpanKind::CopyToHost;
    span.label = labelOf(fact.kind == FactKind::Copy ? "emulated copy" : "emulated discard");
    span.stack = call.stack;
    span.call = call.call;
    return tracks_.add(trackOf(TrackKind::ShadowCopies, seen.memory->info.id), span);
  }
  span.kind = fact.has(wire::kWhileMapped) ? SpanKind::HostWrite
              : seen.stores()              ? SpanKind::StrayHostWrite
                                           : SpanKind::StrayHostRead;
  span.estimated = !seen.caught;
  span.label = labelOf(!seen.caught                    ? "bytes changed"
                       : fact.has(wire::kByTransfer)   ? "transfer"
                       : fact.has(wire::kBySystemCall) ? "system call"
                       : seen.stores()                 ? "store"
                                                       : "load");
  if (seen.caught)
    span.stack = seen.caught->stack;
  else if (seen.during)
    span.call = seen.during->call;
  tracks_.add(trackOf(TrackKind::HostAccesses, seen.memory->info.id), span);
}

void TimelineWriter::onObservation(const Observation& seen) {
  using wire::FactKind;
  const FactKind kind = seen.fact.kind;
  // The others may yet turn out to be the driver's doing, and are drawn with their finding.
  if ((kind == FactKind::HostAccess && !seen.fact.has(wire::kIfCoherent)) ||
      kind == FactKind::Copy || kind == FactKind::Discard)
    draw(seen);
}

void TimelineWriter::onProcessEnd(const Process& process) {
  process.objects.forEach(ObjectType::Memory, [this](const Object& object) {
    const auto& memory = static_cast<const Memory&>(object);
    if (memory.isHeld() && !memory.hasParent) liveBytes_ -= memory.info.bytes;
  });
}

void TimelineWriter::onFrameMark(Time time) {
  tracks_.add({TrackKind::Frames}, {.start = time, .end = time, .kind = SpanKind::Frame});
}

void TimelineWriter::onLoss(Interval interval, std::uint64_t records) {
  tracks_.add({TrackKind::Gaps}, {.start = interval.start,
                                  .end = interval.end,
                                  .kind = SpanKind::Gap,
                                  .value = static_cast<std::int64_t>(records)});
}

void TimelineWriter::add(TrackId track, Span span, std::string_view label) {
  span.label = labelOf(label);
  tracks_.add(track, span);
}

void TimelineWriter::mark(const Finding& finding, const Occurrence& occurrence) {
  constexpr std::array kKinds{SpanKind::NoteMark, SpanKind::WarningMark, SpanKind::ErrorMark};
  const Moment& at = occurrence.at;
  const Span span{.start = at.time,
                  .end = at.time,
                  .kind = kKinds.at(number(occurrence.severity)),
                  .label = labelOf(finding.rule),
                  .stack = at.stack,
                  .call = at.call,
                  .value = number(finding.id)};
  if (occurrence.access != nullptr) draw(*occurrence.access);
  tracks_.add({TrackKind::AllMarks}, span);
  tracks_.add(trackOf(TrackKind::FindingMarks, finding.id), span);
  const Memory* marked = nullptr;
  for (const Memory* memory : occurrence.buffers)
    if (memory->announced && std::exchange(marked, memory) != memory)
      tracks_.add(trackOf(TrackKind::BufferMarks, memory->info.id), span);
  if (marked == nullptr) tracks_.add(trackOf(TrackKind::ThreadMarks, at.thread), span);
}

void TimelineWriter::flush(const std::vector<const Call*>& unfinished) {
  for (const auto& [track, call] : std::exchange(shownUnfinished_, {})) tracks_.close(track, call);
  for (const Call* call : unfinished) {
    const TrackId track = trackOf(TrackKind::ThreadCalls, call->thread);
    tracks_.open(track, spanOf(*call));
    shownUnfinished_.emplace_back(track, call->call);
  }
  commands_.flush();
  tracks_.flush();

  database_.run("INSERT OR REPLACE INTO totals VALUES(1, ?, ?, ?)", totals_.transferredBytes,
                totals_.peakBytes, totals_.waiting);
  for (std::size_t label = 0; label < callCounts_.size(); ++label) {
    const CallCount& count = callCounts_[label];
    if (count.calls != 0)
      database_.run("INSERT OR REPLACE INTO call_counts VALUES(?, ?, ?, ?)", label, count.calls,
                    count.failures, count.duration);
  }
}

}  // namespace bufscope
