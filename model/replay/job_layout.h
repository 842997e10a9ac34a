#pragma once

#include "model/data/error.h"
#include "model/kernels/facts.h"
#include "model/replay/job.h"

namespace bufscope {

/// Its text is a clause that says why.
class NotReplayable : public Error {
 public:
  using Error::Error;
};

/// The launch with its memories placed, and no code yet. `parameters` may be too few. Throws
/// NotReplayable.
ReplayJob layOutJob(const wire::KeptLaunch& launch, const std::vector<ParameterKind>& parameters,
                    bool followsPointers);

}  // namespace bufscope
