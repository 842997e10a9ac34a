#pragma once

#include <functional>

#include "model/data/span.h"
#include "model/database/sqlite.h"

namespace bufscope {

/// Answers Session::forEachSpan.
void walkTrack(Database& database, TrackId track, Time from, Time to,
               const std::function<bool(const Span&)>& visit);

}  // namespace bufscope
