#pragma once

#include "capture/agent/checks/dmabuf/request.h"

// Which frames are queued to V4L2 capture devices. All need the memory lock, unless they say not.
namespace bufscope::agent {

/// These need no lock.
bool mayBeCameraRequest(unsigned number);
bool queuesFrame(unsigned number);
bool mayBeCamera(int fd);

void noteCameraRequest(const KernelRequest& request);
void noteCameraClosed(int fd);
/// Tells of the frames that were queued before the recording began, or have been mapped or
/// exported since they were.
void tellQueuedFrames();
bool isQueuedToCamera(std::uint64_t dmaBuf);
void forgetCamerasInChild();

}  // namespace bufscope::agent
