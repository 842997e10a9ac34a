#pragma once

#include <string>
#include <vector>

#include "views/timeline/lane_layout.h"

namespace bufscope {

/// What the threads or queues of a pool have in common: "worker" for "worker-3 4711". Empty for
/// one that the program has not named.
std::string familyOf(const Overview& overview, LaneKind kind, std::size_t index);

/// The rows of the threads or the queues, in order. A row with several members is a fold.
/// What the program has named, and what is busiest, keeps a row of its own.
std::vector<std::vector<std::size_t>> rowsOfPeers(const Overview& overview, LaneKind kind);

}  // namespace bufscope
