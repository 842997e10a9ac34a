#pragma once

#include "model/data/time_range.h"
#include "model/query/session.h"

namespace bufscope {

/// A range in which the occurrence of a finding at `time` can be read: a few of the program's
/// frames, else a few repeats of the finding, else the calls around it.
TimeRange frameFinding(Session& session, const Finding& finding, Time time, TimeRange run);

/// A range in which `extent` can be read. That is `shown`, or as long, where it will do.
TimeRange frameExtent(TimeRange extent, TimeRange shown, TimeRange run);

}  // namespace bufscope
