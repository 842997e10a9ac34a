#pragma once

#include <functional>
#include <vector>

#include "model/data/span.h"
#include "model/database/sqlite.h"

namespace bufscope {

/// Answers Session::forEachSpan.
/// Only the first of the tracks may have open spans.
void walkTracks(Database& database, const std::vector<TrackId>& tracks, Time from, Time to,
                const std::function<bool(const Span&)>& visit);

}  // namespace bufscope
