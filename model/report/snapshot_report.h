#pragma once

#include "model/report/json.h"
#include "model/report/report.h"

// Which launches a session has kept, with the numbers that `export` takes.
namespace bufscope {

/// Empty if it has none.
std::string snapshotSection(const Report& report);
Json snapshotsAsJson(const Report& report);

}  // namespace bufscope
