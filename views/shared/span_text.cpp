#include "views/shared/span_text.h"

#include "model/data/wording.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

bool isMap(const Span& span) {
  return span.kind >= SpanKind::MappedForReading && span.kind <= SpanKind::MappedToInvalidate;
}

bool isCall(const Span& span) {
  return span.kind >= SpanKind::Callback && span.kind <= SpanKind::FailedCall;
}

bool isCopy(const Span& span) {
  return span.kind >= SpanKind::CopyToHost && span.kind <= SpanKind::Discard;
}

bool isHostAccess(const Span& span) {
  return span.kind >= SpanKind::HostWrite && span.kind <= SpanKind::StrayHostWrite;
}

bool isCacheWork(const Span& span) {
  return span.kind >= SpanKind::CacheClean && span.kind <= SpanKind::CacheCleanAndInvalidate;
}

bool movesBytes(const Span& span) {
  return isMap(span) || isCacheWork(span) || span.kind == SpanKind::CameraOwns || isCopy(span) ||
         isHostAccess(span) ||
         (span.kind >= SpanKind::MapCommand && span.kind <= SpanKind::TransferWrite);
}

QString sizeOf(const Span& span) { return toQt(bytesText(static_cast<std::uint64_t>(span.value))); }

QString amount(const Span& span, std::string_view noun) {
  return toQt(counted(static_cast<std::uint64_t>(span.value), noun));
}

/// "MapBuffer" for "clEnqueueMapBuffer".
QString withoutPrefix(const QString& name) {
  if (name.startsWith("clEnqueue")) return name.mid(9);
  return name.size() > 2 && name.startsWith("cl") && name[2].isUpper() ? name.mid(2) : name;
}

QString levelTitle(const Span& span, TrackKind track) {
  if (track == TrackKind::LiveEvents) return "The program holds " + amount(span, "event");
  if (track == TrackKind::DriverReferences) return "The driver counts " + amount(span, "reference");
  return "The program holds " + amount(span, "reference");
}

QStringList copyCaptions(const Span& span) {
  const QString size = sizeOf(span);
  if (span.kind == SpanKind::Discard) return {size + " discarded", "discard"};
  return {size + (span.kind == SpanKind::CopyToHost ? " to host" : " to device"), size};
}

QStringList accessCaptions(const Span& span, const QString& name) {
  // A guard says how the memory was touched. A checksum says only that it was.
  const QString what = !span.estimated && !name.isEmpty()     ? name
                       : span.kind == SpanKind::StrayHostRead ? "read"
                                                              : "write";
  if (span.kind == SpanKind::HostWrite) return {what};
  return {what + " while not mapped", what};
}

QString cacheWork(const Span& span) {
  if (span.kind == SpanKind::CacheCleanAndInvalidate) return "clean and invalidate";
  return span.kind == SpanKind::CacheClean ? "clean" : "invalidate";
}

QStringList cacheCaptions(const Span& span) {
  // Without the last word, a guess would read as something seen.
  if (span.estimated) return {cacheWork(span) + " (inferred)", "inferred"};
  return {cacheWork(span)};
}

QStringList cacheFacts(const Span& span) {
  QStringList facts;
  if (span.kind != SpanKind::CacheInvalidate)
    facts << "A clean writes the CPU's cached changes out to memory, for the device.";
  if (span.kind != SpanKind::CacheClean)
    facts << "An invalidate drops the CPU's cached lines, so that it sees the device's writes.";
  if (!span.estimated) facts << "The request was seen. Linux may have found nothing to do for it.";
  return facts;
}

QString qualified(const QString& title, const QString& name) {
  return name.isEmpty() ? title : title + " (" + name + ")";
}

QStringList estimateFacts(const Span& span) {
  if (isCacheWork(span))
    return {"Inferred: the call implies it on this device. No request was seen."};
  if (isHostAccess(span)) return {"The exact time is unknown: it happened between two calls."};
  if (isCopy(span)) return {"Estimated: it happened somewhere in this interval."};
  return {"Estimated: the driver gave no usable times.",
          "It ran somewhere between its enqueue and when it was known complete."};
}

}  // namespace

std::optional<Severity> severityOf(const Span& span) {
  if (span.kind == SpanKind::ErrorMark) return Severity::Error;
  if (span.kind == SpanKind::WarningMark) return Severity::Warning;
  if (span.kind == SpanKind::NoteMark) return Severity::Note;
  return {};
}

QStringList spanCaptions(const Span& span, const QString& name) {
  if (span.kind == SpanKind::Frame)
    return {span.count > 1 ? "many frames" : toQt(durationText(span.end - span.start)), ""};
  QStringList traffic;
  if (isCopy(span)) traffic = copyCaptions(span);
  if (isHostAccess(span)) traffic = accessCaptions(span, name);
  if (isCacheWork(span)) traffic = cacheCaptions(span);
  if (span.count > 1) {
    const QString count = "×" + toQt(countText(span.count));
    if (!span.estimated && traffic.isEmpty()) return {count};
    if (isCacheWork(span))
      return {toQt(countText(span.count)) + (span.estimated ? " inferred" : " requests"), count};
    if (span.kind == SpanKind::CopyToHost || span.kind == SpanKind::CopyToDevice)
      return {toQt(countText(span.count)) + " copies", count};
    const QString first = traffic.isEmpty() ? name : traffic.last();
    return {first + " and " + toQt(countText(span.count - 1)) + " more", count};
  }
  if (!traffic.isEmpty()) return traffic;
  const QString brief = withoutPrefix(name);
  if (span.end == kOpenEnd && isCall(span))
    return {name + " · in progress", brief + " · in progress", "in progress"};
  switch (span.kind) {
    case SpanKind::WaitingCall:
      return {name + " (waits)", name, brief};
    case SpanKind::FailedCall:
      return {name + " · " + toQt(statusText(span.value)), name + " failed", brief};
    case SpanKind::KernelRead:
      return {name + " reads", name};
    case SpanKind::KernelMayWrite:
      return {name + " may write", name};
    case SpanKind::KernelWrite:
      return {name + " writes", name};
    case SpanKind::MappedForReading:
      return {"mapped for reading", "read"};
    case SpanKind::MappedForWriting:
      return {"mapped for writing", "write", "map"};
    case SpanKind::MappedToInvalidate:
      return {"mapped to invalidate", "invalidate", "map"};
    case SpanKind::HeldEvent:
      return {"event of " + name, "event of " + brief, "event"};
    case SpanKind::CameraOwns:
      return {"the camera owns it", "camera"};
    default:
      return {name, brief};
  }
}

