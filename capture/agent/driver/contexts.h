#pragma once

#include <optional>
#include <vector>

#include "capture/agent/base/opencl.h"

namespace bufscope::agent {

struct DeviceFacts {
  cl_device_id device = nullptr;
  int version = 0;  ///< 120 for OpenCL 1.2.
  bool mayForceProfiling = false;
  bool timesEveryCommand = false;
  /// Profiling slows each command that has an event, and can be turned off in between.
  bool pausesProfiling = false;
  /// It tells of kernels' arguments if a build's options are null, and caches builds by them.
  bool describesWithoutOptions = false;
  bool commandsTakeProperties = false;
  bool finishMayReturnEarly = false;
  /// It runs commands only inside a wait, and their callbacks only at the end of that.
  bool runsInWaits = false;
  bool isVivante = false;
};

void addContext(cl_context context, std::vector<DeviceFacts> devices);
/// Asked of the driver when the context was made, the one time that its devices are sure to be
/// valid. Empty for a context that the agent did not see made.
std::vector<DeviceFacts> devicesOf(cl_context context);
/// As wire::pointsElsewhere(), by the context's driver.
bool pointsElsewhere(cl_context context, cl_mem_flags flags);
/// The lowest OpenCL version among them, or 0.
int versionOf(cl_context context);

}  // namespace bufscope::agent
