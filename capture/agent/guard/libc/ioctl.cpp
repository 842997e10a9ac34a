#include "capture/agent/guard/libc/ioctl.h"

#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include "capture/agent/guard/libc/system_call.h"

namespace bufscope::agent::guard {
namespace {

/// Whether the argument may point on to the data. The requests of GPU drivers do too, but they come
/// all the time, and the agent lifts the guards on what it hands to OpenCL.
bool mayCarryPointers(unsigned request) {
  constexpr unsigned kI2c = 0x07;
  constexpr unsigned kScsi = 0x22;
  constexpr unsigned kNetwork = 0x89;
  constexpr unsigned kMmc = 0xb3;
  // A capture thread spends its life in these, and the buffers were pinned when they were queued.
  if (request == VIDIOC_DQBUF || request == VIDIOC_DQEVENT) return false;
  switch (_IOC_TYPE(request)) {
    case 'V':  // V4L2
    case 'k':  // SPI
    case 'U':  // USB
    case 'u':  // UVC
    case 'A':  // ALSA
    case 'N':  // NVMe
    case 'M':  // MTD
    case ';':  // VFIO
    case '|':  // Media controller
    case kI2c:
    case kScsi:
    case kNetwork:
    case kMmc:
      return true;
    default:
      return false;
  }
}

}  // namespace

Range memoryOfIoctl(unsigned request, const void* argument) {
  // Old requests do not say how large their argument is.
  constexpr std::size_t kUnknownSize = 4096;
  if (mayCarryPointers(request)) return kEverywhere;
  return Range::of(argument, _IOC_SIZE(request) != 0 ? _IOC_SIZE(request) : kUnknownSize);
}

}  // namespace bufscope::agent::guard

using namespace bufscope::agent::guard;

int bufscope_guard_ioctl(Ioctl next, int fd, unsigned long request, void* argument,
                         const void* returnAddress) {
  SystemCall call(returnAddress);
  call.give(memoryOfIoctl(request, argument), Use::Unknown);
  return next(fd, request, argument);
}