QStringList captionsBeside(const Span& span, const QString& name) {
  if (!isMap(span)) return spanCaptions(span, name);
  // Without its length, the words would seem to describe what lies under them.
  return {"mapped for " + toQt(durationText(span.end - span.start)), "map"};
}

QString spanTitle(const Span& span, TrackKind track, const QString& name) {
  switch (span.kind) {
    case SpanKind::Level:
      return levelTitle(span, track);
    case SpanKind::Callback:
      return name.isEmpty() ? "Callback" : "Callback: " + name;
    case SpanKind::Kernel:
      return "Kernel " + name;
    case SpanKind::KernelRead:
      return "Kernel " + name + " reads it";
    case SpanKind::KernelMayWrite:
      return "Kernel " + name + " may write it";
    case SpanKind::KernelWrite:
      return "Kernel " + name + " writes it";
    case SpanKind::TransferRead:
      return track == TrackKind::BufferUses ? name + " reads it" : name;
    case SpanKind::TransferWrite:
      return track == TrackKind::BufferUses ? name + " writes it" : name;
    case SpanKind::MappedForReading:
      return "Mapped for reading";
    case SpanKind::MappedForWriting:
      return "Mapped for writing";
    case SpanKind::MappedToInvalidate:
      return "Mapped to invalidate";
    case SpanKind::CopyToHost:
      return qualified("Copied to the host", name);
    case SpanKind::CopyToDevice:
      return qualified("Copied to the device", name);
    case SpanKind::Discard:
      return qualified("Contents discarded", name);
    case SpanKind::CameraOwns:
      return qualified("The camera owns it", name);
    case SpanKind::HeldEvent:
      return "Event of " + name;
    case SpanKind::CacheClean:
    case SpanKind::CacheInvalidate:
    case SpanKind::CacheCleanAndInvalidate:
      return qualified("Cache " + cacheWork(span) + (span.estimated ? " implied" : " requested"),
                       name);
    case SpanKind::HostWrite:
      return qualified("The host writes it while it is mapped", name);
    case SpanKind::StrayHostRead:
      return qualified("The host reads it while it is not mapped", name);
    case SpanKind::StrayHostWrite:
      return qualified("The host writes it while it is not mapped", name);
    case SpanKind::Frame:
      return span.count > 1 ? "Many frames" : "Frame";
    case SpanKind::Gap:
      return span.value == 0 ? "Detail dropped by --max-size" : amount(span, "record") + " lost";
    default:
      return name;
  }
}

QStringList spanFacts(const Span& span, TrackKind track) {
  QStringList facts;
  const QString start = momentText(span.start);
  if (span.end == kOpenEnd)
    facts << (isMap(span)                         ? "Not unmapped since "
              : span.kind == SpanKind::CameraOwns ? "Not dequeued since "
              : span.kind == SpanKind::HeldEvent  ? "Not released since "
                                                  : "In progress since ") +
                 start;
  else if (span.end > span.start)
    facts << toQt(durationText(span.end - span.start)) + " from " + start;
  else
    facts << "At " + start;

  if (span.kind == SpanKind::Frame) {
    if (span.count > 1) facts << "Zoom in to see each.";
    if (span.estimated) facts << "Inferred from a repeating wait.";
    return facts;
  }
  if (span.count > 1) {
    facts << "One of " + toQt(countText(span.count)) + " merged here. Zoom in to see each.";
    if (span.kind == SpanKind::Level) facts << QString("The highest is %1.").arg(span.peak);
  } else if (movesBytes(span) && span.value > 0) {
    facts << sizeOf(span);
  } else if (isCall(span) && span.kind != SpanKind::Callback && span.end != kOpenEnd) {
    facts << "Returned " + toQt(statusText(span.value));
  }

  if (span.estimated) facts << estimateFacts(span);
  if (isCacheWork(span)) facts << cacheFacts(span);
  if (span.kind == SpanKind::CameraOwns)
    facts << "Between VIDIOC_QBUF and VIDIOC_DQBUF the device may write it at any time.";
  if (span.kind == SpanKind::Discard)
    facts << "A map that invalidates lets the driver throw away what the buffer held.";
  if (span.kind == SpanKind::KernelMayWrite)
    facts << "Whether it writes depends on data, or the kernel's code is unknown.";
  if (span.kind == SpanKind::Gap)
    facts << (span.value == 0 ? "Findings and totals still cover this time, but its calls are gone."
                              : "What the program did here is unknown.");
  if (track == TrackKind::DriverReferences)
    facts << "As last read. It includes what commands and events hold.";
  return facts;
}

}  // namespace bufscope
