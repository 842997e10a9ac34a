#pragma once

#include "views/shared/overview.h"
#include "views/timeline/time_scale.h"

namespace bufscope {

/// A range in which the occurrence of a finding at `time` can be read: a few of the program's
/// frames, else a few repeats of the finding, else the calls around it.
TimeRange frameFinding(Session& session, const Overview& overview, const Finding& finding,
                       Time time);

/// A range in which `extent` can be read. That is `shown`, or as long, where it will do.
TimeRange frameExtent(TimeRange extent, TimeRange shown, TimeRange run);

}  // namespace bufscope
