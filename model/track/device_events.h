#pragma once

#include "capture/wire/devices.h"
#include "model/track/objects.h"

// What the program and its driver ask of the kernel, in terms of the tracker's objects.
namespace bufscope {

/// That maintenance was asked for. What the kernel then did is not known.
struct CacheRequest {
  const Memory* memory = nullptr;
  std::uint64_t bytes = 0;
  wire::CacheRequester requester{};
  bool cleans = false;
  bool invalidates = false;
  Interval when;
  Moment at;  ///< The ioctl, or else the OpenCL call that it was made in, if any.
};

/// One stay of a frame with a V4L2 capture device.
struct CameraFrame {
  ProcessId process{};
  std::uint64_t id = 0;     ///< Within the process.
  std::uint64_t index = 0;  ///< Of the V4L2 buffer.
  Moment queued;            ///< As in CameraHold.
  Region addresses;         ///< Empty while the program has no mapping of it, and once it is back.
};

/// Bytes of a memory object that are queued to a V4L2 capture device.
struct CameraHold {
  bool isOver() const { return when.end != kOpenEnd; }

  MemoryPtr memory;  ///< It has no parent.
  Region region;
  std::uint64_t index = 0;  ///< Of the V4L2 buffer.
  Moment queued;            ///< Its stack is unknown if that came before the first OpenCL call.
  Interval when;            ///< Within the object's life.
};

}  // namespace bufscope
