#pragma once

#include <string>
#include <vector>

#include "model/export/export.h"

// What the tracks and spans of a session are called in an export.
namespace bufscope {

struct NamedTrack {
  TrackId id;
  std::string name;                    ///< Of its owner, which may have several tracks.
  ProcessId process{};                 ///< For a thread's tracks.
  const BufferInfo* buffer = nullptr;  ///< For a buffer's tracks.
};

/// Visits the tracks that are selected, those of one owner together.
void forEachTrack(Session& session, const ExportScope& scope,
                  const std::function<void(const NamedTrack&)>& visit);

/// Users' scripts rely on these names.
std::string_view kindOf(const Span& span, TrackKind track);
std::string_view titleOf(Session& session, const Span& span);

/// Whether `value` is an OpenCL status, or else a size.
bool hasStatus(const Span& span);
bool hasBytes(const Span& span);
/// Whether it is a host access, a copy or cache maintenance.
inline bool isTraffic(const Span& span) {
  return span.kind >= SpanKind::CopyToHost && span.kind <= SpanKind::StrayHostWrite;
}
/// Whether it is a finding's.
inline bool isMark(const Span& span) { return span.kind >= SpanKind::NoteMark; }

}  // namespace bufscope
