#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "model/query/session.h"

// Both throw Error, before they write, if the session has no such buffer. Their memory grows with
// the number of buffers and call sites, but not with the number of calls.
namespace bufscope {

/// Spans that meet the range are written whole.
struct ExportScope {
  std::optional<BufferId> buffer;
  Time from = 0;
  Time to = kOpenEnd;
};

/// Is given the output in small pieces.
using Sink = std::function<void(std::string_view)>;

/// Chrome's trace-event JSON.
void exportPerfetto(Session& session, const ExportScope& scope, const Sink& sink);
void exportCsv(Session& session, const ExportScope& scope, const Sink& sink);

}  // namespace bufscope
