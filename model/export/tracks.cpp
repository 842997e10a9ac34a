#include "model/export/tracks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/data/error.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

using Visit = std::function<void(const NamedTrack&)>;

void visitBuffer(const BufferInfo& buffer, const Visit& visit) {
  const std::string name = fmt::format("Buffer {}: {}", number(buffer.id), buffer.name);
  for (const TrackKind kind :
       {TrackKind::BufferUses, TrackKind::BufferMarks, TrackKind::BufferMaps,
        TrackKind::CameraHolds, TrackKind::HostAccesses, TrackKind::ShadowCopies,
        TrackKind::CacheMaintenance, TrackKind::BufferReferences, TrackKind::DriverReferences})
    visit({.id = {kind, number(buffer.id)}, .name = name, .buffer = &buffer});
}

void visitQueues(Session& session, const Visit& visit) {
  std::map<DeviceId, std::string> devices;
  for (const DeviceInfo& device : session.devices()) devices[device.id] = ": " + device.name;
  for (const QueueInfo& queue : session.queues())
    visit(
        {{TrackKind::QueueCommands, number(queue.id)},
         fmt::format("Queue {}{}{}{}", number(queue.id), queue.outOfOrder ? " (out of order)" : "",
                     devices[queue.device], queue.name.empty() ? "" : ", " + queue.name)});
}

}  // namespace

void forEachTrack(Session& session, const ExportScope& scope, const Visit& visit) {
  const std::vector<BufferInfo> buffers = session.buffers();
  if (scope.buffer) {
    const auto buffer = std::ranges::find(buffers, *scope.buffer, &BufferInfo::id);
    if (buffer == buffers.end())
      throw Error(
          fmt::format("there is no buffer {}; the session has {}, whose ids 'bufscope report "
                      "--format json' lists",
                      number(*scope.buffer), counted(buffers.size(), "buffer")));
    return visitBuffer(*buffer, visit);
  }
  for (const ThreadInfo& thread : session.threads())
    for (const TrackKind kind : {TrackKind::ThreadCalls, TrackKind::ThreadMarks})
      visit({{kind, number(thread.id)}, thread.name, thread.process});
  visitQueues(session, visit);
  for (const BufferInfo& buffer : buffers) visitBuffer(buffer, visit);
  visit({{TrackKind::LiveEvents}, "Events"});
  visit({{TrackKind::Frames}, "Frames"});
  visit({{TrackKind::Gaps}, "Lost records"});
}

std::string_view kindOf(const Span& span, TrackKind track) {
  switch (span.kind) {
    case SpanKind::Level:
      return track == TrackKind::LiveEvents         ? "live-events"
             : track == TrackKind::DriverReferences ? "driver-references"
                                                    : "references";
    case SpanKind::Callback:
      return "callback";
    case SpanKind::Call:
      return "call";
    case SpanKind::WaitingCall:
      return "waiting-call";
    case SpanKind::FailedCall:
      return "failed-call";
    case SpanKind::OtherCommand:
      return "command";
    case SpanKind::MapCommand:
      return "map-command";
    case SpanKind::TransferRead:
      return "transfer-read";
    case SpanKind::TransferWrite:
      return "transfer-write";
    case SpanKind::KernelRead:
      return "kernel-read";
    case SpanKind::KernelMayWrite:
      return "kernel-may-write";
    case SpanKind::KernelWrite:
      return "kernel-write";
    case SpanKind::Kernel:
      return "kernel";
    case SpanKind::MappedForReading:
      return "mapped-for-reading";
    case SpanKind::MappedForWriting:
      return "mapped-for-writing";
    case SpanKind::MappedToInvalidate:
      return "mapped-to-invalidate";
    case SpanKind::CameraOwns:
      return "camera-owns";
    case SpanKind::HeldEvent:
      return "held-event";
    case SpanKind::CopyToHost:
      return "copy-to-host";
    case SpanKind::CopyToDevice:
      return "copy-to-device";
    case SpanKind::Discard:
      return "discard";
    case SpanKind::CacheClean:
      return "cache-clean";
    case SpanKind::CacheInvalidate:
      return "cache-invalidate";
    case SpanKind::CacheCleanAndInvalidate:
      return "cache-clean-and-invalidate";
    case SpanKind::HostWrite:
      return "host-write";
    case SpanKind::StrayHostRead:
      return "stray-host-read";
    case SpanKind::StrayHostWrite:
      return "stray-host-write";
    case SpanKind::Frame:
      return "frame";
    case SpanKind::Gap:
      return "gap";
    case SpanKind::NoteMark:
      return "note";
    case SpanKind::WarningMark:
      return "warning";
    case SpanKind::ErrorMark:
      return "error";
  }
  return "unknown";
}

std::string_view titleOf(Session& session, const Span& span) {
  const std::string& label = session.label(span.label);
  return label.empty() ? kindOf(span, {}) : std::string_view(label);
}

bool hasStatus(const Span& span) {
  return span.kind >= SpanKind::Call && span.kind <= SpanKind::FailedCall && span.end != kOpenEnd;
}

bool hasBytes(const Span& span) {
  return span.kind >= SpanKind::MapCommand && span.kind <= SpanKind::StrayHostWrite &&
         span.kind != SpanKind::Kernel;
}

}  // namespace bufscope
