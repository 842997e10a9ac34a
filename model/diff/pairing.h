#pragma once

#include "model/diff/contents_diff.h"

namespace bufscope {

/// The earlier session's call and the later one's.
using CallPair = std::pair<CallId, CallId>;

/// Which kept launches of two runs are the same step of the program, in the later run's order.
/// Those with no partner are counted in `diff`.
std::vector<CallPair> pairLaunches(Session& before, Session& after, ContentsDiff& diff,
                                   const std::stop_token& stop);

}  // namespace bufscope
