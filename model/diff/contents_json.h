#pragma once

#include "model/diff/contents_diff.h"
#include "model/report/json.h"

namespace bufscope {

/// "divergence" and "contents", as docs/snapshots.md describes them.
Json contentsAsJson(const ContentsDiff& diff, const Report& before, const Report& after);

}  // namespace bufscope
