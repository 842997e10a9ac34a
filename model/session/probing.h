#pragma once

#include "capture/probe/survey.h"
#include "model/remote/remote_options.h"

namespace bufscope {

/// Has bufscope-target probe each device, here or on a board. Throws std::runtime_error if there is
/// none.
probe::Survey surveyDevices(const RemoteOptions& remote, bool refresh,
                            const LinkListener& listener);

}  // namespace bufscope
