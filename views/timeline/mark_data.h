#pragma once

#include <vector>

#include "model/data/time_range.h"
#include "views/shared/overview.h"

namespace bufscope {

/// Whether the span marks a finding that the user has suppressed.
bool isSuppressedMark(const Overview& overview, const Span& span);

/// Session::spans() for a track of marks, without those of suppressed findings.
std::vector<Span> loadMarks(Session& session, const Overview& overview, TrackId track,
                            TimeRange range, Time resolution);

void sortMarks(std::vector<Span>& marks);

}  // namespace bufscope
